#include "cli/plan/sample.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROWS_MAX = 1 << 16
};

void sample_open(struct sample *sample, struct arena *arena, size_t memory)
{
    *sample = (struct sample){.capacity = LEAST(ROWS_MAX, memory / 3 / sizeof *sample->rows)};
    sample->rows = arena_alloc(arena, sample->capacity * sizeof *sample->rows);
    sample->key_room = memory - sample->capacity * sizeof *sample->rows;
    sample->keys = arena_alloc(arena, sample->key_room);
}

static void append(struct sample *sample, struct sampled_row row)
{
    row.key.data = memmove(sample->keys + sample->key_used, row.key.data, row.key.size);
    sample->key_used += row.key.size;
    sample->rows[sample->count++] = row;
}

static bool survives(struct sample *sample)
{
    return random_next(&sample->random) & 1;
}

void sample_add(struct sample *sample, const struct sampled_row *row)
{
    while (sample->count == sample->capacity ||
           row->key.size > sample->key_room - sample->key_used) {
        size_t count = sample->count;
        sample->count = sample->key_used = 0;
        sample->level++;
        for (size_t i = 0; i < count; i++) {
            if (survives(sample))
                append(sample, sample->rows[i]);
        }
        if (!survives(sample))
            return;
    }
    append(sample, *row);
}

/* Rows that have no time come first. */
static int by_time(const void *a, const void *b)
{
    const struct sampled_row *x = a, *y = b;
    double s = isnan(x->time) ? -INFINITY : x->time, t = isnan(y->time) ? -INFINITY : y->time;
    return s != t ? (s > t) - (s < t) : (x->number > y->number) - (x->number < y->number);
}

void sample_finish(struct sample *sample, bool timed)
{
    if (timed)
        qsort(sample->rows, sample->count, sizeof *sample->rows, by_time);
    for (size_t i = 0; i < sample->count; i++)
        sample->rows[i].arrival = i;
    qsort(sample->rows, sample->count, sizeof *sample->rows, bytes_order);
}

const struct sampled_row *sample_find(const struct sample *sample, bytes_t key, size_t *count)
{
    size_t low = 0;
    for (size_t high = sample->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (bytes_less(sample->rows[middle].key, key))
            low = middle + 1;
        else
            high = middle;
    }
    for (*count = 0;
         low + *count < sample->count && bytes_has_prefix(sample->rows[low + *count].key, key);)
        ++*count;
    return sample->rows + low;
}
