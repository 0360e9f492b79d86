#include "jobs/move/chunk.h"

#include "base/size.h"
#include "router/maps.h"

/* Past every item's key. Each commit of a copy swaps it, so that a duplicate is refused. */
#define TOKEN_KEY \
    BYTES("\xff"  \
          "move")

#define BATCHES_SIZE (4 * MIB)
#define BATCH_SIZE_MIN (128 * KIB)
/* If a chunk has grown past this many keys, the sources are swept instead. */
#define REMEMBERED_KEYS_MAX 200000

enum {
    /* A chunk takes several rounds, so that reading and writing overlap. */
    ROUND_ROWS_PER_SHARD = 640,
    BATCH_ROWS = 16384
};

/* A shard that gives or takes rows. */
struct party {
    struct link *link;
    bool gives;
    bool takes;
    bytes_t resume; /* where its next batch starts */
    struct row token;
    struct change *puts; /* for the next round */
    size_t put_count;
    struct arena *puts_arena;
    struct change *deletes;
    size_t delete_count;
};

struct chunk {
    struct work *work;
    struct table *table;
    struct cleave_key_range range;
    struct shard_list shards;
    struct party *parties; /* one for each of the shards */
    size_t source_count;
    uint64_t rows_moved;
};

/* Requests wait for rows in transit, so a failing shard must be given up on before they are. */
static void hurry(struct work *work)
{
    work->deadline_us = work_now_us(work) + work->router->node->deadline_us / 3;
}

static struct table_move *edit_move(struct arena *arena, struct table *table)
{
    struct table_move *move = arena_alloc(arena, sizeof *move);
    *move = *table->move;
    table->move = move;
    return move;
}

static struct party *party_of(const struct chunk *chunk, uint32_t shard)
{
    size_t i = 0;
    while (chunk->shards.ids[i] != shard)
        i++;
    return &chunk->parties[i];
}

/* Whether any of the hashes that `shard` has in `a` is another's in `b`. */
static bool loses_hashes(const struct cleave_layout *a, const struct cleave_layout *b,
                         uint32_t shard)
{
    if (a->hashed != b->hashed || a->function != b->function)
        return true;
    for (size_t i = 0, j = 0;;) {
        if (a->slices[i].shard == shard && b->slices[j].shard != shard)
            return true;
        bool a_ends = i + 1 == a->slice_count, b_ends = j + 1 == b->slice_count;
        if (a_ends && b_ends)
            return false;
        bool step_a = b_ends || (!a_ends && a->slices[i + 1].first <= b->slices[j + 1].first);
        j += a_ends || (!b_ends && b->slices[j + 1].first <= a->slices[i + 1].first);
        i += step_a;
    }
}

/* The shards that may have keys of `range` in `a` that are another's in `b`. */
static struct shard_list losers(struct arena *arena, const struct cleave_map *a,
                                const struct cleave_map *b, struct cleave_key_range range)
{
    struct shard_list owners = {0}, list = {0};
    shard_list_cover(arena, &owners, a, range);
    for (size_t i = 0; i < owners.count; i++) {
        if (loses_hashes(a->spans[cleave_map_span(a, range.start)].layout,
                         b->spans[cleave_map_span(b, range.start)].layout, owners.ids[i]))
            shard_list_add(arena, &list, owners.ids[i]);
    }
    return list;
}

/* Finds who takes part, and ends the chunk where the fullest source reaches a limit. */
static enum status delimit(struct chunk *chunk, struct chunk_limits limits, bool *full)
{
    struct work *work = chunk->work;
    struct arena *arena = &work->scope->arena;
    const struct table *table = chunk->table;
    struct shard_list sources = losers(arena, &table->map, &table->move->target, chunk->range);
    struct shard_list takers = losers(arena, &table->move->target, &table->map, chunk->range);
    for (size_t i = 0; i < sources.count + takers.count; i++)
        shard_list_add(arena, &chunk->shards,
                       i < sources.count ? sources.ids[i] : takers.ids[i - sources.count]);
    chunk->source_count = sources.count;
    chunk->parties = ARENA_NEW(arena, struct party, chunk->shards.count);
    for (size_t i = 0; i < chunk->shards.count; i++) {
        TRY(link_find(work, chunk->shards.ids[i], &chunk->parties[i].link));
        chunk->parties[i].gives = i < sources.count;
        chunk->parties[i].resume = chunk->range.start;
    }
    for (size_t i = 0; i < takers.count; i++)
        party_of(chunk, takers.ids[i])->takes = true;

