#include "shard/postgres/writes.h"

#include <stdlib.h>
#include <xxhash.h>

#include "shard/postgres/row_id.h"
#include "shard/postgres/stamps.h"
#include "shard/postgres/wire.h"

enum {
    /* The server's table of locks is small, so a commit with more keys locks whole tables. */
    KEY_LOCKS_MAX = 256,
    LOCK_SLOTS = 2 * KEY_LOCKS_MAX,
    BATCH_SIZE_FULL = 4 << 20,
    COMMIT_SIZE_MAX = 256 << 20,
    CHANGE_OVERHEAD = 64,
    COMMIT_PARAMETERS = 9,
};

/* New versions that no row has. */
#define ONLY_CHECK VERSION_ANY
#define DELETE VERSION_ABSENT

#define SIGNPOST_VERSION UINT64_C(1)

struct key_lock {
    uint64_t number; /* 0 in a free slot */
    bool is_written;
};

struct commits {
    struct key_lock locks[LOCK_SLOTS];
    size_t lock_count;
    bool whole_tables;
    bool is_full;
    struct stamps stamps;
    struct wire_array numbers, ids, expected, versions, contents;
    struct wire_array new_versions, new_ids, new_contents, doomed_ids; /* only for a bulk commit */
};

enum status writes_check_size(struct scope *scope, const struct shard_commit *commit)
{
    size_t size = 0;
    for (size_t i = 0; i < commit->count; i++) {
        const struct change *change = &commit->changes[i];
        size += CHANGE_OVERHEAD + change->row.key.size +
                (change->action == CHANGE_PUT ? change->row.value.size : 0);
    }
    if (size > COMMIT_SIZE_MAX)
        return fail(scope, ST_INVALID, "a commit of %zu bytes is past the limit of %d", size,
                    COMMIT_SIZE_MAX);
    return ST_OK;
}

static bool needs_lock(const struct shard_commit *commit, const struct change *change)
{
    return !commit->bulk || change->expected != VERSION_ANY;
}

/* An advisory lock, because an absent row has none of its own. Every router must compute the same
 * number; the top bit sets it apart from the tables' locks. */
static uint64_t lock_number(const struct change *change)
{
    bytes_t key = change->row.key;
    return XXH3_64bits_withSeed(key.data, key.size, change->stamp.table) | UINT64_C(1) << 63;
}

/* The lock's slot, or the free one where it would go. */
static struct key_lock *find_lock(struct commits *commits, uint64_t number)
{
    size_t slot = number % LOCK_SLOTS;
    while (commits->locks[slot].number && commits->locks[slot].number != number)
        slot = (slot + 1) % LOCK_SLOTS;
    return &commits->locks[slot];
}

/* All of a batch's checks come before any of its writes, so a key that one commit writes can be in
 * no other. */
static bool clashes(struct commits *commits, const struct shard_commit *commit)
{
    for (size_t i = 0; i < commit->count; i++) {
        const struct key_lock *lock = find_lock(commits, lock_number(&commit->changes[i]));
        if (lock->number && (lock->is_written || commit->changes[i].action != CHANGE_CHECK))
            return true;
    }
    return false;
}

static void add_lock(struct commits *commits, const struct change *change)
{
    if (commits->lock_count == KEY_LOCKS_MAX) {
        commits->whole_tables = true;
        return;
    }
    uint64_t number = lock_number(change);
    struct key_lock *lock = find_lock(commits, number);
    commits->lock_count += !lock->number;
    *lock = (struct key_lock){number, lock->is_written || change->action != CHANGE_CHECK};
}

static void add_unlocked(struct commits *commits, struct row row)
{
    if (row.version == DELETE) {
        wire_add_bytea(&commits->doomed_ids, row.key);
    } else if (row.version != ONLY_CHECK) {
        wire_add_int8(&commits->new_versions, row.version);
        wire_add_bytea(&commits->new_ids, row.key);
        wire_add_bytea(&commits->new_contents, row.value);
    }
}

