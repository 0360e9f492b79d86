/* wording.h - figures and names as the report spells them. */
#pragma once

#include "cli/plan/study.h"

const char *wording_count(struct arena *arena, double count);
const char *wording_percent(struct arena *arena, double share);
const char *wording_ratio(struct arena *arena, double ratio);
const char *wording_size(struct arena *arena, double bytes);

/* Such as "3 hours" or "12 years". */
const char *wording_days(struct arena *arena, double days);

/* Such as "1 key" or "2,000 keys". */
const char *wording_counted(struct arena *arena, double count, const char *noun);

/* A key's value, safe to print. */
const char *wording_key(struct arena *arena, const struct key_total *key);

/* The names of the columns of the partition key, or of the sort key, safe to print. */
const char *wording_columns(struct arena *arena, const struct key_schema *key, bool sort);
