#include "api/dynamodb/request/digest.h"

#include <xxhash.h>

#include "item/value.h"

static XXH128_hash_t mix(XXH128_hash_t hash, bytes_t bytes)
{
    XXH128_hash_t mixed = XXH3_128bits_withSeed(bytes.data, bytes.size, hash.low64);
    return (XXH128_hash_t){mixed.low64 ^ hash.high64, mixed.high64};
}

/* Each leaf is hashed with the path to it, and the hashes are added, so order counts only where the
 * path has it. */
static void add_leaves(const struct json *value, XXH128_hash_t path, XXH128_hash_t *sum)
{
    path.low64 += value->type;
    if (value->type != JSON_ARRAY && value->type != JSON_OBJECT) {
        /* The API's actions hold no numbers but in strings. */
        path = mix(path, json_true(value) ? BYTES("true") : json_text(value));
    } else if (value->count == 0) {
        path = mix(path, BYTES(""));
    } else {
        bool set = value_type_of_members(value_type_named(value->name)) != VALUE_NONE;
        for (size_t i = 0; i < value->count; i++) {
            const struct json *child = &value->children[i];
            char digits[DECIMAL_DIGITS_MAX];
            if (value->type == JSON_ARRAY)
                add_leaves(child, mix(path, bytes_of_number(set ? 0 : i, digits)), sum);
            else if (child->type != JSON_NULL)
                add_leaves(child, mix(path, child->name), sum);
        }
        return;
    }
    sum->low64 += path.low64;
    sum->high64 += path.high64;
}

bytes_t request_digest(struct arena *arena, const struct json *value)
{
    XXH128_hash_t sum = {0};
    add_leaves(value, sum, &sum);
    XXH128_canonical_t *digest = arena_alloc(arena, sizeof *digest);
    XXH128_canonicalFromHash(digest, sum);
    return (bytes_t){(const char *)digest->digest, sizeof digest->digest};
}
