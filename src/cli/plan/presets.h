/* presets.h - how other stores would place the same keys.
 *
 * Each hash, and the partition that it leads to, is that store's own. Which node holds a partition
 * or a token differs from one cluster to the next, so Cleave's placement stands in for that.
 */
#pragma once

#include "cli/plan/model.h"

enum {
    PRESET_COUNT = 7
};

/* Adds a bit to `out` for each name in "NAME,NAME…", or for "all". ST_INVALID lists the names.
 */
enum status presets_read(struct scope *scope, const char *text, unsigned *out);

void preset_make(struct model *model, struct arena *arena, const struct question *question,
                 size_t index);
