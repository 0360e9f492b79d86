/* How rows are stored and found: long keys, limits, plans and drops. */
#include "postgres_fixture.h"

#include <stdlib.h>

#include "base/random.h"
#include "shard/postgres/row_id.h"

enum {
    CHUNK = ROW_ID_CHUNK_SIZE,
    KEY_COUNT = 120,
    SCAN_COUNT = 300
};

static struct random generator = {1};

static char *random_bytes(size_t size)
{
    char *data = arena_alloc(&fixture.scope.arena, size + 1);
    for (size_t i = 0; i < size; i++)
        data[i] = (char)random_next(&generator);
    return data;
}

/* Keys that share long prefixes with `stem`, and that end or part at and around chunks' edges. */
static bytes_t random_key(const char *stem)
{
    size_t size = random_below(&generator, 7) * CHUNK + random_below(&generator, 5);
    size = size > 2 ? size - 2 : 1 + random_below(&generator, 3);
    if (random_below(&generator, 10) == 0)
        size = SHARD_KEY_SIZE_MAX;
    char *key = memcpy(random_bytes(size), stem, size);
    static const char edge_bytes[] = {0, 1, (char)0x80, (char)0xff};
    if (random_below(&generator, 4) > 0)
        key[size - 1 - random_below(&generator, size < 3 ? 1 : 3)] =
            edge_bytes[random_below(&generator, sizeof edge_bytes)];
    return (bytes_t){key, size};
}

static void assert_scan_matches(struct shard *shard, struct shard_scan scan, const struct row *rows,
                                size_t row_count)
{
    struct shard_call *call = start_scan(shard, scan);
    assert_int_equal(finish(call), ST_OK);
    size_t count = 0, size = 0;
    bytes_t last_key = {0};
    for (size_t i = 0; i < row_count && count < scan.row_limit && size < scan.size_limit; i++) {
        const struct row *row = &rows[scan.reverse ? row_count - 1 - i : i];
        if (bytes_compare(row->key, scan.range.start) < 0 ||
            bytes_compare(row->key, scan.range.end) >= 0)
            continue;
        assert_true(count < call->scan.count);
        if (scan.detail != SCAN_TOTALS) {
            assert_bytes_equal(call->scan.rows[count].key, row->key);
            assert_int_equal(call->scan.rows[count].version, row->version);
        }
        if (scan.detail == SCAN_ROWS)
            assert_bytes_equal(call->scan.rows[count].value, row->value);
        count++;
        size += row->key.size + (scan.detail == SCAN_KEYS ? 0 : row->value.size);
        last_key = row->key;
    }
    assert_int_equal(call->scan.count, count);
    assert_int_equal(call->scan.size, size);
    assert_int_equal(call->scan.more, count == scan.row_limit || size >= scan.size_limit);
    if (count > 0)
        assert_bytes_equal(call->scan.last_key, last_key);
}

static void commit_rows(struct shard *shard, enum change_action action, const struct row *rows,
                        size_t count)
{
    struct change *changes = ARENA_NEW(&fixture.scope.arena, struct change, count);
    for (size_t i = 0; i < count; i++)
        changes[i] = (struct change){FIRST_STAMP, action, VERSION_ANY, .row = rows[i]};
    assert_int_equal(finish(start_commit(shard, changes, count)), ST_OK);
}

static void long_random_keys_keep_their_order(UNUSED_STATE)
{
    struct shard *shard = new_router();
    const char *stem = random_bytes(SHARD_KEY_SIZE_MAX);
    struct row rows[KEY_COUNT];
    for (size_t count = 0; count < KEY_COUNT;) {
        rows[count] = (struct row){random_key(stem), {random_bytes(count), count}, count + 2};
        if (!bsearch(&rows[count], rows, count, sizeof *rows, bytes_order))
            qsort(rows, ++count, sizeof *rows, bytes_order);
    }
    commit_rows(shard, CHANGE_PUT, rows, KEY_COUNT);
    for (size_t i = 0; i < KEY_COUNT; i++) {
        struct shard_call *get = start_get(shard, FIRST_STAMP, rows[i].key);
        assert_int_equal(finish(get), ST_OK);
        assert_bytes_equal(get->get.rows[0].value, rows[i].value);
    }
    for (size_t i = 0; i < SCAN_COUNT; i++) {
        struct shard_scan scan = {
            .range = {i % 5 ? random_key(stem) : BYTES(""),
                      i % 7 ? random_key(stem) : BYTES("\xff\xff\xff\xff")},
            .reverse = i % 2,
            .detail = (enum scan_detail)(i % 3),
            .row_limit = 1 + random_below(&generator, KEY_COUNT / 2),
            .size_limit = 1 + random_below(&generator, 400000),
        };
        assert_scan_matches(shard, scan, rows, KEY_COUNT);
    }
    commit_rows(shard, CHANGE_DELETE, rows, KEY_COUNT);
    assert_string_equal(sql(fixture.admin, "SELECT count(*) FROM cleave.rows"), "0");
}

