/* A slow, full or failing disk. This program defines the C library's functions that RocksDB reaches
 * the disk by, so that tests can hold them up or fail them. */
#include "unit.h"

#include <errno.h>
#include <fnmatch.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "store_fixture.h"

enum {
    BUDGET = 256 << 20,
    SMALL_BUDGET = 4 << 20,
    PATIENCE_MS = 20000,
};

/* Holds up the next thread that comes to it. */
struct gate {
    atomic_bool closed;
    sem_t reached;
    sem_t opened;
    atomic_int passes;
};

static struct gate sync_gate, read_gate;
static atomic_int reads_on_loop;
/* How many more reads find their pages in the kernel's cache. The next one starts it over. */
static int page_hits_left, page_hits;
static atomic_int sync_error;
static _Atomic(const char *) full_for; /* a pattern for the paths of files that cannot grow */
static atomic_bool looks_full;

static void gate_close(struct gate *gate)
{
    sem_init(&gate->reached, 0, 0);
    sem_init(&gate->opened, 0, 0);
    gate->passes = 0;
    gate->closed = true;
}

static void gate_pass(struct gate *gate)
{
    gate->passes++;
    if (atomic_exchange(&gate->closed, false)) {
        sem_post(&gate->reached);
        sem_wait(&gate->opened);
    }
}

