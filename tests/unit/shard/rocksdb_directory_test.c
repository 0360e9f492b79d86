/* Which directories open, and what is said of the others. */
#include "unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store_fixture.h"

enum {
    BUDGET = 256 << 20,
    ROWS_IN_FILES = 200,
    ROWS = 400,
    NOBODY = 65534,
};

/* An open store with some rows in a table file and the rest in the log, and a copy to spoil. */
static struct fixture original, copy;

static void fill(struct fixture *fixture, size_t first, size_t end)
{
    struct probe probe = fixture_probe(fixture, 1);
    fixture_fill(&probe, first, end);
    probe_close(&probe);
}

static void assert_opens_with(size_t count)
{
    fixture_open(&copy);
    struct probe probe = fixture_probe(&copy, 1);
    fixture_check(&probe, count);
    assert_int_equal(probe_scan(&probe, STAMP, scan_of(ALL_KEYS, SCAN_TOTALS)).count, count);
    probe_close(&probe);
    fixture_close(&copy);
}

static void assert_path_refused(const char *path, bool may_create, const char *reason)
{
    struct scope scope = {0};
    struct store *store = NULL;
    assert_int_not_equal(store_open_directory(&scope, path, copy.budget, may_create, &store),
                         ST_OK);
    if (!strstr(scope.error, reason))
        assert_string_equal(scope.error, reason);
    assert_non_null(strstr(scope.error, path));
    assert_null(strchr(scope.error, '\n'));
    arena_free(&scope.arena);
}

/* Twice, because the first attempt must not have repaired or discarded anything. */
static void assert_refused(const char *reason)
{
    size_t size = fixture_size(&copy, "[0-9M]*");
    assert_path_refused(copy.path, true, reason);
    assert_path_refused(copy.path, true, reason);
    assert_int_equal(fixture_size(&copy, "[0-9M]*"), size);
}

static void copy_afresh(void)
{
    fixture_destroy(&copy);
    fixture_prepare(&copy, BUDGET);
    fixture_copy(&original, &copy);
}

static const char *path_in_copy(const char *name)
{
    static char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", copy.path, name);
    return path;
}

static void overwrite(const char *path, size_t offset, bytes_t bytes)
{
    int file = open(path, O_WRONLY | O_CREAT, 0644);
    assert_int_equal(pwrite(file, bytes.data, bytes.size, (off_t)offset), bytes.size);
    close(file);
}

static size_t size_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return (size_t)status.st_size;
}

static void a_store_is_new_until_sealed(UNUSED_STATE)
{
    struct scope scope = {0};
    assert_int_equal(rmdir(copy.path), 0);
    assert_path_refused(copy.path, false, "No such file");
    fixture_open(&copy);
    fill(&copy, 0, 10);
    fixture_close(&copy);
    assert_path_refused(copy.path, false, "holds no data");

    fixture_open(&copy);
    assert_true(store_is_new(copy.store));
    fill(&copy, 0, 5);
    assert_int_equal(store_seal(&scope, copy.store), ST_OK);
    assert_false(store_is_new(copy.store));
    fixture_restart(&copy);
    assert_false(store_is_new(copy.store));
    fixture_close(&copy);
    assert_opens_with(5);
}

static void paths_that_are_not_ours_are_refused(UNUSED_STATE)
{
    assert_path_refused(original.path, true, "is locked");
    assert_path_refused(path_in_copy("no/parent"), true, "cannot create");
    overwrite(path_in_copy("notes.txt"), 0, BYTES("mine"));
    assert_path_refused(path_in_copy("notes.txt"), true, "Not a directory");
    assert_refused("is not a Cleave data directory");
    assert_int_equal(fixture_size(&copy, "*"), 4);

    copy_afresh();
    assert_int_equal(unlink(path_in_copy("CLEAVE")), 0);
    assert_refused("is not a Cleave data directory");
}

static void an_unwritable_directory_is_refused(UNUSED_STATE)
{
    copy_afresh();
    assert_int_equal(chmod(copy.path, 0555), 0);
    bool was_root = geteuid() == 0 && seteuid(NOBODY) == 0;
    assert_path_refused(copy.path, true, "Permission denied");
    assert_true(!was_root || seteuid(0) == 0);
    assert_int_equal(chmod(copy.path, 0700), 0);
}

static void other_formats_are_refused(UNUSED_STATE)
{
    copy_afresh();
    overwrite(path_in_copy("CLEAVE"), 0, BYTES("cleave data format 12\nand more\n"));
    assert_refused("from a newer Cleave: it has format 12");
    overwrite(path_in_copy("CLEAVE"), 0, BYTES("\0"));
    assert_refused("is damaged");
}

static void lost_and_spoilt_files_are_refused(UNUSED_STATE)
{
    const char *patterns[] = {"*.sst", "MANIFEST-*", "CURRENT", "*.log"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        copy_afresh();
        assert_int_equal(unlink(fixture_find(&copy, patterns[i])), 0);
        assert_refused("is damaged");
        for (size_t quarter = 0; quarter < 4; quarter++) {
            copy_afresh();
            const char *path = fixture_find(&copy, patterns[i]);
            assert_int_equal(truncate(path, (off_t)(size_of(path) * quarter / 4)), 0);
            assert_refused("is damaged");

            copy_afresh();
            path = fixture_find(&copy, patterns[i]);
            overwrite(path, size_of(path) * quarter / 4, BYTES("\xde\xad\xbe\xef"));
            assert_refused("is damaged");
        }
    }
}

