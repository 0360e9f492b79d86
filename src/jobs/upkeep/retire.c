#include "jobs/upkeep/retire.h"

#include "jobs/upkeep/chores.h"
#include "router/companions.h"
#include "router/lifecycle.h"
#include "router/stream/relay.h"
#include "router/stream/streams.h"

static bool names(struct arena *arena, const struct table *owner, bytes_t name)
{
    size_t count;
    const struct companion *list = companions_of(arena, &owner->definition, &count);
    return companion_named(list, count, name) != NULL;
}

/* The other half of a stream. */
static bytes_t counterpart(struct arena *arena, bytes_t name, bytes_t prefix, bytes_t its_prefix)
{
    return key_join(arena, its_prefix, bytes_skip(name, prefix.size));
}

static enum status retire_outbox(struct work *work, const struct table *outbox)
{
    bytes_t name = outbox->definition.name;
    struct buffer cursor = {.arena = &work->scope->arena};
    const struct table *log;
    struct relay_pass pass;
    enum status status = table_require(
        work, counterpart(cursor.arena, name, BYTES(OUTBOX_NAME_PREFIX), BYTES(LOG_NAME_PREFIX)),
        NULL, &log);
    /* A restore that was cut short may have discarded the log alone. */
    if (status != ST_OK)
        return status == ST_NOT_FOUND ? table_discard_seen(work, outbox) : status;
    TRY(relay_run(work, log, &cursor, SECOND_US, &pass));
    return pass.complete && pass.rows == 0 ? table_discard_seen(work, outbox) : ST_OK;
}

struct closing {
    uint64_t id;
    uint64_t now_us;
};

static enum status close_log(struct scope *scope, const struct table *table,
                             struct table_definition *definition, void *context)
{
    const struct closing *closing = context;
    if (table->id != closing->id)
        return fail(scope, ST_NOT_FOUND, "The stream has been restored");
    definition->stream.closed_us = closing->now_us;
    return ST_OK;
}

static enum status retire_log(struct work *work, const struct table *log)
{
    bytes_t name = log->definition.name;
    struct table table;
    struct closing closing = {log->id, work_wall_us(work)};
    enum status status = table_read(
        work,
        counterpart(&work->scope->arena, name, BYTES(LOG_NAME_PREFIX), BYTES(OUTBOX_NAME_PREFIX)),
        &table);
    return status == ST_NOT_FOUND ? table_redefine(work, name, close_log, &closing, &table)
                                  : status;
}

enum status retire_if_unused(struct work *work, const struct table *companion,
                             const struct table *owner, bool *waiting)
{
    struct arena *arena = &work->scope->arena;
    bytes_t name = companion->definition.name;
    uint64_t closed_us = companion->definition.stream.closed_us;
    if (closed_us > 0)
        return work_wall_us(work) > closed_us + STREAM_RETENTION_US
                   ? table_discard_seen(work, companion)
                   : ST_OK;
    if (owner && owner->state != TABLE_DELETING && names(arena, owner, name))
        return ST_OK;

    /* The listing was not made at one moment, so the owner may be newer than it showed. */
    struct table now;
    *waiting = true;
    enum status status = table_read(work, companion->definition.owner, &now);
    if (status != ST_OK && status != ST_NOT_FOUND)
        return status;
    if (status == ST_OK && names(arena, &now, name))
        return ST_OK;
    if (bytes_has_prefix(name, BYTES(INDEX_NAME_PREFIX)))
        return table_discard_seen(work, companion);
    if (status == ST_OK && now.fenced_version < now.definition_version)
        return ST_OK;
    return bytes_has_prefix(name, BYTES(OUTBOX_NAME_PREFIX)) ? retire_outbox(work, companion)
                                                             : retire_log(work, companion);
}
