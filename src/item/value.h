/* value.h - DynamoDB's ten types in one binary form, which is also the stored form.
 *
 *   value    type (1 byte), size of the payload (LEB128), payload
 *   S, B     the bytes
 *   N        the encoding of cleave/number.h
 *   BOOL     one byte, 0 or 1
 *   NULL     nothing
 *   L        values
 *   SS NS BS values, ascending by payload, with no two alike
 *   M        entries, ascending by name: size of the name (LEB128), name, value
 *
 * V1. The form is canonical: two values are equal exactly when their types and payloads are.
 * V2. Payloads of S, N and B sort, as bytes, in DynamoDB's order.
 */
#pragma once

#include "base/buffer.h"
#include "base/status.h"

/* Storage format. */
enum value_type {
    VALUE_NONE = 0, /* no value is there; never stored */
    VALUE_S = 1,
    VALUE_N = 2,
    VALUE_B = 3,
    VALUE_BOOL = 4,
    VALUE_NULL = 5,
    VALUE_SS = 6,
    VALUE_NS = 7,
    VALUE_BS = 8,
    VALUE_L = 9,
    VALUE_M = 10,
};

/* Borrows its payload. */
struct value {
    enum value_type type;
    bytes_t payload;
};

/* "S", "BOOL" and so on. */
const char *value_type_name(enum value_type type);

/* VALUE_NONE if `name` is no type's. */
enum value_type value_type_named(bytes_t name);

/* Takes the first element off a list's or set's payload; false at its end. */
bool value_next(bytes_t *payload, struct value *out);

/* Takes the first entry off a map's payload; false at its end. */
bool value_next_entry(bytes_t *payload, bytes_t *name, struct value *out);

/* The entry called `name` in a map's payload, or VALUE_NONE. */
struct value value_find(bytes_t payload, bytes_t name);

void value_append(struct buffer *payload, struct value value);

/* The caller keeps the names ascending. */
void value_append_entry(struct buffer *payload, bytes_t name, struct value value);

/* The size that DynamoDB counts against its limits and capacity. */
size_t value_size(struct value value);