static struct row *numbered_rows(size_t count, size_t value_size)
{
    struct row *rows = ARENA_NEW(&fixture.scope.arena, struct row, count);
    bytes_t value = {random_bytes(value_size), value_size};
    for (size_t i = 0; i < count; i++)
        rows[i] = (struct row){bytes_of(text_of("%06zu", i)), value, i + 1};
    return rows;
}

static void limits_hold_however_wrong_the_guess_at_row_sizes(UNUSED_STATE)
{
    struct shard *shard = new_router();
    struct row *rows = numbered_rows(600, 3);
    for (size_t i = 300; i < 306; i++)
        rows[i].value = (bytes_t){random_bytes(400000), 400000};
    commit_rows(shard, CHANGE_PUT, rows, 600);
    for (size_t i = 0; i < 60; i++) {
        struct shard_scan scan = scan_of_all();
        scan.range.start = rows[i % 2 ? 300 : random_below(&generator, 300)].key;
        scan.reverse = i % 7 == 0;
        scan.detail = (enum scan_detail)(i % 5 % 3);
        scan.size_limit = (size_t)1 << random_below(&generator, 22);
        assert_scan_matches(shard, scan, rows, 600);
    }
}

/* Rows and index entries, by connections that have closed. */
static long entries_read(void)
{
    close_handles();
    await_sql(text_of("SELECT count(*) = 1 FROM pg_stat_activity WHERE datname = '%s'",
                      fixture.database));
    return strtol(sql(fixture.admin,
                      "SELECT sum(pg_stat_get_tuples_returned(oid)) FROM pg_class WHERE relname IN "
                      "('rows', 'rows_pkey', 'fences', 'fences_pkey')"),
                  NULL, 10);
}

static void use_every_statement(struct shard *shard, uint64_t dropped_table)
{
    assert_int_equal(finish(start_put(shard, "a", 1)), ST_OK);
    assert_int_equal(finish(start_put(shard, "a", 2)), ST_OK);
    assert_int_equal(version_of(shard, "a"), 2);
    for (int i = 0; i < 4; i++) {
        struct shard_scan scan = scan_of_all();
        scan.reverse = i % 2;
        scan.row_limit = 1;
        if (i >= 2)
            scan.range.end = (bytes_t){memset(random_bytes(2 * CHUNK), 'z', 2 * CHUNK), 2 * CHUNK};
        assert_int_equal(finish(start_scan(shard, scan)), ST_OK);
    }
    struct change bulk[] = {put("a", VERSION_ANY, 0),
                            put(text_of("b%d", (int)dropped_table), VERSION_ANY, 3)};
    bulk[0].action = CHANGE_DELETE;
    struct shard_call commit = {.kind = SHARD_COMMIT, .commit = {bulk, COUNT_OF(bulk), true}};
    assert_int_equal(finish(start(shard, commit)), ST_OK);
    struct shard_call drop = {.kind = SHARD_DROP, .stamp.table = dropped_table};
    assert_int_equal(finish(start(shard, drop)), ST_OK);
}

static void plans_made_for_empty_tables_suit_full_ones(UNUSED_STATE)
{
    struct shard *shard = new_router();
    assert_int_equal(finish(start_put(shard, "a", 1)), ST_OK);
    sql(fixture.admin, "VACUUM ANALYZE cleave.rows, cleave.fences");
    for (uint64_t i = 0; i < 8; i++)
        use_every_statement(shard, 100 + i);
    sql(fixture.admin,
        "INSERT INTO cleave.rows SELECT 1, int8send(7) || int8send(i), '' "
        "FROM generate_series(1, 20000) i;"
        "INSERT INTO cleave.fences SELECT i, 1, '' FROM generate_series(1000, 6000) i");
    use_every_statement(shard, 200);
    assert_in_range(entries_read(), 1, 1000);
}

static void a_drop_takes_bounded_steps_and_spares_other_tables(UNUSED_STATE)
{
    struct shard *shard = new_router();
    struct row *rows = numbered_rows(40000, 0);
    rows[0].key = (bytes_t){random_bytes(SHARD_KEY_SIZE_MAX), SHARD_KEY_SIZE_MAX};
    commit_rows(shard, CHANGE_PUT, rows, 40000);
    for (uint64_t table = TABLE - 1; table <= TABLE + 1; table += 2) {
        struct change change = put("neighbour", VERSION_ANY, 1);
        change.stamp.table = table;
        assert_int_equal(finish(start_fence(shard, change.stamp)), ST_OK);
        assert_int_equal(finish(start_commit(shard, &change, 1)), ST_OK);
    }
    int steps = 0;
    for (bool rows_remain = true; rows_remain; steps++) {
        struct shard_call *drop =
            start(shard, (struct shard_call){.kind = SHARD_DROP, .stamp = FIRST_STAMP});
        assert_int_equal(finish(drop), ST_OK);
        rows_remain = drop->rows_remain;
    }
    assert_in_range(steps, 2, 10);
    assert_string_equal(sql(fixture.admin, "SELECT count(*) FROM cleave.rows"), "2");
}

