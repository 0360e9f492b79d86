#include "unit.h"

#include "store_fixture.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum {
    ROWS_PER_CALL = 100
};

void fixture_prepare(struct fixture *fixture, size_t budget_size)
{
    *fixture = (struct fixture){.budget = store_budget_new(budget_size)};
    const char *parent = getenv("TMPDIR");
    snprintf(fixture->path, sizeof fixture->path, "%s/cleave-store-XXXXXX",
             parent ? parent : "/tmp");
    assert_non_null(mkdtemp(fixture->path));
}

void fixture_create(struct fixture *fixture, size_t budget_size)
{
    struct scope scope = {0};
    fixture_prepare(fixture, budget_size);
    fixture_open(fixture);
    assert_int_equal(store_seal(&scope, fixture->store), ST_OK);
}

void fixture_open(struct fixture *fixture)
{
    struct scope scope = {0};
    store_open_directory(&scope, fixture->path, fixture->budget, true, &fixture->store);
    assert_string_equal(scope.error ? scope.error : "", "");
    arena_free(&scope.arena);
}

void fixture_close(struct fixture *fixture)
{
    if (fixture->store)
        store_close(fixture->store);
    fixture->store = NULL;
}

void fixture_restart(struct fixture *fixture)
{
    fixture_close(fixture);
    fixture_open(fixture);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void fixture_destroy(struct fixture *fixture)
{
    fixture_close(fixture);
    if (fixture->budget) {
        store_budget_free(fixture->budget);
        assert_int_equal(nftw(fixture->path, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    }
}

struct probe fixture_probe(struct fixture *fixture, uint32_t shard)
{
    struct loop *loop = event_loop_new();
    return (struct probe){.loop = loop, .shard = store_shard(fixture->store, shard, loop, NULL)};
}

struct shard_call *fixture_put_call(struct probe *probe, size_t first, size_t count)
{
    struct change *changes = ARENA_NEW(&probe->scope.arena, struct change, count);
    for (size_t number = first; number < first + count; number++)
        changes[number - first] = PUT(STAMP, probe_key(probe, number),
                                      probe_noise(probe, number, FIXTURE_VALUE_SIZE), number + 1);
    return call_commit(probe, changes, count);
}

void fixture_fill(struct probe *probe, size_t first, size_t end)
{
    probe_fence(probe, STAMP);
    for (; first < end; first += ROWS_PER_CALL) {
        size_t count = end - first < ROWS_PER_CALL ? end - first : ROWS_PER_CALL;
        assert_int_equal(probe_run(probe, fixture_put_call(probe, first, count)), ST_OK);
        probe_forget(probe);
    }
}

void fixture_check(struct probe *probe, size_t count)
{
    struct cleave_key_range range = {BYTES(""), probe_key(probe, count)};
    struct shard_scan scan = probe_scan(probe, STAMP, scan_of(range, SCAN_ROWS));
    assert_int_equal(scan.count, count);
    for (size_t number = 0; number < count; number++) {
        assert_int_equal(scan.rows[number].version, number + 1);
        assert_true(
            bytes_equal(scan.rows[number].value, probe_noise(probe, number, FIXTURE_VALUE_SIZE)));
    }
    probe_forget(probe);
}

static glob_t list(const struct fixture *fixture, const char *pattern)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", fixture->path, pattern);
    glob_t files = {0};
    glob(path, 0, NULL, &files);
    return files;
}

void fixture_copy(const struct fixture *fixture, struct fixture *copy)
{
    glob_t files = list(fixture, "*");
    int directory = open(copy->path, O_RDONLY | O_DIRECTORY);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        int from = open(files.gl_pathv[i], O_RDONLY);
        if (from < 0)
            continue; /* obsolete, and deleted in the background */
        int to = openat(directory, basename(files.gl_pathv[i]), O_WRONLY | O_CREAT, 0644);
        assert_true(sendfile(to, from, NULL, INT_MAX / 2) >= 0);
        close(from);
        close(to);
    }
    close(directory);
    globfree(&files);
}

const char *fixture_find(const struct fixture *fixture, const char *pattern)
{
    static char path[PATH_MAX];
    glob_t files = list(fixture, pattern);
    snprintf(path, sizeof path, "%s", files.gl_pathc ? files.gl_pathv[files.gl_pathc - 1] : "");
    globfree(&files);
    return *path ? path : NULL;
}

size_t fixture_size(const struct fixture *fixture, const char *pattern)
{
    glob_t files = list(fixture, pattern);
    size_t size = 0;
    struct stat status;
    for (size_t i = 0; i < files.gl_pathc; i++)
        size += stat(files.gl_pathv[i], &status) == 0 ? (size_t)status.st_size : 0;
    globfree(&files);
    return size;
}
