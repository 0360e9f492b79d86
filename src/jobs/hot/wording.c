#include "jobs/hot/wording.h"

#include <inttypes.h>

#include "base/base64.h"
#include "item/number.h"
#include "jobs/hot/recovery.h"
#include "router/companions.h"

static size_t append_key(struct buffer *out, bytes_t key)
{
    struct value values[KEY_ATTRIBUTES_MAX];
    size_t count = key_decode(out->arena, key, values);
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            buffer_append_byte(out, ' ');
        if (values[i].type == VALUE_N)
            number_to_text(values[i].payload, out);
        else if (values[i].type == VALUE_B)
            base64_encode(out, values[i].payload);
        else
            buffer_append(out, values[i].payload);
    }
    return count;
}

bytes_t words_for_key(struct arena *arena, bytes_t key)
{
    struct buffer out = {.arena = arena};
    append_key(&out, key);
    return buffer_bytes(&out);
}

/* A bound that is no key is the end of one, which differs from it in the last byte. */
static void append_bound(struct buffer *out, bytes_t bound)
{
    if (append_key(out, bound) > 0)
        return;
    char *key = (char *)arena_copy(out->arena, bound).data;
    key[bound.size - 1]--;
    buffer_append(out, BYTES("the end of "));
    append_key(out, (bytes_t){key, bound.size});
}

bytes_t words_for_range(struct arena *arena, struct cleave_key_range range)
{
    struct buffer out = {.arena = arena};
    bool starts = range.start.size > 0, ends = !bytes_equal(range.end, CLEAVE_KEY_END);
    if (starts) {
        buffer_append(&out, BYTES("from "));
        append_bound(&out, range.start);
    }
    if (ends) {
        buffer_append(&out, starts ? BYTES(" to ") : BYTES("before "));
        append_bound(&out, range.end);
    }
    return starts || ends ? buffer_bytes(&out) : BYTES("every key");
}

bytes_t words_for_salt(struct arena *arena, const struct table *table, struct cleave_key_range salt)
{
    bytes_t key = salt_partition_key(table, salt);
    return key.size > 0 ? words_for_key(arena, key) : words_for_range(arena, salt);
}

bytes_t words_for_shift(struct arena *arena, const struct shift *shift)
{
    if (!shift->hashed)
        return words_for_range(arena, shift->range);
    uint64_t end = shift_hash_of_bound(shift->range.end);
    return bytes_of(arena_printf(arena, "hashes %016" PRIx64 " to %016" PRIx64,
                                 shift_hash_of_bound(shift->range.start),
                                 end - !bytes_equal(shift->range.end, SHIFT_HASHES_END)));
}

bytes_t index_name_of(const struct table *table)
{
    const struct table_definition *definition = &table->definition;
    if (!bytes_has_prefix(definition->name, BYTES(INDEX_NAME_PREFIX)))
        return BYTES("");
    bytes_t name =
        bytes_skip(definition->name, strlen(INDEX_NAME_PREFIX) + definition->owner.size + 1);
    const char *end = memchr(name.data, '/', name.size);
    return (bytes_t){name.data, end ? (size_t)(end - name.data) : name.size};
}

void put_table_name(struct buffer *out, const struct table *table)
{
    json_put_string(out, "table", table_user_name(table));
    if (index_name_of(table).size > 0)
        json_put_string(out, "index", index_name_of(table));
}
