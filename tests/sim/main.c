/* The seeded simulator: the real router and jobs, over memory shards and a hostile network. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "scenario.h"
#include "workloads/model.h"
#include "world/network.h"

static const char usage[] = "usage: sim run FIRST COUNT      check COUNT seeds\n"
                            "       sim replay FIRST COUNT   check that each runs the same twice\n"
                            "       sim trace SEED           print everything that happens\n"
                            "Any may end with a focus: redefinitions, takeovers or relays.\n";

static void name_seed(int signal_number)
{
    char room[DECIMAL_DIGITS_MAX];
    bytes_t parts[] = {BYTES("VIOLATION: a crash in seed "), bytes_of_number(world.seed, room),
                       BYTES("\n")};
    for (size_t i = 0; i < COUNT_OF(parts) && write(1, parts[i].data, parts[i].size) > 0; i++)
        continue;
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void run(uint64_t first, uint64_t count)
{
    for (uint64_t seed = first; seed < first + count; seed++)
        observer_run(seed, false, scenario_tell);
    printf("%" PRIu64 " seeds passed, at %.1f ms of CPU each: %" PRIu64 " calls, %" PRIu64
           " refusals, %" PRIu64 " rows copied, %" PRIu64 " late writes\n",
           count, 1000.0 * (double)clock() / CLOCKS_PER_SEC / (double)count, traffic.calls,
           traffic.refusals, traffic.rows_copied, traffic.late_writes);
}

/* Another seed runs in between, to show that nothing carries over. */
static void replay(uint64_t first, uint64_t count)
{
    for (uint64_t seed = first; seed < first + count; seed++) {
        uint64_t digest = observer_run(seed, false, scenario_tell);
        if (observer_run(seed + count, false, scenario_tell) == digest)
            violation("two seeds ran alike");
        if (observer_run(seed, false, scenario_tell) != digest)
            violation("the seed did not replay exactly");
    }
}

int main(int argc, char **argv)
{
    static const char *const focuses[] = {"", "redefinitions", "takeovers", "relays"};
    int named = bytes_index(bytes_of(argv[argc - 1]), focuses, COUNT_OF(focuses));
    if (named > 0) {
        focus = (enum focus)named;
        argc--;
    }
    uint64_t numbers[2] = {0};
    bool valid = argc == 3 || argc == 4;
    for (int i = 2; valid && i < argc; i++)
        valid = bytes_to_number(bytes_of(argv[i]), INT64_MAX, &numbers[i - 2]);
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGABRT, name_seed);
#ifndef __SANITIZE_ADDRESS__
    signal(SIGSEGV, name_seed);
#endif
    if (valid && numbers[1] > 0 && strcmp(argv[1], "run") == 0) {
        run(numbers[0], numbers[1]);
    } else if (valid && numbers[1] > 0 && strcmp(argv[1], "replay") == 0) {
        replay(numbers[0], numbers[1]);
    } else if (valid && argc == 3 && strcmp(argv[1], "trace") == 0) {
        observer_run(numbers[0], true, scenario_tell);
    } else {
        fputs(usage, stderr);
        return 2;
    }
    world_free_loops();
    return 0;
}
