#include "item/item.h"

#include "cleave/number.h"
#include "item/utf8.h"

enum {
    ROW_KIND_ITEM = 0
};

struct item item_of(bytes_t attributes)
{
    struct item item = {attributes, 0};
    bytes_t name;
    for (struct value value; value_next_entry(&attributes, &name, &value);)
        item.size += name.size + value_size(value);
    return item;
}

enum status item_check_name(struct scope *scope, bytes_t name)
{
    if (name.size == 0)
        return fail(scope, ST_INVALID, INVALID_PARAMETER "Empty attribute name");
    if (name.size > ITEM_NAME_SIZE_MAX)
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER "Attribute name is too large, must be less than %d bytes",
                    ITEM_NAME_SIZE_MAX + 1);
    return ST_OK;
}

bytes_t item_to_row(struct arena *arena, struct item item)
{
    char *row = arena_alloc(arena, 1 + LEB128_SIZE_MAX + item.attributes.size);
    row[0] = ROW_KIND_ITEM;
    size_t header = 1 + leb128_write(row + 1, item.size);
    if (item_exists(item))
        memcpy(row + header, item.attributes.data, item.attributes.size);
    return (bytes_t){row, header + item.attributes.size};
}

enum status item_from_row(struct scope *scope, bytes_t row, struct item *out)
{
    if (row.size > 0 && row.data[0] == ROW_KIND_ITEM) {
        out->attributes = bytes_skip(row, 1);
        if (leb128_take(&out->attributes, &out->size) && item_exists(*out))
            return ST_OK;
    }
    return fail(scope, ST_DAMAGED, "A stored row does not hold an item");
}

static bool number_well_formed(bytes_t payload)
{
    struct cleave_decimal number;
    return payload.size > 0 && cleave_number_decode(payload, &number) == payload.size;
}

static bool set_well_formed(struct value set)
{
    bytes_t previous = {0};
    for (struct value member; value_next(&set.payload, &member); previous = member.payload) {
        if (member.type != value_type_of_members(set.type) ||
            (member.type == VALUE_N && !number_well_formed(member.payload)) ||
            (member.type == VALUE_S && !utf8_valid(member.payload)) ||
            (previous.data && bytes_compare(previous, member.payload) >= 0))
            return false;
    }
    return previous.data && set.payload.size == 0;
}

static bool well_formed(struct value value, size_t depth);

static bool document_well_formed(struct value document, size_t depth)
{
    bytes_t name, previous = {0};
    for (struct value part; value_next_part(&document, &name, &part); previous = name) {
        if (document.type == VALUE_M && (bytes_compare(previous, name) >= 0 || !utf8_valid(name)))
            return false;
        if (depth == ITEM_DEPTH_MAX || !well_formed(part, depth + 1))
            return false;
    }
    return document.payload.size == 0;
}

static bool well_formed(struct value value, size_t depth)
{
    switch (value.type) {
    case VALUE_S:
        return utf8_valid(value.payload);
    case VALUE_N:
        return number_well_formed(value.payload);
    case VALUE_B:
        return true;
    case VALUE_BOOL:
        return value.payload.size == 1 && (uint8_t)value.payload.data[0] <= 1;
    case VALUE_NULL:
        return value.payload.size == 0;
    case VALUE_L:
    case VALUE_M:
        return document_well_formed(value, depth);
    default:
        return set_well_formed(value);
    }
}

bool item_well_formed(struct item item)
{
    return well_formed((struct value){VALUE_M, item.attributes}, 0) &&
           item_of(item.attributes).size == item.size;
}