static void a_manifest_cut_anywhere_never_loses_rows(UNUSED_STATE)
{
    size_t size = size_of(fixture_find(&original, "MANIFEST-*"));
    for (size_t cut = 1; cut < size; cut += 7) {
        copy_afresh();
        assert_int_equal(truncate(fixture_find(&copy, "MANIFEST-*"), (off_t)(size - cut)), 0);
        struct scope scope = {0};
        if (store_open_directory(&scope, copy.path, copy.budget, false, &copy.store) == ST_OK) {
            fixture_close(&copy);
            assert_opens_with(ROWS);
        }
        arena_free(&scope.arena);
    }
}

static void a_write_torn_by_a_crash_is_dropped(UNUSED_STATE)
{
    /* Part of a header, a record that is too short, one with a wrong checksum, and a hole. */
    const bytes_t tails[] = {BYTES("\1\2\3"), BYTES("\1\2\3\4\xff\0\1short"),
                             BYTES("\1\2\3\4\5\0\1whole"), BYTES("\0\0\0\0\0\0\0\0\0\0\0\0\0\0")};
    for (size_t i = 0; i < COUNT_OF(tails); i++) {
        copy_afresh();
        const char *log = fixture_find(&copy, "*.log");
        overwrite(log, size_of(log), tails[i]);
        fixture_open(&copy);
        fill(&copy, ROWS, ROWS + 1);

        struct fixture crashed = copy;
        fixture_prepare(&copy, BUDGET);
        fixture_copy(&crashed, &copy);
        fixture_destroy(&crashed);
        assert_opens_with(ROWS + 1);
    }
}

static void without_the_mark_what_is_left_opens(UNUSED_STATE)
{
    copy_afresh();
    assert_int_equal(unlink(fixture_find(&copy, "*.log")), 0);
    assert_int_equal(unlink(path_in_copy("CLEAVE.mark")), 0);
    assert_opens_with(ROWS_IN_FILES);
}

static void a_bad_block_of_a_large_store_fails_its_reads(UNUSED_STATE)
{
    fixture_destroy(&copy);
    fixture_create(&copy, BUDGET);
    fill(&copy, 0, 6000);
    fixture_close(&copy);
    const char *path = fixture_find(&copy, "*.sst");
    overwrite(path, size_of(path) / 2, BYTES("\xde\xad\xbe\xef"));

    fixture_open(&copy);
    struct probe probe = fixture_probe(&copy, 1);
    fixture_check(&probe, 1000);
    struct shard_call *call = call_scan(&probe, STAMP, scan_of(ALL_KEYS, SCAN_KEYS));
    assert_int_equal(probe_run(&probe, call), ST_DAMAGED);
    size_t damaged = 0;
    for (size_t number = 2900; number < 3200; number++) {
        bytes_t key = probe_key(&probe, number);
        call = call_get(&probe, STAMP, &key, 1);
        if (probe_run(&probe, call) == ST_DAMAGED)
            damaged++;
        else
            assert_int_equal(call->get.rows->version, number + 1);
    }
    assert_in_range(damaged, 1, 50);
    probe_close(&probe);
}

static int make_original(UNUSED_STATE)
{
    fixture_create(&original, BUDGET);
    fill(&original, 0, ROWS_IN_FILES);
    fixture_restart(&original);
    fill(&original, ROWS_IN_FILES, ROWS);
    return 0;
}

static int destroy_original(UNUSED_STATE)
{
    fixture_destroy(&original);
    return 0;
}

static int prepare_copy(UNUSED_STATE)
{
    fixture_prepare(&copy, BUDGET);
    return 0;
}

static int destroy_copy(UNUSED_STATE)
{
    fixture_destroy(&copy);
    return 0;
}

#define DIRECTORY_TEST(name) cmocka_unit_test_setup_teardown(name, prepare_copy, destroy_copy)

int main(void)
{
    const struct CMUnitTest tests[] = {
        DIRECTORY_TEST(a_store_is_new_until_sealed),
        DIRECTORY_TEST(paths_that_are_not_ours_are_refused),
        DIRECTORY_TEST(an_unwritable_directory_is_refused),
        DIRECTORY_TEST(other_formats_are_refused),
        DIRECTORY_TEST(lost_and_spoilt_files_are_refused),
        DIRECTORY_TEST(a_manifest_cut_anywhere_never_loses_rows),
        DIRECTORY_TEST(a_write_torn_by_a_crash_is_dropped),
        DIRECTORY_TEST(without_the_mark_what_is_left_opens),
        DIRECTORY_TEST(a_bad_block_of_a_large_store_fails_its_reads),
    };
    return cmocka_run_group_tests(tests, make_original, destroy_original);
}
