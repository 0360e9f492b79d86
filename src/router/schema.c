#include "router/schema.h"

static const enum value_type value_types[] = {
    [CLEAVE_KEY_STRING] = VALUE_S,
    [CLEAVE_KEY_NUMBER] = VALUE_N,
    [CLEAVE_KEY_BINARY] = VALUE_B,
};

static enum cleave_key_type key_type(enum value_type type)
{
    if (type == VALUE_N)
        return CLEAVE_KEY_NUMBER;
    return type == VALUE_S ? CLEAVE_KEY_STRING : CLEAVE_KEY_BINARY;
}

bool key_has_attribute(const struct key_schema *key, bytes_t name)
{
    for (size_t i = 0; i < key->count; i++) {
        if (bytes_equal(key->attributes[i].name, name))
            return true;
    }
    return false;
}

bytes_t key_join(struct arena *arena, bytes_t first, bytes_t second)
{
    char *joined = arena_alloc(arena, first.size + second.size);
    if (first.size > 0)
        memcpy(joined, first.data, first.size);
    if (second.size > 0)
        memcpy(joined + first.size, second.data, second.size);
    return (bytes_t){joined, first.size + second.size};
}

bytes_t key_encode(struct arena *arena, const struct value *values, size_t count)
{
    size_t bound = 0;
    for (size_t i = 0; i < count; i++)
        bound += cleave_key_part_bound(values[i].payload.size);
    char *key = arena_alloc(arena, bound);
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        struct cleave_key_part part = {key_type(values[i].type), values[i].payload};
        size += cleave_key_encode(part, key + size);
    }
    return (bytes_t){key, size};
}

size_t key_decode(struct arena *arena, bytes_t key, struct value *out)
{
    char *scratch = arena_alloc(arena, key.size);
    size_t size = key.size, count = 0;
    struct cleave_key_part part;
    while (count < KEY_ATTRIBUTES_MAX && cleave_key_decode(&key, &part, scratch + size - key.size))
        out[count++] = (struct value){value_types[part.type], part.value};
    return count;
}

bytes_t key_successor(struct arena *arena, bytes_t key)
{
    return (bytes_t){arena_copy(arena, key).data, key.size + 1};
}

bytes_t key_prefix_end(struct arena *arena, bytes_t prefix)
{
    char *end = arena_alloc(arena, prefix.size + 1);
    return (bytes_t){end, cleave_key_prefix_end(prefix, end)};
}
