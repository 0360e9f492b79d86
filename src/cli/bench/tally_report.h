/* tally_report.h - tallies as rows of text, or as JSON. */
#pragma once

#include "cli/bench/tally.h"

void tally_print_heading(void);
void tally_print_row(const struct tally *tally);

/* One document: {"ok": ..., "workloads": [...]}. */
void tally_print_json(struct arena *arena, struct tally *const *tallies, size_t count);
