#include "patterns.h"

enum {
    ZIPF_KEYS = 10000
};

void append_to_star(uint64_t number, struct use *use)
{
    *use = (struct use){HEAT_WRITE, .partition = "star"};
    SET(use->sort, PADDED, number);
}

void write_timestamps(uint64_t number, struct use *use)
{
    *use = (struct use){HEAT_WRITE, .sort = "reading"};
    /* Writers' clocks differ a little. */
    SET(use->partition, "t" PADDED ".%" PRIu64, number + roll(100), number);
}

void write_anywhere(uint64_t number, struct use *use)
{
    *use = (struct use){.kind = HEAT_WRITE};
    SET(use->partition, "k" PADDED, roll(1000000000));
    SET(use->sort, PADDED, number);
}

/* The sum of the weights of each rank and those before it. */
static const double *zipf_sums(void)
{
    static double sums[ZIPF_KEYS];
    for (size_t i = 0; sums[ZIPF_KEYS - 1] == 0; i++)
        sums[i] = (i ? sums[i - 1] : 0) + 1.0 / (double)(i + 1);
    return sums;
}

double zipf_share(size_t rank)
{
    return 1.0 / (double)(rank + 1) / zipf_sums()[ZIPF_KEYS - 1];
}

void get_zipf(uint64_t number, struct use *use)
{
    (void)number;
    const double *sums = zipf_sums();
    double target = (double)roll(1U << 30) / (1U << 30) * sums[ZIPF_KEYS - 1];
    size_t rank = 0;
    for (size_t step = 1 << 13; step > 0; step /= 2)
        rank += rank + step < ZIPF_KEYS && sums[rank + step - 1] <= target ? step : 0;
    *use = (struct use){HEAT_GET, .sort = "profile"};
    SET(use->partition, "z%05zu", rank);
}
