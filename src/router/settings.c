#include "router/settings.h"

#include <stdlib.h>
#include <strings.h>

#include "base/size.h"
#include "cleave/placement.h"
#include "item/value_json.h"

#define TAG_PREFIX "cleave:"
#define INDEX_TAG_START TAG_PREFIX "index:"
#define INDEX_TAG_END ":partitioning"
#define ANY_INDEX_TAG INDEX_TAG_START "NAME" INDEX_TAG_END

enum {
    PARTITIONS_DEFAULT = 4096,
    HOT_CACHE_MS_MAX = 60000,
    SPLIT_BYTES_MIN = 1024,
};

static const char *const kind_names[] = {
    [SCHEME_FIXED] = "fixed",
    [SCHEME_RING] = "ring",
    [SCHEME_RANDOM_RING] = "random-ring",
    [SCHEME_RANGE] = "range",
};

bool scheme_equal(struct scheme a, struct scheme b)
{
    return a.kind == b.kind && a.function == b.function && a.count == b.count;
}

const char *scheme_placement_text(struct arena *arena, struct scheme scheme)
{
    if (scheme.kind == SCHEME_RANGE)
        return kind_names[SCHEME_RANGE];
    return arena_printf(arena, "%s:%u", kind_names[scheme.kind], scheme.count);
}

bool scheme_placement_read(bytes_t text, struct scheme *out)
{
    const char *colon = memchr(text.data, ':', text.size);
    bytes_t name = {text.data, colon ? (size_t)(colon - text.data) : text.size};
    int kind = bytes_index(name, kind_names, COUNT_OF(kind_names));
    uint64_t count = 0;
    if (kind < 0 || (kind == SCHEME_RANGE) != !colon)
        return false;
    if (colon && (!bytes_to_number(bytes_skip(text, name.size + 1),
                                   kind == SCHEME_FIXED ? CLEAVE_PARTITIONS_MAX : CLEAVE_TOKENS_MAX,
                                   &count) ||
                  count == 0))
        return false;
    out->kind = (enum scheme_kind)kind;
    out->count = (uint32_t)count;
    return true;
}

struct reader {
    struct scope *scope;
    const struct key_schema *key;
    struct settings *settings;
    bool ranged;
};

/* Each returns NULL, or what the tag takes. */

static const char *read_partitioning(struct reader *reader, bytes_t value)
{
    reader->ranged = bytes_equal(value, BYTES("range"));
    return reader->ranged || bytes_equal(value, BYTES("hash")) ? NULL : "hash or range";
}

static const char *read_index_partitioning(struct reader *reader, bytes_t value)
{
    struct reader of_index = *reader;
    return read_partitioning(&of_index, value);
}

static const char *read_hash(struct reader *reader, bytes_t value)
{
    reader->settings->scheme.function = cleave_hash_find(value);
    if (reader->settings->scheme.function)
        return NULL;
    struct buffer names = {.arena = &reader->scope->arena};
    for (const struct cleave_hash *const *function = cleave_hashes; *function; function++)
        buffer_printf(&names, "%s%s", names.size ? ", " : "one of ", (*function)->name);
    return buffer_text(&names);
}

static const char *read_placement(struct reader *reader, bytes_t value)
{
    struct scheme *scheme = &reader->settings->scheme;
    if (scheme_placement_read(value, scheme) && scheme->kind != SCHEME_RANGE)
        return NULL;
    return arena_printf(&reader->scope->arena,
                        "fixed:PARTITIONS (1 to %d), ring:TOKENS or random-ring:TOKENS (1 to %d)",
                        CLEAVE_PARTITIONS_MAX, CLEAVE_TOKENS_MAX);
}

static const char *read_split_at(struct reader *reader, bytes_t text)
{
    struct arena *arena = &reader->scope->arena;
    enum value_type type = reader->key->attributes[0].type;
    bytes_t *keys = NULL;
    size_t count = 0;
    while (text.size > 0) {
        const char *space = memchr(text.data, ' ', text.size);
        bytes_t word = {text.data, space ? (size_t)(space - text.data) : text.size};
        text = bytes_skip(text, word.size + (space != NULL));
        struct value value;
        if (word.size == 0)
            continue;
        if (value_from_text(reader->scope, type, word, &value) != ST_OK)
            return type == VALUE_N ? "numbers, separated by spaces"
                                   : "base64 values, separated by spaces";
        *ARENA_PUSH(arena, keys, count) = key_encode(arena, &value, 1);
    }
    if (count == 0)
        return "values of the partition key, separated by spaces";
    qsort(keys, count, sizeof *keys, bytes_order);
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++) {
        if (!bytes_equal(keys[i], keys[distinct - 1]))
            keys[distinct++] = keys[i];
    }
    reader->settings->split_at = keys;
    reader->settings->split_count = distinct;
    return NULL;
}

