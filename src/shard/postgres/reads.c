#include "shard/postgres/reads.h"

#include <stdlib.h>

#include "shard/postgres/row_id.h"
#include "shard/postgres/scans.h"
#include "shard/postgres/stamps.h"
#include "shard/postgres/wire.h"

/* A batch takes no more calls once it has this many keys, or this many scans. */
enum {
    BATCH_KEYS_FULL = 512,
    BATCH_SCANS_FULL = 64
};

struct sent_scan {
    size_t index; /* in the batch */
    struct scan_plan plan;
};

struct reads {
    struct stamps stamps;
    bytes_t *ids; /* of every get's keys, in order */
    size_t id_count;
    size_t *first_ids; /* for each call, where its own start */
    struct sent_scan *scans;
    size_t scan_count;
    size_t result_count;
};

static enum boarding board(struct lane *lane, struct shard_call *call)
{
    struct reads *reads = lane->batch.state;
    struct arena *arena = &lane->batch.arena;
    if (reads->id_count >= BATCH_KEYS_FULL || reads->scan_count >= BATCH_SCANS_FULL)
        return BOARD_NO_MORE;
    stamps_add(&reads->stamps, arena, call->stamp);
    reads->first_ids[lane->batch.count] = reads->id_count;
    if (call->kind == SHARD_SCAN) {
        ARENA_PUSH(arena, reads->scans, reads->scan_count)->index = lane->batch.count;
        return BOARD;
    }
    for (size_t i = 0; i < call->get.count; i++) {
        bytes_t id = row_id(arena, call->stamp.table, call->get.rows[i].key);
        *ARENA_PUSH(arena, reads->ids, reads->id_count) = id;
    }
    return BOARD;
}

static void send_reads(struct lane *lane)
{
    struct arena *arena = &lane->batch.arena;
    struct reads *reads = lane->batch.state = ARENA_NEW(arena, struct reads, 1);
    reads->first_ids = arena_alloc(arena, BATCH_CALLS_MAX * sizeof *reads->first_ids);
    lane_take(lane, board);

    struct wire_array ids = wire_bytea_array(arena);
    for (size_t i = 0; i < reads->id_count; i++)
        wire_add_bytea(&ids, reads->ids[i]);
    bytes_t parameters[] = {[2] = wire_array(&ids)};
    stamps_to_wire(&reads->stamps, arena, parameters);
    link_send(lane->link, STATEMENT_GET, parameters, COUNT_OF(parameters));

    for (struct sent_scan *scan = reads->scans; scan < reads->scans + reads->scan_count; scan++)
        scan->plan = scan_send(lane, lane->batch.calls[scan->index]);
}

struct found {
    struct fence *fences; /* one for each of the batch's stamps */
    struct row *rows;     /* sorted, with ids for keys */
    size_t row_count;
};

static struct found read_found(struct arena *arena, const struct stamps *stamps,
                               const PGresult *result)
{
    int count = PQntuples(result);
    struct found found = {
        .fences = ARENA_NEW(arena, struct fence, stamps->count),
        .rows = arena_alloc(arena, (size_t)count * sizeof *found.rows),
    };
    for (size_t i = 0; i < stamps->count; i++)
        found.fences[i].stamp.table = stamps->oldest[i].table;
    for (int i = 0; i < count; i++) {
        struct row row = {wire_field(result, i, 0), wire_field(result, i, 2),
                          wire_read_int8(PQgetvalue(result, i, 1))};
        if (row.key.size >= ROW_ID_ROOT_SIZE) {
            found.rows[found.row_count++] = row;
        } else {
            struct stamp stamp = {wire_read_int8(row.key.data), row.version};
            found.fences[stamps_index(stamps, stamp.table)] = (struct fence){stamp, row.value};
        }
    }
    qsort(found.rows, found.row_count, sizeof *found.rows, bytes_order);
    return found;
}

static void fill_get(struct shard_call *call, const bytes_t *ids, const struct found *found)
{
    for (size_t i = 0; i < call->get.count; i++) {
        const struct row *stored =
            bsearch(&ids[i], found->rows, found->row_count, sizeof *found->rows, bytes_order);
        struct row *row = &call->get.rows[i];
        row->version = stored ? stored->version : VERSION_ABSENT;
        row->value = stored ? arena_copy(&call->scope->arena, stored->value) : BYTES("");
    }
}

static void receive_fences_and_rows(struct lane *lane, const PGresult *result)
{
    struct reads *reads = lane->batch.state;
    struct found found = read_found(&lane->batch.arena, &reads->stamps, result);
    for (size_t i = 0; i < lane->batch.count; i++) {
        struct shard_call *call = lane->batch.calls[i];
        if (!call)
            continue;
        struct fence fence = found.fences[stamps_index(&reads->stamps, call->stamp.table)];
        if (fence_refuses(fence.stamp, call->stamp)) {
            lane_refuse(lane, i, fence);
        } else if (call->kind == SHARD_GET) {
            if (call->get.count > 0)
                fill_get(call, &reads->ids[reads->first_ids[i]], &found);
            lane_end(lane, i, ST_OK);
        }
    }
}

static void receive_reads(struct lane *lane, PGresult *result)
{
    struct reads *reads = lane->batch.state;
    if (reads->result_count++ == 0) {
        receive_fences_and_rows(lane, result);
        PQclear(result);
        return;
    }
    struct sent_scan *scan = &reads->scans[reads->result_count - 2];
    struct shard_call *call = lane->batch.calls[scan->index];
    if (!call)
        PQclear(result);
    else if (scan_receive(call, &scan->plan, result))
        lane_end(lane, scan->index, ST_OK);
    else
        lane_put_back(lane, scan->index);
}

const struct traffic read_traffic = {false, send_reads, receive_reads};
