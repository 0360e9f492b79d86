#include "router/scan.h"

enum status scan_next(struct work *work, struct merge *merge, struct scanned *out)
{
    const struct row *row;
    TRY(merge_next(merge, &row));
    *out = (struct scanned){0};
    if (!row)
        return ST_OK;
    out->key = row->key;
    return item_from_row(work->scope, row->value, &out->item);
}
