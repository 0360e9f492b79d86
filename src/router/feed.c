#include "router/feed.h"

enum {
    SEEK_ROWS = 24, /* a call costs about as much as reading this many */
    PREFETCH_ROWS = 8,
    SIFTING_FIRST = 16,
    SIFTING_MIN = 4,
    SIFTING_MAX = 1024,
    /* Short batches cannot show that reading through the gaps would be cheaper than seeking. */
    PROBE_INTERVAL = 32,
    PROBE_ROWS = 64
};

void feed_release(struct feed *feed)
{
    if (feed->next != feed->end)
        return;
    arena_free(&feed->scope->arena);
    feed->next = feed->end = NULL;
    feed->held_size = 0;
}

static size_t keep_owned(struct row *rows, size_t count, const struct cleave_map *map,
                         uint32_t shard)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (cleave_map_route(map, rows[i].key) == shard)
            rows[kept++] = rows[i];
    }
    return kept;
}

/* If the batch ends in a gap, the feed resumes past that, and sizes its next batch to end at the
 * start of the next gap. While batches cross short gaps, they double. */
static size_t sift(struct feed *feed, const struct shard_scan *batch, struct sieve *sieve)
{
    struct buffer seek = {.arena = &feed->scope->arena};
    size_t kept = 0, gaps = 0, useful = 0;
    bool in_gap = false;
    for (size_t i = 0; i < batch->count; i++) {
        struct row row = batch->rows[i];
        __builtin_prefetch(batch->rows[LEAST(i + PREFETCH_ROWS, batch->count - 1)].key.data);
        if (in_gap && bytes_less(row.key, buffer_bytes(&seek)) != batch->reverse)
            continue;
        in_gap = !sieve_passes(sieve, row.key, &seek);
        gaps += in_gap;
        useful = i + 1;
        if (!in_gap)
            batch->rows[kept++] = row;
    }
    bool cut_short = batch->count < batch->row_limit && batch->count - useful <= SEEK_ROWS;
    if (in_gap && gaps == 1)
        feed->sifting_limit = cut_short ? batch->row_limit : useful + useful / 4;
    else if (batch->count - kept > gaps * (batch->shared ? PROBE_ROWS : SEEK_ROWS))
        feed->sifting_limit = kept / gaps + 1;
    else
        feed->sifting_limit = GREATEST(2 * batch->count, batch->row_limit);
    /* Scans that read through the gaps share batches only if theirs start at the same keys. */
    feed->in_gap = in_gap;
    if (in_gap && !(batch->shared && feed->sifting_limit >= PROBE_ROWS))
        buffer_set(&feed->resume, buffer_bytes(&seek));
    return kept;
}

static void append_rows(struct feed *feed, const struct row *rows, size_t count)
{
    size_t left = feed_row_count(feed);
    if (count == 0)
        return;
    if (left > 0) {
        size_t size = (left + count) * sizeof *rows;
        struct row *joined = arena_alloc(&feed->scope->arena, size);
        memcpy(mempcpy(joined, feed->next, left * sizeof *rows), rows, count * sizeof *rows);
        feed->held_size += size;
        rows = joined;
    }
    feed->next = rows;
    feed->end = rows + left + count;
}

void feed_add(struct feed *feed, const struct shard_scan *batch, const struct cleave_map *owners,
              struct sieve *sieve)
{
    feed->batches++;
    feed->held_size += batch->size + batch->count * sizeof(struct row);
    feed->more = batch->more;
    if (batch->more) {
        buffer_set(&feed->resume, batch->last_key);
        if (!batch->reverse)
            buffer_append_byte(&feed->resume, 0);
    }
    size_t count = sieve ? sift(feed, batch, sieve) : batch->count;
    if (owners)
        count = keep_owned(batch->rows, count, owners, feed->link->site.id);
    append_rows(feed, batch->rows, count);
}

void feed_resift(struct feed *feed, struct sieve *sieve)
{
    if (feed->batches == 0 || feed->in_gap)
        return;
    struct buffer seek = {.arena = &feed->scope->arena};
    bytes_t last_key = {feed->resume.data, feed->resume.size - !sieve->reverse};
    if (sieve_passes(sieve, last_key, &seek))
        return;
    buffer_set(&feed->resume, buffer_bytes(&seek));
    feed->sifting_limit = SIFTING_MIN;
}

size_t feed_sifting_limit(const struct feed *feed, size_t wanted, bool shared)
{
    if (feed->batches == 0 && shared)
        return PROBE_ROWS;
    if (feed->batches == 0)
        return wanted ? LEAST(wanted, SIFTING_FIRST) : SIFTING_FIRST;
    size_t least = feed->batches % PROBE_INTERVAL == 0 ? PROBE_ROWS : SIFTING_MIN;
    return LEAST(GREATEST(feed->sifting_limit, least), SIFTING_MAX);
}
