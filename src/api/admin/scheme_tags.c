#include "api/admin/scheme_tags.h"

static void set_tag(struct tag *tags, size_t *count, const char *key, bytes_t value)
{
    if (value.size == 0)
        return;
    size_t at = 0;
    while (at < *count && !bytes_equal(tags[at].key, bytes_of(key)))
        at++;
    tags[at] = (struct tag){bytes_of(key), value};
    *count += at == *count;
}

enum status scheme_tags_apply(struct scope *scope, const struct table *table,
                              struct table_definition *definition, void *context)
{
    (void)table;
    const struct scheme_tags *wanted = context;
    struct tag *tags = ARENA_NEW(&scope->arena, struct tag, definition->tag_count + 3);
    for (size_t i = 0; i < definition->tag_count; i++)
        tags[i] = definition->tags[i];
    set_tag(tags, &definition->tag_count, TAG_PARTITIONING, wanted->partitioning);
    set_tag(tags, &definition->tag_count, TAG_HASH, wanted->hash);
    set_tag(tags, &definition->tag_count, TAG_PLACEMENT, wanted->placement);
    definition->tags = tags;
    return ST_OK;
}
