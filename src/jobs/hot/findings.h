/* findings.h - what `cleave hot` shows: each hot key or range, its share, and its remedy or why
 * it has none. */
#pragma once

#include "jobs/hot/diagnosis.h"

/* The catalog's row: a JSON array of every table's findings. Absent when there are none. */
#define FINDINGS_KEY BYTES("hot")

struct evidence {
    const struct load *load;
    const struct cluster *cluster;
    const struct diagnosis *diagnosis;
    const struct heat_sample *heavy; /* of every table, heaviest first */
    size_t heavy_count;
    double uses; /* of the table, as the sketch would count them */
};

/* Whether the key has enough of its table's uses to be listed. */
bool findings_lists(const struct heat_sample *heavy, double table_uses);

/* JSON objects with commas between: the hottest first, and last whatever is still overloaded. */
bytes_t findings_of(const struct evidence *evidence);
