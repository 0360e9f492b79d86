#include "shard/postgres/wire.h"

#include <assert.h>
#include <ctype.h>
#include <endian.h>

/* From the catalog pg_type, where they never change. */
enum {
    OID_BYTEA = 17,
    OID_INT8 = 20
};

struct array_header {
    uint32_t dimensions;
    uint32_t has_nulls;
    uint32_t element_type;
    uint32_t count;
    uint32_t first_index;
};

static struct wire_array array_of(struct arena *arena, uint32_t type)
{
    struct array_header header = {htobe32(1), 0, htobe32(type), 0, htobe32(1)};
    struct wire_array array = {.buffer.arena = arena};
    buffer_append(&array.buffer, (bytes_t){(const char *)&header, sizeof header});
    return array;
}

struct wire_array wire_bytea_array(struct arena *arena)
{
    return array_of(arena, OID_BYTEA);
}

struct wire_array wire_int8_array(struct arena *arena)
{
    return array_of(arena, OID_INT8);
}

void wire_add_bytea(struct wire_array *array, bytes_t value)
{
    uint32_t size = htobe32((uint32_t)value.size);
    buffer_append(&array->buffer, (bytes_t){(const char *)&size, sizeof size});
    buffer_append(&array->buffer, value);
    array->count++;
}

void wire_add_int8(struct wire_array *array, uint64_t value)
{
    uint64_t ordered = htobe64(value);
    wire_add_bytea(array, (bytes_t){(const char *)&ordered, sizeof ordered});
}

bytes_t wire_array(struct wire_array *array)
{
    uint32_t count = htobe32(array->count);
    memcpy(array->buffer.data + offsetof(struct array_header, count), &count, sizeof count);
    return buffer_bytes(&array->buffer);
}

bytes_t wire_int8(struct arena *arena, uint64_t value)
{
    uint64_t *ordered = arena_alloc(arena, sizeof *ordered);
    *ordered = htobe64(value);
    return (bytes_t){(const char *)ordered, sizeof *ordered};
}

bytes_t wire_bool(bool value)
{
    return value ? BYTES("\1") : BYTES("\0");
}

struct wire_parameters wire_parameters(const bytes_t *parameters, size_t count)
{
    assert(count <= WIRE_PARAMETERS_MAX);
    struct wire_parameters wire = {.count = (int)count};
    for (size_t i = 0; i < count; i++) {
        wire.values[i] = parameters[i].data ? parameters[i].data : "";
        wire.sizes[i] = (int)parameters[i].size;
        wire.formats[i] = 1;
    }
    return wire;
}

uint64_t wire_read_int8(const char *data)
{
    uint64_t ordered;
    memcpy(&ordered, data, sizeof ordered);
    return be64toh(ordered);
}

bytes_t wire_field(const PGresult *result, int row, int column)
{
    return (bytes_t){PQgetvalue(result, row, column), (size_t)PQgetlength(result, row, column)};
}

static void clear_result(void *result)
{
    PQclear(result);
}

void wire_keep(struct arena *arena, PGresult *result)
{
    arena_on_free(arena, clear_result, result);
}

const char *wire_error(struct arena *arena, const PGconn *connection, const PGresult *result)
{
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (!message)
        message = *PQresultErrorMessage(result) ? PQresultErrorMessage(result)
                                                : PQerrorMessage(connection);
    struct buffer line = {.arena = arena};
    buffer_append(&line, BYTES("PostgreSQL:"));
    for (bool after_space = true; *message; message++) {
        bool is_space = isspace((unsigned char)*message);
        if (!is_space && after_space)
            buffer_append_byte(&line, ' ');
        if (!is_space)
            buffer_append_byte(&line, *message);
        after_space = is_space;
    }
    return buffer_text(&line);
}
