/* Hot spots and range sizes, on the real router and jobs under the simulator's clock. */
#include <stdio.h>

#include "rig.h"

int main(int argc, char **argv)
{
    static const struct test_case *const groups[] = {salt_cases, split_cases, detection_cases,
                                                     size_cases, read_cases,  counter_cases};
    uint64_t first, count;
    if (argc < 3 || argc > 4 || !bytes_to_number(bytes_of(argv[1]), INT64_MAX, &first) ||
        !bytes_to_number(bytes_of(argv[2]), INT64_MAX, &count)) {
        fputs("usage: sim_cooling FIRST_SEED COUNT [PART_OF_A_NAME]\n", stderr);
        return 2;
    }
    size_t passed = 0;
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        for (const struct test_case *test = groups[i]; test->name; test++) {
            if (argc == 4 && !strstr(test->name, argv[3]))
                continue;
            puts(test->name);
            fflush(stdout);
            for (uint64_t seed = first; seed < first + count; seed++, passed++)
                rig_run(seed, test->run);
        }
    }
    world_free_loops();
    return passed == 0;
}
