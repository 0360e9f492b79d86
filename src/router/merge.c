#include "router/merge.h"

#include "base/size.h"
#include "router/catalog/table_row.h"
#include "router/feed.h"
#include "router/maps.h"
#include "router/pace.h"

enum {
    WINDOW_GROWTH = 4,
    BATCHES_PER_TURN = 16
};

/* What all the shards' batches together, and each at least, may hold. */
#define BATCHES_SIZE (256 * KIB)
#define BATCH_SIZE_MIN (32 * KIB)
/* Small enough for a shard to cache, so that the segments of a scan can share batches. */
#define SIFTED_BATCHES_SIZE (128 * KIB)

struct merge {
    struct work *work;
    const struct table *table;
    struct merge_request request;
    struct scope *table_scope; /* holds the table, once it has been replaced */

    /* What is left is from `bound` up or, in reverse, below it, and past `given` if that is set. */
    struct buffer bound;
    const struct row *given;
    struct pace pace;
    bool skipping; /* buffers may hold rows outside the bound */

    /* The spans being read now. Windows grow, so that a short read asks few shards. */
    struct scope *window_scope;
    struct cleave_key_range window;
    size_t window_spans;
    bool window_open;
    struct feed *feeds;
    struct call *calls; /* room for one to each feed */
    struct feed **heap; /* of the feeds that have a row; the first has the next */
    size_t heap_size;
    size_t feed_count;
    size_t batches;
};

struct merge *merge_open(struct work *work, const struct table *table,
                         const struct merge_request *request)
{
    struct arena *arena = &work->scope->arena;
    struct merge *merge = ARENA_NEW(arena, struct merge, 1);
    *merge = (struct merge){work,
                            table,
                            *request,
                            .bound.arena = arena,
                            .window_spans = 1,
                            .window_scope = scope_child(work->scope)};
    float *hints = work->router->run_lengths;
    merge->pace = (struct pace){
        request->rows_wanted, .run_hint = &hints[table->id % COUNT_OF(work->router->run_lengths)]};
    buffer_append(&merge->bound, request->reverse ? request->range.end : request->range.start);
    return merge;
}

void merge_close(struct merge *merge)
{
    arena_free(&merge->window_scope->arena);
}

const struct table *merge_table(const struct merge *merge)
{
    return merge->table;
}

static void set_bound(struct merge *merge, bytes_t bound)
{
    buffer_set(&merge->bound, bound);
    merge->given = NULL;
    merge->skipping = true;
}

/* The last row given is in a batch, which is about to go. */
static void keep_position(struct merge *merge)
{
    if (!merge->given)
        return;
    set_bound(merge, merge->given->key);
    if (!merge->request.reverse)
        buffer_append_byte(&merge->bound, 0);
}

static struct cleave_key_range remaining(const struct merge *merge, struct cleave_key_range range)
{
    bytes_t bound = buffer_bytes(&merge->bound);
    return range_overlap(range, merge->request.reverse
                                    ? (struct cleave_key_range){BYTES(""), bound}
                                    : (struct cleave_key_range){bound, CLEAVE_KEY_END});
}

static void skip_to(struct merge *merge, bytes_t bound)
{
    keep_position(merge);
    int order = bytes_compare(bound, buffer_bytes(&merge->bound));
    if (merge->request.reverse ? order < 0 : order > 0)
        set_bound(merge, bound);
}

static bool comes_first(const struct merge *merge, const struct feed *a, const struct feed *b)
{
    return bytes_less(a->next->key, b->next->key) != merge->request.reverse;
}

static void sift_down(struct merge *merge, size_t at)
{
    struct feed **heap = merge->heap, *feed = heap[at];
    for (size_t child; (child = 2 * at + 1) < merge->heap_size; at = child) {
        if (child + 1 < merge->heap_size && comes_first(merge, heap[child + 1], heap[child]))
            child++;
        if (!comes_first(merge, heap[child], feed))
            break;
        heap[at] = heap[child];
    }
    heap[at] = feed;
}

static size_t batch_size_limit(const struct merge *merge)
{
    size_t size = merge->request.sieve ? SIFTED_BATCHES_SIZE : BATCHES_SIZE;
    return GREATEST(size / merge->feed_count, BATCH_SIZE_MIN);
}

/* Seeking takes many short batches, so every shard with room for one goes along. */
static bool tops_up(const struct merge *merge, const struct feed *feed)
{
    return merge->request.sieve && feed->held_size < batch_size_limit(merge) / 2 &&
           feed_row_count(feed) < pace_batch(&merge->pace, merge->feed_count, false);
}