    struct call *calls;
    struct shard_call op = {.kind = SHARD_SCAN, .stamp = table_stamp(table)};
    op.scan = (struct shard_scan){chunk->range, .detail = SCAN_TOTALS, .row_limit = limits.rows,
                                  .size_limit = limits.size / GREATEST(sources.count, 1) + 1};
    TRY(calls_run_on(work, sources.ids, sources.count, &op, &calls));
    for (size_t i = 0; i < sources.count; i++) {
        const struct shard_scan *scan = &calls[i].op.scan;
        if (scan->more && bytes_less(scan->last_key, chunk->range.end)) {
            chunk->range.end = key_successor(arena, scan->last_key);
            *full = true;
        }
    }
    return ST_OK;
}

static enum status begin_transit(struct chunk *chunk, const struct cluster *cluster)
{
    struct table_move *move = edit_move(&chunk->work->scope->arena, chunk->table);
    move->transit = move->dirty = chunk->range;
    move->dirty_shards = chunk->shards.ids;
    move->dirty_count = chunk->shards.count;
    TRY(table_publish(chunk->work, chunk->table, cluster));
    hurry(chunk->work);
    return table_fence(chunk->work, chunk->table, chunk->shards.ids, chunk->shards.count);
}

/* Deals the batch's moving rows to their destinations. */
static void deal(struct chunk *chunk, struct arena *round, struct party *source,
                 const struct shard_scan *batch)
{
    struct arena *arena = &chunk->work->scope->arena;
    const struct table *table = chunk->table;
    uint32_t shard = source->link->site.id;
    for (const struct row *row = batch->rows; row && row < batch->rows + batch->count; row++) {
        uint32_t owner = cleave_map_route(&table->move->target, row->key);
        /* A shard that both gives and takes also returns rows that were just copied to it. */
        if (owner == shard || cleave_map_route(&table->map, row->key) != shard)
            continue;
        struct party *taker = party_of(chunk, owner);
        taker->puts_arena = round;
        *ARENA_PUSH(round, taker->puts, taker->put_count) =
            (struct change){table_stamp(table), CHANGE_PUT, VERSION_ANY, .row = *row};
        if (++chunk->rows_moved <= REMEMBERED_KEYS_MAX)
            *ARENA_PUSH(arena, source->deletes, source->delete_count) = (struct change){
                .action = CHANGE_DELETE, VERSION_ANY, .row.key = arena_copy(arena, row->key)};
    }
    source->gives = batch->more;
    if (batch->more)
        source->resume = key_successor(arena, batch->last_key);
}

static struct shard_call next_batch(const struct chunk *chunk, const struct party *source)
{
    size_t shards = chunk->shards.count;
    return (struct shard_call){
        .kind = SHARD_SCAN,
        .stamp = table_stamp(chunk->table),
        .scan = {{source->resume, chunk->range.end},
                 .row_limit = ROUND_ROWS_PER_SHARD * shards / GREATEST(chunk->source_count, 1),
                 .size_limit = GREATEST(BATCHES_SIZE / shards, BATCH_SIZE_MIN)}};
}

static struct shard_call token_get(const struct chunk *chunk, struct party *taker)
{
    taker->token.key = TOKEN_KEY;
    return (struct shard_call){
        .kind = SHARD_GET, .stamp = table_stamp(chunk->table), .get = {&taker->token, 1}};
}

static struct shard_call puts_commit(const struct chunk *chunk, struct party *taker)
{
    struct change *swap = ARENA_PUSH(taker->puts_arena, taker->puts, taker->put_count);
    *swap = (struct change){table_stamp(chunk->table), CHANGE_PUT, taker->token.version,
                            .row = {TOKEN_KEY, BYTES(""), work_new_version(chunk->work)}};
    taker->token.version = swap->row.version;
    return (struct shard_call){.kind = SHARD_COMMIT,
                               .commit = {taker->puts, taker->put_count, true}};
}

/* Commits the last round's batches to the destinations while it reads the sources' next. */
static enum status copy_round(struct chunk *chunk, struct work *work, bool first, bool *more)
{
    struct arena *arena = &work->scope->arena;
    struct party *parties = chunk->parties, *end = parties + chunk->shards.count;
    struct call *calls = ARENA_NEW(arena, struct call, 2 * chunk->shards.count);
    size_t count = 0;
    for (struct party *party = parties; party < end; party++) {
        if (party->gives)
            calls[count++] = (struct call){party->link, next_batch(chunk, party)};
        if (party->takes && first)
            calls[count++] = (struct call){party->link, token_get(chunk, party)};
        if (party->put_count > 0)
            calls[count++] = (struct call){party->link, puts_commit(chunk, party)};
        party->put_count = 0;
    }
    hurry(work);
    TRY(calls_run(work, calls, count));
    *more = false;
    for (size_t i = 0; i < count; i++) {
        if (calls[i].op.kind == SHARD_SCAN) {
            deal(chunk, arena, party_of(chunk, calls[i].link->site.id), &calls[i].op.scan);
            *more = true;
        }
    }
    return ST_OK;
}

