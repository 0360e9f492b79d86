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
 * V3. Damaged bytes are never read out of bounds: a walk just ends where the damage starts.
 */
#pragma once

#include "base/buffer.h"
#include "base/status.h"
#include "item/leb128.h"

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

/* S, N and B: the types that have an order, and that keys and sets are made of. */
static inline bool value_type_ordered(enum value_type type)
{
    return type >= VALUE_S && type <= VALUE_B;
}

/* The type of a set's members, or VALUE_NONE if `type` is no set's. */
static inline enum value_type value_type_of_members(enum value_type type)
{
    return type >= VALUE_SS && type <= VALUE_BS ? type - VALUE_SS + VALUE_S : VALUE_NONE;
}

static inline bool value_equal(struct value a, struct value b)
{
    return a.type == b.type && bytes_equal(a.payload, b.payload);
}

/* Takes the first element off a list's or set's payload; false at its end. */
static inline bool value_next(bytes_t *payload, struct value *out)
{
    if (payload->size == 0 || payload->data[0] < VALUE_S || payload->data[0] > VALUE_M)
        return false;
    out->type = (enum value_type)payload->data[0];
    bytes_t rest = bytes_skip(*payload, 1);
    if (!leb128_take_sized(&rest, &out->payload))
        return false;
    *payload = rest;
    return true;
}

/* Takes the first entry off a map's payload; false at its end. */
static inline bool value_next_entry(bytes_t *payload, bytes_t *name, struct value *out)
{
    bytes_t rest = *payload;
    if (!leb128_take_sized(&rest, name) || !value_next(&rest, out))
        return false;
    *payload = rest;
    return true;
}

/* Takes the first part off a list, set or map. Only a map's parts have names. */
static inline bool value_next_part(struct value *whole, bytes_t *name, struct value *out)
{
    *name = BYTES("");
    return whole->type == VALUE_M ? value_next_entry(&whole->payload, name, out)
                                  : value_next(&whole->payload, out);
}

/* The entry called `name` in a map's payload, or VALUE_NONE. */
struct value value_find(bytes_t payload, bytes_t name);

/* The element at `index` in a list's payload, or VALUE_NONE. */
struct value value_at(bytes_t payload, size_t index);

/* How many elements, members or entries a list, set or map has. */
size_t value_count(struct value value);

void value_append(struct buffer *payload, struct value value);

/* The caller keeps the names ascending. */
void value_append_entry(struct buffer *payload, bytes_t name, struct value value);

/* Starts an entry; its value is appended next. */
void value_append_name(struct buffer *payload, bytes_t name);

/* Starts a value whose payload is appended next. Hand the result to value_close after that. */
size_t value_open(struct buffer *payload, enum value_type type);
void value_close(struct buffer *payload, size_t opened);

/* 1 for a scalar, a set or an empty document; otherwise one more than its deepest part's.
 * Counting stops just past the limit for an item. */
size_t value_depth(struct value value);

/* The size that DynamoDB counts against its limits and capacity. */
size_t value_size(struct value value);
