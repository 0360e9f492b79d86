#include "router/scan.h"

#include "router/edits.h"

enum status scan_next(struct work *work, struct merge *merge, struct scanned *out)
{
    for (*out = (struct scanned){0};;) {
        const struct row *next;
        TRY(merge_next(merge, &next));
        if (!next)
            return ST_OK;
        struct row row = *next;
        if (row_is(row.value, ROW_INTENT))
            TRY(intent_see(work, merge_table(merge), &row));
        if (row.value.size > 0) {
            out->key = next->key;
            return item_from_row(work->scope, row.value, &out->item);
        }
    }
}