static void a_key_twice_in_one_batch_is_written_in_turn(UNUSED_STATE)
{
    struct shard *shard = new_router();
    assert_int_equal(finish(start_put(shard, "present", 1)), ST_OK);
    struct change changes[] = {
        put("absent", VERSION_ABSENT, 2),
        put("absent", VERSION_ABSENT, 3),
        put("present", 1, 4),
        put("present", 1, 5),
        check("present", 1),
        put("other", VERSION_ANY, 6),
    };
    const enum status expected[] = {ST_OK, ST_CONFLICT, ST_OK, ST_CONFLICT, ST_CONFLICT, ST_OK};
    struct shard_call *calls[COUNT_OF(changes)];
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        calls[i] = start_commit(shard, &changes[i], 1);
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        assert_int_equal(finish(calls[i]), expected[i]);
    assert_int_equal(version_of(shard, "absent"), 2);
    assert_int_equal(version_of(shard, "present"), 4);
}

static void commits_share_a_transaction_and_a_refusal_fails_no_other(UNUSED_STATE)
{
    struct shard *shard = new_router();
    struct change failing[] = {put("b", VERSION_ANY, 1), check("missing", 1)};
    struct change unfenced = put("c", VERSION_ANY, 1);
    unfenced.stamp.table++;
    struct shard_call *first = start_put(shard, "a", 1);
    struct shard_call *conflicting = start_commit(shard, failing, COUNT_OF(failing));
    struct shard_call *stale = start_commit(shard, &unfenced, 1);
    struct shard_call *last = start_put(shard, "d", 1);
    assert_int_equal(finish(first), ST_OK);
    assert_int_equal(finish(conflicting), ST_CONFLICT);
    assert_int_equal(finish(stale), ST_STALE_MAP);
    assert_int_equal(finish(last), ST_OK);
    assert_string_equal(sql(fixture.admin, "SELECT count(*) || ' rows, from ' ||"
                                           " count(DISTINCT xmin::text) FROM cleave.rows"),
                        "2 rows, from 1");
}

static void a_bulk_commit_takes_long_keys_and_obeys_its_check_and_fence(UNUSED_STATE)
{
    struct shard *shard = new_router();
    struct change changes[] = {put("token", VERSION_ABSENT, 1), put("", VERSION_ANY, 2)};
    changes[1].row.key = (bytes_t){random_bytes(2 * CHUNK + 1), 2 * CHUNK + 1};
    struct shard_call commit = {.kind = SHARD_COMMIT, .commit = {changes, COUNT_OF(changes), true}};
    assert_int_equal(finish(start(shard, commit)), ST_OK);
    assert_int_equal(finish(start(shard, commit)), ST_CONFLICT);
    changes[1].action = CHANGE_DELETE;
    assert_int_equal(finish(start(shard, commit)), ST_CONFLICT);
    changes[0].expected = 1;
    assert_int_equal(finish(start_fence(shard, (struct stamp){TABLE, 2})), ST_OK);
    assert_int_equal(finish(start(shard, commit)), ST_STALE_MAP);
    /* The token, the row and its two signposts. */
    assert_string_equal(sql(fixture.admin, "SELECT count(*) FROM cleave.rows"), "4");
    changes[0].stamp.map_version = changes[1].stamp.map_version = 2;
    assert_int_equal(finish(start(shard, commit)), ST_OK);
    assert_string_equal(sql(fixture.admin, "SELECT count(*) FROM cleave.rows"), "1");
}

static void an_enormous_commit_is_refused(UNUSED_STATE)
{
    struct change changes[] = {put("a", VERSION_ANY, 1)};
    changes[0].row.value.size = (size_t)1 << 30;
    assert_ends(start_commit(new_router(), changes, 1), ST_INVALID, "past the limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(long_random_keys_keep_their_order),
        FIXTURE_TEST(limits_hold_however_wrong_the_guess_at_row_sizes),
        FIXTURE_TEST(plans_made_for_empty_tables_suit_full_ones),
        FIXTURE_TEST(a_drop_takes_bounded_steps_and_spares_other_tables),
        FIXTURE_TEST(a_key_twice_in_one_batch_is_written_in_turn),
        FIXTURE_TEST(commits_share_a_transaction_and_a_refusal_fails_no_other),
        FIXTURE_TEST(a_bulk_commit_takes_long_keys_and_obeys_its_check_and_fence),
        FIXTURE_TEST(an_enormous_commit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