static const char *read_split_bytes(struct reader *reader, bytes_t value)
{
    uint64_t *size = &reader->settings->split_bytes;
    return size_parse(value, 1024 * GIB, size) && *size >= SPLIT_BYTES_MIN
               ? NULL
               : "a size from 1K to 1024G, such as 64M";
}

static const char *read_max_fanout(struct reader *reader, bytes_t value)
{
    uint64_t *limit = &reader->settings->max_fanout;
    return bytes_to_number(value, UINT32_MAX, limit) && *limit > 0 ? NULL : "a number from 1 up";
}

static const char *read_hot_cache_ms(struct reader *reader, bytes_t value)
{
    if (bytes_to_number(value, HOT_CACHE_MS_MAX, &reader->settings->hot_cache_ms))
        return NULL;
    return arena_printf(&reader->scope->arena, "a number from 0 to %d", HOT_CACHE_MS_MAX);
}

static const struct known_tag {
    const char *key;
    const char *(*read)(struct reader *reader, bytes_t value);
} known_tags[] = {
    {TAG_PARTITIONING, read_partitioning},
    {TAG_HASH, read_hash},
    {TAG_PLACEMENT, read_placement},
    {TAG_PREFIX "split-at", read_split_at},
    {TAG_PREFIX "split-bytes", read_split_bytes},
    {TAG_PREFIX "max-fanout", read_max_fanout},
    {TAG_PREFIX "hot-cache-ms", read_hot_cache_ms},
    {ANY_INDEX_TAG, read_index_partitioning},
};

bytes_t settings_tagged_index(bytes_t key)
{
    bytes_t start = BYTES(INDEX_TAG_START), end = BYTES(INDEX_TAG_END);
    if (key.size <= start.size + end.size || !bytes_has_prefix(key, start) ||
        !bytes_equal(bytes_skip(key, key.size - end.size), end))
        return BYTES("");
    return (bytes_t){key.data + start.size, key.size - start.size - end.size};
}

static enum status read_tag(struct reader *reader, const struct tag *tag)
{
    struct buffer names = {.arena = &reader->scope->arena};
    bytes_t key = settings_tagged_index(tag->key).size > 0 ? BYTES(ANY_INDEX_TAG) : tag->key;
    for (const struct known_tag *known = known_tags; known < known_tags + COUNT_OF(known_tags);
         known++) {
        if (!bytes_equal(key, bytes_of(known->key)))
            continue;
        const char *wanted = known->read(reader, tag->value);
        return wanted ? fail(reader->scope, ST_INVALID, "The tag %s takes %s, not '%.*s'",
                             known->key, wanted, BYTES_ARG(tag->value))
                      : ST_OK;
    }
    for (size_t i = 0; i < COUNT_OF(known_tags); i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", known_tags[i].key);
    return fail(reader->scope, ST_INVALID, "Unknown tag '%.*s'. Cleave's tags are %s",
                BYTES_ARG(tag->key), buffer_text(&names));
}

enum status settings_read(struct scope *scope, const struct tag *tags, size_t count,
                          const struct key_schema *key, struct settings *out)
{
    *out = (struct settings){.scheme = {SCHEME_FIXED, &cleave_xxh3, PARTITIONS_DEFAULT}};
    struct reader reader = {scope, key, out, false};
    for (size_t i = 0; i < count; i++) {
        /* In any letter case, so that "Cleave:hash" is refused and not ignored. */
        if (tags[i].key.size < strlen(TAG_PREFIX) ||
            strncasecmp(tags[i].key.data, TAG_PREFIX, strlen(TAG_PREFIX)) != 0)
            continue;
        out->extended = true;
        TRY(read_tag(&reader, &tags[i]));
    }
    if (reader.ranged)
        out->scheme = (struct scheme){.kind = SCHEME_RANGE};
    return ST_OK;
}