static enum status copy(struct chunk *chunk)
{
    /* A round's rows last until the next has committed them. */
    struct scope scopes[2] = {0};
    bool more = true;
    for (size_t i = 0;; i++) {
        struct work round = work_within(chunk->work, &scopes[i % 2]);
        enum status status = copy_round(chunk, &round, i == 0, &more);
        arena_free(&scopes[(i + 1) % 2].arena);
        if (status != ST_OK || !more)
            return work_return(chunk->work, &round, status);
    }
}

static enum status hand_over(struct chunk *chunk)
{
    struct arena *arena = &chunk->work->scope->arena;
    struct table *table = chunk->table;
    edit_move(arena, table)->transit = (struct cleave_key_range){0};
    table->map = map_patch(arena, &table->map, chunk->range, &table->move->target);
    table->rows_moved += chunk->rows_moved;
    work_renew(chunk->work);
    return table_publish(chunk->work, table, NULL);
}

static enum status delete_from_sources(struct chunk *chunk)
{
    struct call *calls = ARENA_NEW(&chunk->work->scope->arena, struct call, chunk->shards.count);
    size_t count = 0;
    for (struct party *party = chunk->parties; party < chunk->parties + chunk->shards.count;
         party++) {
        for (size_t i = 0; i < party->delete_count; i++)
            party->deletes[i].stamp = table_stamp(chunk->table);
        if (party->delete_count > 0)
            calls[count++] = (struct call){
                party->link,
                {.kind = SHARD_COMMIT, .commit = {party->deletes, party->delete_count, true}}};
    }
    return calls_run(chunk->work, calls, count);
}

enum status chunk_move(struct work *work, struct table *table, const struct cluster *cluster,
                       struct cleave_key_range range, struct chunk_limits limits,
                       struct chunk_result *out)
{
    struct chunk chunk = {work, table, .range = range};
    *out = (struct chunk_result){0};
    TRY(delimit(&chunk, limits, &out->full));
    uint64_t start_us = work_now_us(work);
    TRY(begin_transit(&chunk, cluster));
    TRY(copy(&chunk));
    TRY(hand_over(&chunk));
    out->transit_us = work_now_us(work) - start_us;
    out->rows_moved = chunk.rows_moved;
    out->clean = chunk.rows_moved <= REMEMBERED_KEYS_MAX;
    return out->clean ? delete_from_sources(&chunk) : ST_OK;
}

enum status chunk_return(struct work *work, struct table *table)
{
    edit_move(&work->scope->arena, table)->transit = (struct cleave_key_range){0};
    return table_publish(work, table, NULL);
}

/* Deletes the strays among the shard's next rows, and moves `start` past those rows. */
static enum status sweep_batch(struct work *work, const struct table *table, struct link *link,
                               struct buffer *start, bool *more)
{
    struct call call = {link, {.kind = SHARD_SCAN, .stamp = table_stamp(table)}};
    call.op.scan = (struct shard_scan){{buffer_bytes(start), table->move->dirty.end},
                                       .detail = SCAN_KEYS,
                                       BATCH_ROWS,
                                       BATCHES_SIZE};
    work_renew(work);
    TRY(calls_run(work, &call, 1));
    const struct shard_scan *batch = &call.op.scan;
    struct change *strays = NULL;
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (cleave_map_route(&table->map, batch->rows[i].key) != link->site.id)
            *ARENA_PUSH(&work->scope->arena, strays, count) = (struct change){
                table_stamp(table), CHANGE_DELETE, VERSION_ANY, .row.key = batch->rows[i].key};
    }
    if ((*more = batch->more))
        buffer_set(start, key_successor(&work->scope->arena, batch->last_key));
    struct call commit = {link, {.kind = SHARD_COMMIT, .commit = {strays, count, true}}};
    return calls_run(work, &commit, count > 0);
}

enum status chunk_clean(struct work *work, struct table *table)
{
    TRY(chunk_return(work, table));
    const struct table_move *move = table->move;
    /* Loaded after the table, so a dirty shard that it lacks has left, and is not yet to join. */
    struct cluster cluster;
    struct shard_list dirty = {0};
    TRY(cluster_load(work, &cluster));
    for (size_t i = 0; i < move->dirty_count; i++) {
        if (cluster_site(&cluster, move->dirty_shards[i]))
            shard_list_add(&work->scope->arena, &dirty, move->dirty_shards[i]);
    }
    TRY(table_fence(work, table, dirty.ids, dirty.count));
    struct buffer start = {.arena = &work->scope->arena};
    for (size_t i = 0; i < dirty.count; i++) {
        struct link *link;
        TRY(link_find(work, dirty.ids[i], &link));
        buffer_set(&start, move->dirty.start);
        for (bool more = true; more;) {
            struct scope scope = {0};
            struct work batch = work_within(work, &scope);
            TRY(work_return(work, &batch, sweep_batch(&batch, table, link, &start, &more)));
        }
    }
    return ST_OK;
}