static void add_element(struct commits *commits, size_t number, bool is_locked, uint64_t expected,
                        struct row row)
{
    if (!is_locked) {
        add_unlocked(commits, row);
        return;
    }
    wire_add_int8(&commits->numbers, number);
    wire_add_bytea(&commits->ids, row.key);
    wire_add_int8(&commits->expected, expected);
    wire_add_int8(&commits->versions, row.version);
    wire_add_bytea(&commits->contents, row.value);
}

static void add_change(struct commits *commits, struct arena *arena, size_t number, bool is_locked,
                       const struct change *change)
{
    uint64_t table = change->stamp.table;
    bool puts = change->action == CHANGE_PUT, deletes = change->action == CHANGE_DELETE;
    struct row row = puts ? change->row : (struct row){.version = deletes ? DELETE : ONLY_CHECK};
    row.key = row_id(arena, table, change->row.key);
    stamps_add(&commits->stamps, arena, change->stamp);
    add_element(commits, number, is_locked, change->expected, row);

    bool may_insert =
        puts && (change->expected == VERSION_ANY || change->expected == VERSION_ABSENT);
    size_t signpost_count = may_insert || deletes ? row_id_signpost_count(change->row.key) : 0;
    for (size_t i = 0; i < signpost_count; i++) {
        struct row signpost = {.key = row_id_signpost(arena, table, change->row.key, i),
                               .version = deletes ? DELETE : SIGNPOST_VERSION};
        add_element(commits, number, is_locked, VERSION_ANY, signpost);
    }
}

static enum boarding board(struct lane *lane, struct shard_call *call)
{
    struct commits *commits = lane->batch.state;
    const struct shard_commit *commit = &call->commit;
    bool goes_alone = call->kind != SHARD_COMMIT || commit->bulk;
    if (lane->batch.count > 0) {
        if (commits->is_full || goes_alone || commits->lock_count + commit->count > KEY_LOCKS_MAX)
            return BOARD_NO_MORE;
        if (clashes(commits, commit))
            return BOARD_LATER;
    }
    for (size_t i = 0; call->kind == SHARD_COMMIT && i < commit->count; i++) {
        bool is_locked = needs_lock(commit, &commit->changes[i]);
        if (is_locked)
            add_lock(commits, &commit->changes[i]);
        add_change(commits, &lane->batch.arena, lane->batch.count, is_locked, &commit->changes[i]);
    }
    commits->is_full =
        goes_alone || commits->whole_tables || commits->contents.buffer.size >= BATCH_SIZE_FULL;
    return BOARD;
}

