#include "router/companions.h"

#include <inttypes.h>
#include <time.h>

#include "router/lifecycle.h"
#include "router/table_cache.h"

enum {
    TAGS_MAX = 2
};

static bytes_t new_label(struct work *work)
{
    uint64_t now_us = work_wall_us(work);
    time_t seconds = (time_t)(now_us / SECOND_US);
    char text[sizeof "2000-01-01T00:00:00"];
    strftime(text, sizeof text, "%FT%T", gmtime_r(&seconds, &(struct tm){0}));
    return bytes_of(arena_printf(&work->scope->arena, "%s.%03u", text,
                                 (unsigned)(now_us % SECOND_US / MILLISECOND_US)));
}

void companions_name(struct work *work, struct table_definition *definition, bool backfill)
{
    struct arena *arena = &work->scope->arena;
    struct index *indexes = ARENA_NEW(arena, struct index, definition->index_count);
    for (size_t i = 0; i < definition->index_count; i++) {
        indexes[i] = definition->indexes[i];
        if (indexes[i].storage.size > 0)
            continue;
        indexes[i].backfilling = backfill;
        indexes[i].storage = bytes_of(arena_printf(
            arena, INDEX_NAME_PREFIX "%.*s/%.*s/%012" PRIx64, BYTES_ARG(definition->name),
            BYTES_ARG(indexes[i].name), loop_random(work->router->loop) >> 16));
    }
    definition->indexes = indexes;
    if (definition->stream.view != STREAM_NONE && definition->stream.label.size == 0)
        definition->stream.label = new_label(work);
}

bytes_t companion_stream_name(struct arena *arena, const char *prefix, bytes_t table, bytes_t label)
{
    return key_join(arena, key_join(arena, bytes_of(prefix), table),
                    key_join(arena, BYTES("/"), label));
}

static struct companion companion_of(struct arena *arena, const struct table_definition *owner,
                                     bytes_t name, const struct key_schema *key, bool alongside)
{
    struct companion companion = {
        {.name = name, .key = *key, .owner = owner->name, .owner_key = owner->key}, alongside};
    struct tag *tags = ARENA_NEW(arena, struct tag, TAGS_MAX);
    for (size_t i = 0; alongside && i < owner->tag_count; i++) {
        if (bytes_equal(owner->tags[i].key, BYTES(TAG_HASH)) ||
            bytes_equal(owner->tags[i].key, BYTES(TAG_PLACEMENT)))
            tags[companion.definition.tag_count++] = owner->tags[i];
    }
    companion.definition.tags = tags;
    return companion;
}

static struct companion index_companion(struct arena *arena, const struct table_definition *owner,
                                        const struct index *index)
{
    static const struct tag by_range = {{TAG_PARTITIONING, sizeof TAG_PARTITIONING - 1},
                                        {"range", sizeof "range" - 1}};
    bool ranged = false;
    for (size_t i = 0; i < owner->tag_count; i++)
        ranged |= bytes_equal(settings_tagged_index(owner->tags[i].key), index->name) &&
                  bytes_equal(owner->tags[i].value, by_range.value);
    struct companion companion =
        companion_of(arena, owner, index->storage, &index->key, index->local && !ranged);
    if (ranged) {
        companion.definition.tags = &by_range;
        companion.definition.tag_count = 1;
    }
    return companion;
}

struct companion *companions_of(struct arena *arena, const struct table_definition *definition,
                                size_t *count)
{
    static const struct key_schema log_key = {
        {{{"shard", sizeof "shard" - 1}, VALUE_B}, {{"number", sizeof "number" - 1}, VALUE_B}},
        1,
        2};
    struct companion *list = ARENA_NEW(arena, struct companion, definition->index_count + 2);
    for (*count = 0; *count < definition->index_count; ++*count)
        list[*count] = index_companion(arena, definition, &definition->indexes[*count]);
    bytes_t label = definition->stream.label;
    if (definition->stream.view == STREAM_NONE || definition->owner.size > 0)
        return list;
    list[(*count)++] =
        companion_of(arena, definition,
                     companion_stream_name(arena, OUTBOX_NAME_PREFIX, definition->name, label),
                     &definition->key, true);
    list[*count] = companion_of(
        arena, definition, companion_stream_name(arena, LOG_NAME_PREFIX, definition->name, label),
        &log_key, false);
    list[(*count)++].definition.stream = definition->stream;
    return list;
}

const struct companion *companion_named(const struct companion *list, size_t count, bytes_t name)
{
    for (size_t i = 0; i < count; i++) {
        if (bytes_equal(list[i].definition.name, name))
            return &list[i];
    }
    return NULL;
}

enum status companion_get(struct work *work, const struct table *owner, bytes_t name,
                          const struct table **out)
{
    enum status status = table_require(work, name, NULL, out);
    if (status != ST_NOT_FOUND)
        return status;
    table_cache_forget(work->router, owner->definition.name);
    return fail(work->scope, ST_STALE_TABLE, "Table %.*s has been redefined",
                BYTES_ARG(owner->definition.name));
}
