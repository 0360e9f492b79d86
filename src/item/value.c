#include "item/value.h"

#include "item/item.h"
#include "item/number.h"

enum {
    DOCUMENT_OVERHEAD = 3, /* what DynamoDB counts for a list or map */
    ELEMENT_OVERHEAD = 1   /* and for each of its parts */
};

static const bytes_t type_names[] = {
    [VALUE_NONE] = {"", 0}, [VALUE_S] = {"S", 1},       [VALUE_N] = {"N", 1},
    [VALUE_B] = {"B", 1},   [VALUE_BOOL] = {"BOOL", 4}, [VALUE_NULL] = {"NULL", 4},
    [VALUE_SS] = {"SS", 2}, [VALUE_NS] = {"NS", 2},     [VALUE_BS] = {"BS", 2},
    [VALUE_L] = {"L", 1},   [VALUE_M] = {"M", 1},
};

const char *value_type_name(enum value_type type)
{
    return type_names[type].data;
}

enum value_type value_type_named(bytes_t name)
{
    for (enum value_type type = VALUE_S; type <= VALUE_M; type++) {
        bytes_t known = type_names[type];
        if (name.size == known.size && name.data[0] == known.data[0] &&
            (name.size == 1 || bytes_equal(name, known)))
            return type;
    }
    return VALUE_NONE;
}

struct value value_find(bytes_t payload, bytes_t name)
{
    bytes_t found;
    struct value value;
    while (value_next_entry(&payload, &found, &value)) {
        if (bytes_equal(found, name))
            return value;
    }
    return (struct value){VALUE_NONE};
}

struct value value_at(bytes_t payload, size_t index)
{
    for (struct value element; value_next(&payload, &element); index--) {
        if (index == 0)
            return element;
    }
    return (struct value){VALUE_NONE};
}

size_t value_count(struct value value)
{
    size_t count = 0;
    bytes_t name;
    for (struct value part; value_next_part(&value, &name, &part);)
        count++;
    return count;
}

static void append_sized(struct buffer *out, bytes_t bytes)
{
    char *at = buffer_reserve(out, LEB128_SIZE_MAX + bytes.size);
    size_t header = leb128_write(at, bytes.size);
    if (bytes.size)
        memcpy(at + header, bytes.data, bytes.size);
    out->size += header + bytes.size;
}

void value_append(struct buffer *payload, struct value value)
{
    buffer_append_byte(payload, (char)value.type);
    append_sized(payload, value.payload);
}

void value_append_name(struct buffer *payload, bytes_t name)
{
    append_sized(payload, name);
}

void value_append_entry(struct buffer *payload, bytes_t name, struct value value)
{
    value_append_name(payload, name);
    value_append(payload, value);
}

size_t value_open(struct buffer *payload, enum value_type type)
{
    /* Leaves one byte for the size, which is nearly always enough. */
    *buffer_reserve(payload, 2) = (char)type;
    return payload->size += 2;
}

void value_close(struct buffer *payload, size_t opened)
{
    size_t size = payload->size - opened;
    if (size >= 0x80) {
        char header[LEB128_SIZE_MAX];
        size_t extra = leb128_write(header, size) - 1;
        buffer_reserve(payload, extra);
        memmove(payload->data + opened + extra, payload->data + opened, size);
        payload->size += extra;
    }
    leb128_write(payload->data + opened - 1, size);
}

static bool is_document(struct value value)
{
    return value.type == VALUE_L || value.type == VALUE_M;
}

/* Damaged bytes could nest without end, so walks go no more than `levels` down. */
static size_t depth_within(struct value value, size_t levels)
{
    size_t deepest = 0;
    bytes_t name;
    for (struct value part;
         is_document(value) && levels && value_next_part(&value, &name, &part);) {
        size_t depth = depth_within(part, levels - 1);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + 1;
}

size_t value_depth(struct value value)
{
    return depth_within(value, ITEM_DEPTH_MAX);
}

static size_t parts_size(enum value_type type, bytes_t payload, size_t levels);

/* Inline, so that the scalars of a long list cost no call. */
static inline size_t size_within(struct value value, size_t levels)
{
    if (value.type == VALUE_N)
        return number_size(value.payload);
    if (value.type == VALUE_NULL)
        return 1;
    return value.type < VALUE_SS ? value.payload.size
                                 : parts_size(value.type, value.payload, levels);
}

static size_t parts_size(enum value_type type, bytes_t payload, size_t levels)
{
    struct value whole = {type, payload};
    size_t size = is_document(whole) ? DOCUMENT_OVERHEAD : 0;
    size_t overhead = is_document(whole) ? ELEMENT_OVERHEAD : 0;
    bytes_t name;
    for (struct value part; levels && value_next_part(&whole, &name, &part);)
        size += overhead + name.size + size_within(part, levels - 1);
    return size;
}

size_t value_size(struct value value)
{
    return size_within(value, ITEM_DEPTH_MAX);
}