static struct call batch_call(struct merge *merge, struct feed *feed)
{
    const struct merge_request *request = &merge->request;
    struct cleave_key_range range = merge->window;
    feed_release(feed);
    if (request->sieve)
        feed_resift(feed, request->sieve);
    if (feed->batches > 0)
        *(request->reverse ? &range.end : &range.start) = buffer_bytes(&feed->resume);
    bool shared = request->sieve && request->sieve->segment;
    struct call call = {feed->link, {.kind = SHARD_SCAN, .stamp = table_stamp(merge->table)}};
    call.op.scope = feed->scope;
    call.op.scan = (struct shard_scan){
        remaining(merge, range),
        request->reverse,
        request->detail,
        request->sieve ? feed_sifting_limit(feed, request->rows_wanted, shared)
                       : pace_batch(&merge->pace, merge->feed_count, feed->batches == 0),
        .size_limit = batch_size_limit(merge),
        .shared = shared};
    return call;
}

static void take_batch(struct merge *merge, struct feed *feed, const struct shard_scan *batch)
{
    cost_add(merge->work, feed->link->site.id, batch->count);
    const struct table_move *move = merge->table->move;
    bool dirty = move && !range_empty(range_overlap(move->dirty, merge->window));
    feed_add(feed, batch, dirty ? &merge->table->map : NULL, merge->request.sieve);
    if (feed->more &&
        (merge->request.reverse ? !bytes_less(merge->window.start, buffer_bytes(&feed->resume))
                                : !bytes_less(buffer_bytes(&feed->resume), merge->window.end)))
        feed->more = false;
}

/* Replaces the table, after `failed` or else once a transit is over, and lets go of the old one. */
static enum status replace_table(struct merge *merge, const struct call *failed)
{
    struct scope *scope = scope_child(merge->work->scope);
    struct work work = work_within(merge->work, scope);
    const struct table *table = merge->table;
    enum status status = failed ? table_follow(&work, &table, failed) : table_await(&work, &table);
    merge->window_open = false;
    if (status != ST_OK)
        return work_return(merge->work, &work, status);
    if (merge->table_scope)
        arena_free(&merge->table_scope->arena);
    merge->table_scope = scope;
    merge->table = table;
    return ST_OK;
}

/* Reads the next batch of each feed that has run out. A refusal closes the window. */
static enum status fetch(struct merge *merge)
{
    keep_position(merge);
    /* Shards that answer at once would otherwise let a long scan keep the loop to itself. */
    if (++merge->batches % BATCHES_PER_TURN == 0)
        task_yield(merge->work->task);
    struct call *calls = merge->calls;
    size_t count = 0;
    for (struct feed *feed = merge->feeds; feed < merge->feeds + merge->feed_count; feed++) {
        if (feed->more && (feed->next == feed->end || tops_up(merge, feed)))
            calls[count++] = batch_call(merge, feed);
    }
    if (merge->request.trace)
        trace_scans(merge->work, merge->request.trace, calls, count);
    else
        (void)calls_run(merge->work, calls, count);
    for (size_t i = 0; i < count; i++) {
        if (calls[i].op.status != ST_OK)
            return replace_table(merge, &calls[i]);
    }
    struct feed *feed = merge->feeds;
    for (size_t i = 0; i < count; i++) {
        while (feed->link != calls[i].link)
            feed++;
        take_batch(merge, feed, &calls[i].op.scan);
    }
    if (merge->batches > 1)
        work_renew(merge->work);
    return ST_OK;
}

/* Leaves the feed with a row, or finished, or the window closed. */
static enum status replenish(struct merge *merge, struct feed *feed)
{
    while (merge->window_open && feed->next == feed->end && feed->more)
        TRY(fetch(merge));
    return ST_OK;
}

/* The next spans of `left`, short of any transit. Empty if a transit comes first. */
static struct cleave_key_range choose_window(const struct merge *merge,
                                             struct cleave_key_range left)
{
    const struct table *table = merge->table;
    const struct cleave_map *map = &table->map;
    size_t others = merge->window_spans - 1;
    if (merge->request.reverse) {
        size_t last = cleave_map_span(map, left.end);
        last -= bytes_equal(map->spans[last].start, left.end);
        bytes_t start = map->spans[last - LEAST(others, last)].start;
        left = range_overlap(left, (struct cleave_key_range){start, CLEAVE_KEY_END});
    } else {
        size_t last = LEAST(cleave_map_span(map, left.start) + others, map->span_count - 1);
        left = range_overlap(left,
                             (struct cleave_key_range){BYTES(""), map_span_range(map, last).end});
    }
    if (!table->move)
        return left;
    struct cleave_key_range transit = range_overlap(left, table->move->transit);
    if (range_empty(transit) || map_same_sole_owner(map, &table->move->target, transit))
        return left;
    return merge->request.reverse ? (struct cleave_key_range){transit.end, left.end}
                                  : (struct cleave_key_range){left.start, transit.start};
}

