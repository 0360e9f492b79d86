#include "cli/plan/wording.h"

#include <math.h>

#include "base/size.h"
#include "cli/plan/key_text.h"
#include "cli/text.h"

static uint64_t rounded(double number)
{
    return (uint64_t)fmin(fmax(number, 0) + 0.5, 1e19);
}

const char *wording_count(struct arena *arena, double count)
{
    return text_count(arena, rounded(count));
}

const char *wording_percent(struct arena *arena, double share)
{
    return arena_printf(arena, "%.*f%%", share == 0 || share >= 1 ? 0 : 1, 100 * share);
}

const char *wording_ratio(struct arena *arena, double ratio)
{
    return arena_printf(arena, "%.2f", ratio);
}

const char *wording_size(struct arena *arena, double bytes)
{
    return size_text(arena, rounded(bytes));
}

const char *wording_days(struct arena *arena, double days)
{
    if (days >= 365.25 * 1000)
        return "over 1,000 years";
    if (days >= 2 * 365.25)
        return wording_counted(arena, days / 365.25, "year");
    if (days >= 2)
        return wording_counted(arena, days, "day");
    return days * 12 >= 1 ? wording_counted(arena, days * 24, "hour")
                          : wording_counted(arena, days * DAY_SECONDS, "second");
}

const char *wording_counted(struct arena *arena, double count, const char *noun)
{
    return text_counted(arena, rounded(count), noun);
}

const char *wording_key(struct arena *arena, const struct key_total *key)
{
    return text_printable(arena, key_text_join(arena, key_total_bytes(key), ", "));
}

const char *wording_columns(struct arena *arena, const struct key_schema *key, bool sort)
{
    struct buffer names = {.arena = arena};
    for (size_t i = sort ? key->partition_count : 0; i < (sort ? key->count : key->partition_count);
         i++)
        buffer_printf(&names, "%s%s", names.size ? " + " : "",
                      text_printable(arena, key->attributes[i].name));
    return buffer_text(&names);
}
