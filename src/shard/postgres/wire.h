/* wire.h - values in PostgreSQL's binary format, and its errors as one line. */
#pragma once

#include <libpq-fe.h>

#include "base/buffer.h"

enum {
    WIRE_INT8_SIZE = 8,
    WIRE_PARAMETERS_MAX = 13
};

/* A one-dimensional array that is being written. */
struct wire_array {
    struct buffer buffer;
    uint32_t count;
};

struct wire_array wire_bytea_array(struct arena *arena);
struct wire_array wire_int8_array(struct arena *arena);
void wire_add_bytea(struct wire_array *array, bytes_t value);
void wire_add_int8(struct wire_array *array, uint64_t value);

/* Parameters. */
bytes_t wire_array(struct wire_array *array);
bytes_t wire_int8(struct arena *arena, uint64_t value);
bytes_t wire_bool(bool value);

/* A statement's parameters, as libpq takes them. */
struct wire_parameters {
    int count;
    const char *values[WIRE_PARAMETERS_MAX];
    int sizes[WIRE_PARAMETERS_MAX];
    int formats[WIRE_PARAMETERS_MAX];
};

struct wire_parameters wire_parameters(const bytes_t *parameters, size_t count);

uint64_t wire_read_int8(const char *data);

/* Borrowed from the result. NULL reads as no bytes. */
bytes_t wire_field(const PGresult *result, int row, int column);

/* Hands the result over to the arena. */
void wire_keep(struct arena *arena, PGresult *result);

/* Leaves out the error's detail, which can quote rows. `result` may be NULL. */
const char *wire_error(struct arena *arena, const PGconn *connection, const PGresult *result);
