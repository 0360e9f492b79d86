#include "api/dynamodb/items/receipt.h"

struct receipt receipt_read(const struct param *request)
{
    static const char *const metrics[] = {"SIZE", "NONE", NULL};
    struct receipt receipt = {.capacity = capacity_read(request)};
    receipt.wants_collections =
        param_get_choice(request, "ReturnItemCollectionMetrics", metrics, 1) == 0;
    return receipt;
}

void capacity_charge_write(struct capacity *capacity, const struct table *table,
                           const struct write *write)
{
    if (!capacity_wanted(capacity))
        return;
    double units = capacity_write_units(GREATEST(write->before.size, write->after.size));
    capacity_charge(capacity, (struct charge){table->definition.name, .write_units = units});
}
