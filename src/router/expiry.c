#include "router/expiry.h"

#include <assert.h>

#include "item/value_json.h"
#include "router/router.h"

#define FIVE_YEARS_S (UINT64_C(1826) * 24 * 3600)

struct value expiry_time(struct scope *scope, uint64_t seconds)
{
    char digits[DECIMAL_DIGITS_MAX];
    struct value value;
    enum status status = value_from_text(scope, VALUE_N, bytes_of_number(seconds, digits), &value);
    assert(status == ST_OK);
    return value;
}

struct expiry_window expiry_window(struct work *work)
{
    uint64_t now_s = work_wall_us(work) / SECOND_US;
    return (struct expiry_window){
        expiry_time(work->scope, now_s - LEAST(now_s, FIVE_YEARS_S)).payload,
        expiry_time(work->scope, now_s).payload};
}

bool expiry_is_due(struct expiry_window window, const struct table *table, struct item item)
{
    struct value time = value_find(item.attributes, table->definition.expiry_attribute);
    return time.type == VALUE_N && bytes_less(time.payload, window.now) &&
           !bytes_less(time.payload, window.oldest);
}
