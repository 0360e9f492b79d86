#include "router/scan.h"

#include "router/merge.h"

struct scan {
    struct work *work;
    struct merge *merge;
    struct scan_request request;
    size_t partition_parts;
    struct buffer partition_key; /* the last that was found to be in the segment */
};

struct scan *scan_open(struct work *work, const struct table *table,
                       const struct scan_request *request)
{
    struct scan *scan = ARENA_NEW(&work->scope->arena, struct scan, 1);
    struct merge_request merging = {request->range, request->reverse, SCAN_ROWS, request->segment,
                                    request->segment ? 0 : request->rows_wanted};
    *scan = (struct scan){work, merge_open(work, table, &merging), *request,
                          table->map.partition_parts, .partition_key.arena = &work->scope->arena};
    return scan;
}

/* If the row is not in the segment, skips all of its partition key. */
static bool keep_for_segment(struct scan *scan, const struct row *row)
{
    if (scan->partition_key.size && bytes_has_prefix(row->key, buffer_bytes(&scan->partition_key)))
        return true;
    bytes_t partition_key = cleave_key_prefix(row->key, scan->partition_parts);
    uint64_t hash = cleave_hash_key(&cleave_xxh3, partition_key);
    if (hash >= scan->request.segment->first && hash <= scan->request.segment->last) {
        buffer_set(&scan->partition_key, partition_key);
        return true;
    }
    char end[CLEAVE_KEY_SIZE_MAX];
    if (scan->request.reverse)
        merge_skip(scan->merge, partition_key);
    else
        merge_skip(scan->merge, (bytes_t){end, cleave_key_prefix_end(partition_key, end)});
    return false;
}

enum status scan_next(struct scan *scan, struct scanned *out)
{
    const struct row *row;
    do
        TRY(merge_next(scan->merge, &row));
    while (row && scan->request.segment && !keep_for_segment(scan, row));
    *out = (struct scanned){0};
    if (!row)
        return ST_OK;
    out->key = row->key;
    return item_from_row(scan->work->scope, row->value, &out->item);
}
