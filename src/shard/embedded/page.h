/* page.h - collects a scan's results, and stops at its limits. Its keys are stored keys. */
#pragma once

#include "base/buffer.h"
#include "shard/shard.h"

struct page {
    struct shard_scan *scan;
    struct arena *arena;
    struct buffer last_key; /* for SCAN_TOTALS */
};

/* Clears the scan's results. */
struct page page_begin(struct shard_scan *scan, struct arena *arena);

/* Adds the row to the totals only. False if the page is now full. */
bool page_count(struct page *page, const struct row *row);

/* The same, and copies as much of the row as the scan asks for. */
bool page_add(struct page *page, const struct row *row);

/* Turns the stored keys into the rows' own. */
void page_end(struct page *page);
