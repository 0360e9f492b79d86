#include "router/stream/outbox.h"

#include "router/companions.h"
#include "router/stream/record.h"

static bool is_recorded(const struct edit *edit)
{
    return edit->table->definition.stream.view != STREAM_NONE && !edit_is_idle(edit);
}

static struct item keys_of(struct arena *arena, const struct key_schema *key, struct item item)
{
    struct buffer out = {.arena = arena};
    bytes_t name;
    for (struct value value; value_next_entry(&item.attributes, &name, &value);) {
        if (key_has_attribute(key, name))
            value_append_entry(&out, name, value);
    }
    return (struct item){.attributes = buffer_bytes(&out)};
}

static bytes_t describe(struct work *work, const struct edit *edit, struct item before,
                        struct item after)
{
    const struct table_definition *definition = &edit->table->definition;
    enum stream_view view = definition->stream.view;
    struct stream_record record = {
        .event = !item_exists(before) ? STREAM_INSERT
                 : item_exists(after) ? STREAM_MODIFY
                                      : STREAM_REMOVE,
        .expired = edit->expired,
        .created_us = work_wall_us(work),
        .keys = keys_of(&work->scope->arena, &definition->key, item_exists(after) ? after : before),
    };
    if (view == STREAM_OLD_IMAGE || view == STREAM_NEW_AND_OLD_IMAGES)
        record.before = before;
    if (view == STREAM_NEW_IMAGE || view == STREAM_NEW_AND_OLD_IMAGES)
        record.after = after;
    return record_pack(&work->scope->arena, &record);
}

static enum status append(struct work *work, struct atomic *atomic, const struct edit *edit,
                          const struct row_op *head)
{
    struct arena *arena = &work->scope->arena;
    struct stream_bounds run;
    TRY(head_unpack(work->scope, head->seen, &run));
    struct item before = edit->before;
    for (size_t i = 0; i <= edit->between_count; i++) {
        struct item after = i < edit->between_count ? edit->between[i] : edit->after;
        bytes_t key = record_key(arena, edit->row.key, run.next++);
        row_op_set(work, atomic_add(work, atomic, head->table, key),
                   describe(work, edit, before, after));
        before = after;
    }
    row_op_set(work, atomic_add_checked(work, atomic, head), head_pack(arena, run));
    return ST_OK;
}

enum status outbox_add(struct work *work, struct atomic *atomic, const struct edit *edits,
                       size_t count)
{
    struct arena *arena = &work->scope->arena;
    struct row_op *heads = NULL;
    size_t head_count = 0;
    for (const struct edit *edit = edits; edit < edits + count; edit++) {
        if (!is_recorded(edit))
            continue;
        const struct table_definition *definition = &edit->table->definition;
        struct row_op *head = ARENA_PUSH(arena, heads, head_count);
        head->change.row.key = edit->row.key;
        TRY(companion_get(work, edit->table,
                          companion_stream_name(arena, OUTBOX_NAME_PREFIX, definition->name,
                                                definition->stream.label),
                          &head->table));
    }
    if (head_count == 0)
        return ST_OK;
    TRY(intents_read(work, heads, head_count));
    for (const struct edit *edit = edits; edit < edits + count; edit++) {
        if (is_recorded(edit))
            TRY(append(work, atomic, edit, heads++));
    }
    return ST_OK;
}