static bool is_file(int descriptor, const char *pattern)
{
    char link[32], path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t size = readlink(link, path, sizeof path - 1);
    path[size > 0 ? size : 0] = 0;
    return strstr(path, "/cleave-store-") && fnmatch(pattern, path, FNM_EXTMATCH) == 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

int fdatasync(int descriptor)
{
    if (is_file(descriptor, "*.log")) {
        gate_pass(&sync_gate);
        if ((errno = sync_error) != 0)
            return -1;
    }
    return (int)syscall(SYS_fdatasync, descriptor);
}

ssize_t pread(int descriptor, void *buffer, size_t size, off_t offset)
{
    if (is_file(descriptor, "*.sst")) {
        reads_on_loop += gettid() == getpid();
        gate_pass(&read_gate);
    }
    return syscall(SYS_pread64, descriptor, buffer, size, offset);
}

ssize_t preadv2(int descriptor, const struct iovec *pieces, int count, off_t offset, int flags)
{
    assert_true(count == 1 && flags == RWF_NOWAIT);
    if (page_hits_left-- > 0)
        return syscall(SYS_pread64, descriptor, pieces->iov_base, pieces->iov_len, offset);
    page_hits_left = page_hits;
    errno = EAGAIN;
    /* The kernel also gives short reads, when it has only the first pages. */
    return offset % 2 ? -1 : syscall(SYS_pread64, descriptor, pieces->iov_base, 1, offset);
}

/* A full disk takes part of a large write first, as a real one does. */
ssize_t write(int descriptor, const void *buffer, size_t size)
{
    const char *pattern = full_for;
    if (pattern && is_file(descriptor, pattern)) {
        if (size < 4096) {
            errno = ENOSPC;
            return -1;
        }
        size /= 2;
    }
    return syscall(SYS_write, descriptor, buffer, size);
}

int fstatvfs(int descriptor, struct statvfs *disk)
{
    (void)descriptor;
    *disk = (struct statvfs){
        .f_frsize = 4096, .f_blocks = 1 << 24, .f_bavail = looks_full ? 9 : 1 << 23};
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void run_call(struct task *task, void *call)
{
    shard_run(task, call);
}

static struct shard_call *start(struct probe *probe, struct shard_call *call)
{
    assert_true(task_start(probe->loop, run_call, call));
    return call;
}

static void wait_for_others(struct task *task, void *argument)
{
    (void)argument;
    while (task_count(task_loop(task)) > 1)
        task_sleep(task, MILLISECOND_US);
}

static void finish(struct probe *probe)
{
    event_loop_run_task(probe->loop, wait_for_others, NULL);
}

static void writes_wait_for_one_shared_sync(UNUSED_STATE)
{
    enum {
        PROBES = 3,
        CALLS = 30
    };
    struct fixture fixture;
    fixture_create(&fixture, BUDGET);
    struct probe probes[PROBES];
    for (uint32_t i = 0; i < PROBES; i++) {
        probes[i] = fixture_probe(&fixture, i + 1);
        probe_fence(&probes[i], STAMP);
    }
    gate_close(&sync_gate);
    struct shard_call *calls[CALLS] = {start(probes, fixture_put_call(probes, 0, 1))};
    loop_turn(probes->loop);
    sem_wait(&sync_gate.reached);
    for (size_t i = 1; i < CALLS; i++) {
        struct probe *probe = &probes[i % PROBES];
        calls[i] = start(probe, fixture_put_call(probe, i, 1));
        loop_turn(probe->loop);
    }
    assert_int_equal(probe_get(probes, STAMP, probe_key(probes, 0)).version, VERSION_ABSENT);
    assert_int_equal(probe_scan(probes, STAMP, scan_of(ALL_KEYS, SCAN_ROWS)).count, 0);
    for (size_t i = 0; i < CALLS; i++)
        assert_false(calls[i]->ended);

    sem_post(&sync_gate.opened);
    for (size_t i = 0; i < PROBES; i++) {
        finish(&probes[i]);
        assert_int_equal(probe_scan(&probes[i], STAMP, scan_of(ALL_KEYS, SCAN_ROWS)).count,
                         CALLS / PROBES);
        probe_close(&probes[i]);
    }
    assert_int_equal(sync_gate.passes, 2);
    fixture_destroy(&fixture);
}

/* The rows are all in files, and none is cached. */
static struct probe open_cold(struct fixture *fixture, size_t budget, size_t count)
{
    page_hits_left = page_hits = 0;
    fixture_create(fixture, budget);
    struct probe probe = fixture_probe(fixture, 1);
    fixture_fill(&probe, 0, count);
    probe_close(&probe);
    fixture_restart(fixture);
    return fixture_probe(fixture, 1);
}

static void a_slow_read_holds_up_no_other_and_caches_nothing_stale(UNUSED_STATE)
{
    for (int by_scan = 0; by_scan < 2; by_scan++) {
        struct fixture fixture;
        struct probe probe = open_cold(&fixture, BUDGET, 1000);
        reads_on_loop = 0;
        assert_int_equal(probe_get(&probe, STAMP, probe_key(&probe, 0)).version, 1);
        bytes_t key = probe_key(&probe, 500);
        struct shard_scan scan =
            scan_of((struct cleave_key_range){key, probe_key(&probe, 501)}, SCAN_ROWS);
        scan.shared = true; /* or the cache would keep nothing of a first scan */

        gate_close(&read_gate);
        struct shard_call *slow = start(&probe, by_scan ? call_scan(&probe, STAMP, scan)
                                                        : call_get(&probe, STAMP, &key, 1));
        sem_wait(&read_gate.reached);
        assert_int_equal(probe_get(&probe, STAMP, probe_key(&probe, 1)).version, 2);
        assert_int_equal(probe_get(&probe, STAMP, probe_key(&probe, 900)).version, 901);
        assert_int_equal(probe_commit(&probe, CHANGES(DELETE_IF(STAMP, key, VERSION_ANY))), ST_OK);
        assert_false(slow->ended);
        sem_post(&read_gate.opened);
        finish(&probe);

        assert_int_equal((by_scan ? slow->scan.rows : slow->get.rows)->version, 501);
        assert_int_equal(probe_get(&probe, STAMP, key).version, VERSION_ABSENT);
        assert_int_equal(probe_scan(&probe, STAMP, scan).count, 0);
        assert_int_equal(reads_on_loop, 0);
        probe_close(&probe);
        fixture_destroy(&fixture);
    }
}

static void reads_that_the_kernel_has_cached_stay_on_the_loop(UNUSED_STATE)
{
    struct fixture fixture;
    struct probe probe = open_cold(&fixture, BUDGET, 1000);
    page_hits_left = INT_MAX;
    read_gate.passes = 0;
    assert_int_equal(probe_get(&probe, STAMP, probe_key(&probe, 500)).version, 501);
    fixture_check(&probe, 1000);
    assert_int_not_equal(page_hits_left, INT_MAX);
    assert_int_equal(read_gate.passes, 0);
    probe_close(&probe);
    fixture_destroy(&fixture);
}

/* The read that misses is that of a filter, an index or a block, first or later in a call. */
static void a_miss_in_the_kernel_hides_no_row(UNUSED_STATE)
{
    enum {
        ROWS = 4000
    };
    struct fixture fixture;
    struct probe probe = open_cold(&fixture, SMALL_BUDGET, ROWS);
    for (page_hits = 0; page_hits < 8; page_hits++) {
        for (size_t row = (size_t)page_hits; row + 30 <= ROWS; row += 61) {
            assert_int_equal(probe_get(&probe, STAMP, probe_key(&probe, row)).version, row + 1);
            struct cleave_key_range range = {probe_key(&probe, row), probe_key(&probe, row + 30)};
            assert_int_equal(probe_scan(&probe, STAMP, scan_of(range, SCAN_ROWS)).count, 30);
        }
    }
    probe_close(&probe);
    fixture_destroy(&fixture);
}

/* Each short page starts in a cached block, and some go on into a file with none. */
static void scans_of_partly_cached_files_miss_nothing(UNUSED_STATE)
{
    enum {
        ROWS = 4000
    };
    for (int reverse = 0; reverse < 2; reverse++) {
        struct fixture fixture;
        struct probe probe = open_cold(&fixture, SMALL_BUDGET, ROWS);
        struct shard_scan scan = scan_of(ALL_KEYS, SCAN_KEYS);
        scan.reverse = reverse;
        scan.row_limit = 3;
        for (size_t step = 0; step + 3 <= ROWS; step++) {
            size_t first = reverse ? ROWS - 1 - step : step;
            *(reverse ? &scan.range.end : &scan.range.start) = probe_key(&probe, first + reverse);
            assert_bytes_equal(probe_scan(&probe, STAMP, scan).last_key,
                               probe_key(&probe, reverse ? first - 2 : first + 2));
        }
        probe_close(&probe);
        fixture_destroy(&fixture);
    }
}

static void wait_for_sweep(const struct fixture *fixture)
{
    for (int waited_ms = 0; fixture_size(fixture, "*.sst") > 100000; waited_ms++) {
        assert_true(waited_ms < PATIENCE_MS);
        usleep(1000);
    }
}

static void a_drop_frees_the_disk_but_not_under_a_reader(UNUSED_STATE)
{
    enum {
        ROWS = 4000
    };
    struct fixture fixture;
    struct probe probe = open_cold(&fixture, SMALL_BUDGET, ROWS);
    assert_true(fixture_size(&fixture, "*.sst") > ROWS * FIXTURE_VALUE_SIZE);
    bytes_t keys[] = {probe_key(&probe, 1000), probe_key(&probe, 2000), probe_key(&probe, 3000)};
    probe_fence(&probe, STAMP);
    gate_close(&read_gate);
    struct shard_call *slow = start(&probe, call_get(&probe, STAMP, keys, COUNT_OF(keys)));
    sem_wait(&read_gate.reached);
    probe_drop(&probe, STAMP.table);
    usleep(50000); /* a chance for the sweep to go wrong */
    sem_post(&read_gate.opened);
    finish(&probe);
    for (size_t i = 0; slow->status != ST_STALE_MAP && i < COUNT_OF(keys); i++)
        assert_int_equal(slow->get.rows[i].version, 1000 * (i + 1) + 1);

    wait_for_sweep(&fixture);
    probe_close(&probe);
    fixture_destroy(&fixture);
}

/* The next table has no rows, so its fence is the last key of a file of the dropped table's. */
static void a_drop_spares_the_next_fence(UNUSED_STATE)
{
    struct stamp next = {STAMP.table + 1, 7};
    struct fixture fixture;
    struct probe probe = open_cold(&fixture, SMALL_BUDGET, 10);
    fixture_fill(&probe, 3990, 4000);
    probe_fence(&probe, next);
    probe_close(&probe);
    fixture_restart(&fixture);
    probe = fixture_probe(&fixture, 1);
    fixture_fill(&probe, 10, 3990); /* pushes that file out of level 0, which a sweep passes over */
    probe_drop(&probe, STAMP.table);
    wait_for_sweep(&fixture);
    probe_close(&probe);

    fixture_restart(&fixture);
    probe = fixture_probe(&fixture, 1);
    assert_int_equal(probe_scan(&probe, next, scan_of(ALL_KEYS, SCAN_ROWS)).count, 0);
    probe_close(&probe);
    fixture_destroy(&fixture);
}

static void a_nearly_full_disk_takes_only_what_makes_room(UNUSED_STATE)
{
    struct fixture fixture;
    struct probe probe = open_cold(&fixture, BUDGET, 10);
    looks_full = true;
    struct shard_call *calls[] = {
        fixture_put_call(&probe, 10, 1),
        call_commit(&probe, CHANGES(DELETE_IF(STAMP, probe_key(&probe, 9), 10))),
        call_drop(&probe, 2),
    };
    probe_run_together(&probe, calls, COUNT_OF(calls));
    assert_int_equal(calls[0]->status, ST_UNAVAILABLE);
    assert_non_null(strstr(calls[0]->scope->error, "disk is full"));
    assert_int_equal(calls[1]->status, ST_OK);
    assert_int_equal(calls[2]->status, ST_OK);
    assert_int_equal(probe_scan(&probe, STAMP, scan_of(ALL_KEYS, SCAN_TOTALS)).count, 9);
    looks_full = false;
    fixture_fill(&probe, 9, 20);
    fixture_check(&probe, 20);
    probe_close(&probe);
    fixture_destroy(&fixture);
}

static void assert_survives_a_crash(const struct fixture *fixture, size_t count)
{
    struct fixture copy;
    fixture_prepare(&copy, BUDGET);
    fixture_copy(fixture, &copy);
    fixture_open(&copy);
    struct probe probe = fixture_probe(&copy, 1);
    fixture_check(&probe, count);
    probe_close(&probe);
    fixture_destroy(&copy);
}

struct filling {
    const char *files;
    size_t budget;
    size_t logged_rows;
    struct fixture fixture;
    struct probe probe;
    size_t count; /* of the rows that were acknowledged */
};

static void fill_until_refused(struct filling *filling)
{
    struct probe *probe = &filling->probe;
    struct shard_call *call;
    while (probe_run(probe, call = fixture_put_call(probe, filling->count, 50)) == ST_OK)
        filling->count += 50;
    assert_int_equal(call->status, ST_UNKNOWN);
    assert_non_null(strstr(call->scope->error, "No space left"));
    looks_full = true;
    assert_int_equal(probe_run(probe, fixture_put_call(probe, 900000, 1)), ST_UNAVAILABLE);
    fixture_check(probe, filling->count);
    looks_full = false;
    /* There seems to be space, and is none: opening the database again fails. */
    if (filling->logged_rows > 0)
        assert_int_equal(probe_run(probe, fixture_put_call(probe, 900000, 1)), ST_UNAVAILABLE);
}

static void write_once_there_is_space(struct filling *filling)
{
    struct probe *probe = &filling->probe;
    struct shard_call *call;
    for (int waited_ms = 0;
         probe_run(probe, call = fixture_put_call(probe, filling->count, 1)) != ST_OK;
         waited_ms += 20) {
        if (waited_ms >= PATIENCE_MS)
            assert_string_equal(call->scope->error, "");
        usleep(20000);
    }
    filling->count++;
    assert_int_equal(probe_get(probe, STAMP, probe_key(probe, 900000)).version, VERSION_ABSENT);
}

/* The cases run side by side, because a database is opened again at most once a second. */
static void a_full_disk_loses_nothing_and_recovers(UNUSED_STATE)
{
    struct filling fillings[] = {
        {"*", BUDGET, .logged_rows = 0},
        {"*", BUDGET, .logged_rows = 10},
        {"*.sst", SMALL_BUDGET, .logged_rows = 0},
        {"*MANIFEST*", SMALL_BUDGET, .logged_rows = 0},
    };
    struct filling *end = fillings + COUNT_OF(fillings);
    for (struct filling *filling = fillings; filling < end; filling++) {
        filling->probe = open_cold(&filling->fixture, filling->budget, 10);
        filling->count = 10 + filling->logged_rows;
        fixture_fill(&filling->probe, 10, filling->count);
    }
    struct arena arena = {0};
    const char *patterns = "";
    for (struct filling *filling = fillings; filling < end; filling++) {
        patterns = arena_printf(&arena, "%s|*/%s/%s", patterns, basename(filling->fixture.path),
                                filling->files);
        full_for = arena_printf(&arena, "@(%s)", patterns);
        fill_until_refused(filling);
    }
    full_for = NULL;
    for (struct filling *filling = fillings; filling < end; filling++) {
        write_once_there_is_space(filling);
        if (filling->budget == BUDGET) /* else its files are changing, and cannot be copied */
            assert_survives_a_crash(&filling->fixture, filling->count);
        probe_close(&filling->probe);
        fixture_restart(&filling->fixture);
        filling->probe = fixture_probe(&filling->fixture, 1);
        fixture_check(&filling->probe, filling->count);
        probe_close(&filling->probe);
        fixture_destroy(&filling->fixture);
    }
    arena_free(&arena);
}

static void a_failed_sync_is_unknown_and_stops_writes(UNUSED_STATE)
{
    struct fixture fixture;
    struct probe probe = open_cold(&fixture, BUDGET, 10);
    bytes_t key = probe_key(&probe, 10);
    struct shard_call *calls[] = {
        fixture_put_call(&probe, 10, 1),
        call_commit(&probe, CHANGES(PUT_IF(STAMP, key, key, 99, VERSION_ABSENT))),
    };
    sync_error = EIO;
    probe_run_together(&probe, calls, COUNT_OF(calls));
    sync_error = 0;
    assert_int_equal(calls[0]->status, ST_UNKNOWN);
    assert_int_equal(calls[1]->status, ST_UNAVAILABLE); /* not a conflict with what may never be */
    assert_int_equal(probe_get(&probe, STAMP, key).version, VERSION_ABSENT);
    assert_int_equal(probe_run(&probe, fixture_put_call(&probe, 11, 1)), ST_UNAVAILABLE);
    fixture_check(&probe, 10);
    probe_close(&probe);

    fixture_restart(&fixture);
    probe = fixture_probe(&fixture, 1);
    assert_int_equal(probe_get(&probe, STAMP, probe_key(&probe, 11)).version, VERSION_ABSENT);
    fixture_fill(&probe, 10, 20);
    fixture_check(&probe, 20);
    probe_close(&probe);
    fixture_destroy(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_wait_for_one_shared_sync),
        cmocka_unit_test(a_slow_read_holds_up_no_other_and_caches_nothing_stale),
        cmocka_unit_test(reads_that_the_kernel_has_cached_stay_on_the_loop),
        cmocka_unit_test(a_miss_in_the_kernel_hides_no_row),
        cmocka_unit_test(scans_of_partly_cached_files_miss_nothing),
        cmocka_unit_test(a_drop_frees_the_disk_but_not_under_a_reader),
        cmocka_unit_test(a_drop_spares_the_next_fence),
        cmocka_unit_test(a_nearly_full_disk_takes_only_what_makes_room),
        cmocka_unit_test(a_full_disk_loses_nothing_and_recovers),
        cmocka_unit_test(a_failed_sync_is_unknown_and_stops_writes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
