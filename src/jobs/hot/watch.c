#include "jobs/hot/watch.h"

#include <stdlib.h>
#include <xxhash.h>

#include "base/memory.h"

static int watch_order(const void *a, const void *b)
{
    const struct watch *x = a, *y = b;
    return (x->table_id > y->table_id) - (x->table_id < y->table_id);
}

struct watch *watches_find(const struct watches *watches, uint64_t table_id)
{
    struct watch wanted = {.table_id = table_id};
    return watches->count
               ? bsearch(&wanted, watches->list, watches->count, sizeof wanted, watch_order)
               : NULL;
}

void watches_update(struct watches *watches, const struct table *tables, size_t count)
{
    struct watches fresh = {count ? must_calloc(count, sizeof *fresh.list) : NULL, 0};
    for (size_t i = 0; i < count; i++) {
        if (tables[i].state != TABLE_ACTIVE)
            continue;
        struct watch *watch = &fresh.list[fresh.count++];
        struct watch *old = watches_find(watches, tables[i].id);
        if (old) {
            *watch = *old;
            *old = (struct watch){.table_id = old->table_id};
        } else {
            bytes_t name = tables[i].definition.name;
            watch->table_id = tables[i].id;
            watch->name = memcpy(must_calloc(name.size + 1, 1), name.data, name.size);
        }
        watch->has_remedies = tables[i].remedies.salt_count || tables[i].remedies.shift_count;
    }
    for (size_t i = 0; i < watches->count; i++) {
        free(watches->list[i].name);
        free(watches->list[i].warmths);
        free(watches->list[i].findings);
    }
    free(watches->list);
    if (fresh.count > 0)
        qsort(fresh.list, fresh.count, sizeof *fresh.list, watch_order);
    *watches = fresh;
}

uint64_t range_signature(struct cleave_key_range range)
{
    return XXH3_64bits_withSeed(range.start.data, range.start.size,
                                XXH3_64bits(range.end.data, range.end.size));
}