enum status fanout_check(struct scope *scope, size_t shards, size_t max_fanout)
{
    if (max_fanout == 0 || shards <= max_fanout)
        return ST_OK;
    return fail(scope, ST_INVALID,
                "The query would ask %zu shards, and the table's cleave:max-fanout is %zu", shards,
                max_fanout);
}

static enum status check_window_fanout(struct merge *merge, const struct cleave_shard_set *set)
{
    const struct cost *cost = &merge->work->cost;
    struct shard_list asked = {0};
    for (size_t i = 0; i < cost->shard_count + set->count; i++)
        shard_list_add(&merge->window_scope->arena, &asked,
                       i < set->count ? set->shards[i] : cost->shards[i - set->count]);
    return fanout_check(merge->work->scope, asked.count, merge->request.max_fanout);
}

static enum status open_window(struct merge *merge, struct cleave_key_range left)
{
    struct cleave_key_range window = choose_window(merge, left);
    if (range_empty(window))
        return replace_table(merge, NULL);
    struct arena *arena = &merge->window_scope->arena;
    arena_free(arena);
    merge->window =
        (struct cleave_key_range){arena_copy(arena, window.start), arena_copy(arena, window.end)};
    struct cleave_shard_set set;
    const struct sieve *sieve = merge->request.sieve;
    cleave_map_cover(&merge->table->map, window, sieve ? sieve->segment : NULL, &set);
    if (merge->request.max_fanout)
        TRY(check_window_fanout(merge, &set));
    struct feed *feeds = merge->feeds = arena_alloc(arena, set.count * sizeof *feeds);
    merge->calls = arena_alloc(arena, set.count * sizeof *merge->calls);
    merge->heap = ARENA_NEW(arena, struct feed *, set.count);
    merge->feed_count = set.count;
    merge->heap_size = 0;
    for (size_t i = 0; i < set.count; i++) {
        feeds[i] = (struct feed){
            .scope = scope_child(merge->window_scope), .more = true, .resume.arena = arena};
        TRY(link_find(merge->work, set.shards[i], &feeds[i].link));
    }
    merge->window_open = true;
    for (size_t i = 0; i < set.count; i++) {
        TRY(replenish(merge, &feeds[i]));
        if (feeds[i].next != feeds[i].end)
            merge->heap[merge->heap_size++] = &feeds[i];
    }
    for (size_t i = merge->heap_size / 2; merge->window_open && i-- > 0;)
        sift_down(merge, i);
    return ST_OK;
}

/* Moves past the first row of the heap. */
static enum status advance(struct merge *merge)
{
    struct feed *feed = merge->heap[0];
    feed->next++;
    TRY(replenish(merge, feed));
    if (!merge->window_open)
        return ST_OK;
    if (feed->next == feed->end)
        merge->heap[0] = merge->heap[--merge->heap_size];
    if (merge->heap_size > 1)
        sift_down(merge, 0);
    return ST_OK;
}

enum status merge_next(struct merge *merge, const struct row **out)
{
    if (merge->given)
        TRY(advance(merge));
    for (;;) {
        if (merge->window_open && merge->heap_size > 0) {
            const struct row *row = merge->heap[0]->next;
            if (merge->skipping &&
                bytes_less(row->key, buffer_bytes(&merge->bound)) != merge->request.reverse) {
                TRY(advance(merge));
                continue;
            }
            merge->skipping = false;
            pace_count(&merge->pace, merge->heap[0]->link, merge->feed_count);
            *out = merge->given = row;
            return ST_OK;
        }
        keep_position(merge);
        if (merge->window_open) {
            skip_to(merge, merge->request.reverse ? merge->window.start : merge->window.end);
            if (!merge->request.max_fanout)
                merge->window_spans = LEAST(merge->window_spans * WINDOW_GROWTH, CLEAVE_SHARDS_MAX);
            merge->window_open = false;
        }
        struct cleave_key_range left = remaining(merge, merge->request.range);
        *out = NULL;
        if (range_empty(left))
            return ST_OK;
        TRY(open_window(merge, left));
    }
}