static int order_numbers(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static bytes_t sorted_locks(const struct commits *commits, struct arena *arena)
{
    uint64_t numbers[KEY_LOCKS_MAX];
    size_t count = 0;
    for (size_t slot = 0; count < commits->lock_count; slot++) {
        if (commits->locks[slot].number)
            numbers[count++] = commits->locks[slot].number;
    }
    qsort(numbers, count, sizeof *numbers, order_numbers);
    struct wire_array locks = wire_int8_array(arena);
    for (size_t i = 0; i < count; i++)
        wire_add_int8(&locks, numbers[i]);
    return wire_array(&locks);
}

static void send_commits(struct lane *lane, struct commits *commits)
{
    bytes_t parameters[COMMIT_PARAMETERS + 4] = {
        [2] = wire_bool(commits->whole_tables), sorted_locks(commits, &lane->batch.arena),
        wire_array(&commits->numbers),          wire_array(&commits->ids),
        wire_array(&commits->expected),         wire_array(&commits->versions),
        wire_array(&commits->contents),
    };
    stamps_to_wire(&commits->stamps, &lane->batch.arena, parameters);
    if (!lane->batch.calls[0]->commit.bulk) {
        link_send(lane->link, STATEMENT_COMMIT, parameters, COMMIT_PARAMETERS);
        return;
    }
    parameters[COMMIT_PARAMETERS] = wire_array(&commits->new_versions);
    parameters[COMMIT_PARAMETERS + 1] = wire_array(&commits->new_ids);
    parameters[COMMIT_PARAMETERS + 2] = wire_array(&commits->new_contents);
    parameters[COMMIT_PARAMETERS + 3] = wire_array(&commits->doomed_ids);
    link_send(lane->link, STATEMENT_BULK, parameters, COUNT_OF(parameters));
}

static void send_writes(struct lane *lane)
{
    struct arena *arena = &lane->batch.arena;
    struct commits *commits = lane->batch.state = ARENA_NEW(arena, struct commits, 1);
    commits->numbers = wire_int8_array(arena);
    commits->ids = wire_bytea_array(arena);
    commits->expected = wire_int8_array(arena);
    commits->versions = wire_int8_array(arena);
    commits->contents = wire_bytea_array(arena);
    if (lane == &lane->database->lanes[LANE_BULK]) {
        commits->new_versions = wire_int8_array(arena);
        commits->new_ids = wire_bytea_array(arena);
        commits->new_contents = wire_bytea_array(arena);
        commits->doomed_ids = wire_bytea_array(arena);
    }
    lane_take(lane, board);

    const struct shard_call *first = lane->batch.calls[0];
    if (first->kind == SHARD_COMMIT) {
        send_commits(lane, commits);
    } else if (first->kind == SHARD_FENCE) {
        bytes_t parameters[] = {wire_int8(arena, first->stamp.table),
                                wire_int8(arena, first->stamp.map_version), first->fence_payload};
        link_send(lane->link, STATEMENT_FENCE, parameters, COUNT_OF(parameters));
    } else {
        bytes_t parameters[] = {wire_int8(arena, first->stamp.table),
                                wire_int8(arena, FENCE_DROPPED)};
        link_send(lane->link, STATEMENT_DROP, parameters, COUNT_OF(parameters));
    }
}

static bool is_refused(const struct shard_call *call, struct stamp fence)
{
    for (size_t i = 0; call->kind == SHARD_COMMIT && i < call->commit.count; i++) {
        if (fence_refuses(fence, call->commit.changes[i].stamp))
            return true;
    }
    return call->kind != SHARD_COMMIT;
}

/* One fence turned the whole batch back. Those that it did not mean go again. */
static void receive_fence(struct lane *lane, bytes_t details)
{
    struct fence fence = {
        .stamp = {wire_read_int8(details.data), wire_read_int8(details.data + WIRE_INT8_SIZE)},
        .payload = bytes_skip(details, 2 * WIRE_INT8_SIZE),
    };
    for (size_t i = 0; i < lane->batch.count; i++) {
        if (!lane->batch.calls[i])
            continue;
        if (is_refused(lane->batch.calls[i], fence.stamp))
            lane_refuse(lane, i, fence);
        else
            lane_put_back(lane, i);
    }
}

static void receive_done(struct lane *lane, bytes_t conflicts, bool rows_remain)
{
    for (; conflicts.size > 0; conflicts = bytes_skip(conflicts, WIRE_INT8_SIZE)) {
        uint64_t index = wire_read_int8(conflicts.data);
        if (lane->batch.calls[index])
            lane_end(lane, index, ST_CONFLICT);
    }
    for (size_t i = 0; i < lane->batch.count; i++) {
        struct shard_call *call = lane->batch.calls[i];
        if (call && call->kind == SHARD_DROP)
            call->rows_remain = rows_remain;
        if (call)
            lane_end(lane, i, ST_OK);
    }
}

static void receive_writes(struct lane *lane, PGresult *result)
{
    bytes_t outcome = wire_field(result, 0, 0);
    if (outcome.data[0] == OUTCOME_FENCED)
        receive_fence(lane, bytes_skip(outcome, 1));
    else
        receive_done(lane, bytes_skip(outcome, 1), outcome.data[0] == OUTCOME_ROWS_REMAIN);
    PQclear(result);
}

const struct traffic write_traffic = {true, send_writes, receive_writes};
