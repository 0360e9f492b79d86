#include "shard/embedded/page.h"

#include "shard/embedded/layout.h"

struct page page_begin(struct shard_scan *scan, struct arena *arena)
{
    scan->rows = NULL;
    scan->count = 0;
    scan->size = 0;
    scan->last_key = BYTES("");
    scan->more = false;
    return (struct page){scan, arena, {.arena = arena}};
}

bool page_count(struct page *page, const struct row *row)
{
    struct shard_scan *scan = page->scan;
    scan->count++;
    scan->size += row->key.size - STORED_PREFIX_SIZE;
    if (scan->detail != SCAN_KEYS)
        scan->size += row->value.size;
    scan->more = scan->count >= scan->row_limit || scan->size >= scan->size_limit;
    return !scan->more;
}

bool page_add(struct page *page, const struct row *row)
{
    struct shard_scan *scan = page->scan;
    if (scan->detail == SCAN_TOTALS) {
        page->last_key.size = 0;
        buffer_append(&page->last_key, row->key);
        scan->last_key = buffer_bytes(&page->last_key);
        return page_count(page, row);
    }
    scan->rows = arena_make_room(page->arena, scan->rows, scan->count, sizeof *scan->rows);
    scan->last_key = arena_copy(page->arena, row->key);
    bytes_t value = scan->detail == SCAN_ROWS ? arena_copy(page->arena, row->value) : BYTES("");
    scan->rows[scan->count] = (struct row){scan->last_key, value, row->version};
    return page_count(page, row);
}

void page_end(struct page *page)
{
    struct shard_scan *scan = page->scan;
    if (scan->count > 0)
        scan->last_key = bytes_skip(scan->last_key, STORED_PREFIX_SIZE);
    for (size_t i = 0; scan->rows && i < scan->count; i++)
        scan->rows[i].key = bytes_skip(scan->rows[i].key, STORED_PREFIX_SIZE);
}
