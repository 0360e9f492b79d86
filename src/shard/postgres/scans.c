#include "shard/postgres/scans.h"

#include <sys/param.h>

#include "shard/postgres/row_id.h"
#include "shard/postgres/wire.h"

enum {
    /* A scan stops early at these, so that it holds up the lane's other reads only briefly. */
    SCAN_ROWS_MAX = 32768,
    SCAN_SIZE_MAX = 64 << 20,

    ROW_SIZE_GUESS_MIN = 16,
    /* However wrong the guess, values come to no more than so many times the size limit. */
    EXCESS_MAX = 16,
    VALUES_SIZE_ALLOWED = 1 << 20,
};

#define NO_VALUES UINT64_MAX

static size_t row_limit(const struct shard_scan *scan)
{
    return MIN(scan->row_limit, SCAN_ROWS_MAX);
}

static size_t size_limit(const struct shard_scan *scan)
{
    return MIN(scan->size_limit, SCAN_SIZE_MAX);
}

static void send_walk(struct lane *lane, const struct shard_call *call)
{
    struct arena *arena = &lane->batch.arena;
    const struct shard_scan *scan = &call->scan;
    bytes_t parameters[] = {
        scan->range.start,
        scan->range.end,
        wire_int8(arena, row_limit(scan)),
        wire_bool(scan->detail == SCAN_TOTALS),
        wire_int8(arena, scan->detail == SCAN_ROWS ? INT64_MAX : NO_VALUES),
        wire_int8(arena, call->stamp.table),
        wire_bool(scan->reverse),
        wire_bool(scan->detail != SCAN_KEYS),
        wire_int8(arena, size_limit(scan)),
    };
    link_send(lane->link, STATEMENT_WALK, parameters, COUNT_OF(parameters));
}

static void send_plain(struct lane *lane, const struct shard_call *call, size_t rows)
{
    struct arena *arena = &lane->batch.arena;
    const struct shard_scan *scan = &call->scan;
    size_t value_size_max = MAX(EXCESS_MAX * size_limit(scan), VALUES_SIZE_ALLOWED) / rows;
    bytes_t parameters[] = {
        row_id(arena, call->stamp.table, scan->range.start),
        row_id(arena, call->stamp.table, scan->range.end),
        wire_int8(arena, rows),
        wire_bool(scan->detail == SCAN_TOTALS),
        wire_int8(arena, scan->detail == SCAN_ROWS ? value_size_max : NO_VALUES),
    };
    link_send(lane->link, scan->reverse ? STATEMENT_SCAN_REVERSE : STATEMENT_SCAN, parameters,
              COUNT_OF(parameters));
}

struct scan_plan scan_send(struct lane *lane, const struct shard_call *call)
{
    const struct shard_scan *scan = &call->scan;
    size_t hint = (2 * call->stamp.table + (scan->detail == SCAN_KEYS)) % ROW_SIZE_HINTS;
    struct scan_plan plan = {
        .walks = lane->batch.is_repeat || scan->range.start.size > ROW_ID_CHUNK_SIZE ||
                 scan->range.end.size > ROW_ID_CHUNK_SIZE,
        .row_limit = row_limit(scan),
        .row_size_hint = &lane->database->row_size_hints[hint],
    };
    if (plan.walks) {
        send_walk(lane, call);
        return plan;
    }
    size_t guess = size_limit(scan) / MAX(*plan.row_size_hint, ROW_SIZE_GUESS_MIN);
    plan.row_limit = MIN(plan.row_limit, guess + guess / 8 + 2);
    send_plain(lane, call, plan.row_limit);
    return plan;
}

/* The rows point into the result. False if it does not show where the scan ends. */
static bool read_rows(struct shard_scan *scan, const struct scan_plan *plan, const PGresult *result)
{
    int count = PQntuples(result);
    for (int i = 0; i < count && !scan->more; i++) {
        bytes_t key = bytes_skip(wire_field(result, i, 0), plan->walks ? 0 : ROW_ID_ROOT_SIZE);
        uint64_t version_or_size = wire_read_int8(PQgetvalue(result, i, 1));
        bytes_t value = wire_field(result, i, 2);
        bool is_signpost = !plan->walks && key.size > ROW_ID_CHUNK_SIZE;
        bool is_withheld = scan->detail == SCAN_ROWS && !value.size && PQgetisnull(result, i, 2);
        if (is_signpost || is_withheld)
            return false;

        if (!scan->rows)
            scan->size += version_or_size;
        else
            scan->rows[i] = (struct row){key, value, version_or_size};
        scan->size += key.size + value.size;
        scan->last_key = key;
        scan->count++;
        scan->more = scan->count >= row_limit(scan) || scan->size >= size_limit(scan);
    }
    return scan->more || scan->count < plan->row_limit;
}

bool scan_receive(struct shard_call *call, const struct scan_plan *plan, PGresult *result)
{
    struct shard_scan *scan = &call->scan;
    struct arena *arena = &call->scope->arena;
    scan->rows = scan->detail == SCAN_TOTALS
                     ? NULL
                     : arena_alloc(arena, (size_t)PQntuples(result) * sizeof *scan->rows);
    scan->count = scan->size = 0;
    scan->more = false;
    bool is_settled = read_rows(scan, plan, result);
    if (is_settled && scan->count > 0) {
        *plan->row_size_hint = (uint32_t)(scan->size / scan->count);
        scan->last_key = arena_copy(arena, scan->last_key);
    }
    if (is_settled && scan->rows)
        wire_keep(arena, result);
    else
        PQclear(result);
    return is_settled;
}
