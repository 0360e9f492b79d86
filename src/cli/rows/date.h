/* date.h - dates and times as programs and spreadsheets write them.
 *
 *   2024-01-31   2024/1/31   31.01.2024   31/1/24   1/31/2024   31-Jan-24   January 31, 2024
 *
 * Each may go on with a time, such as T09:30:00.25+01:00 or " 9:30 PM". One with no zone is in UTC.
 */
#pragma once

#include "base/bytes.h"

enum {
    DATE_TEXT_MAX = 64,
    DAY_SECONDS = 86400
};

enum date_order {
    DATE_DAY_FIRST,
    DATE_MONTH_FIRST
};

struct date {
    int year, month, day;
    int second; /* of the day, or -1 if there is no time */
    int offset_seconds;
    bytes_t fraction, zone; /* as written */
    bool iso;               /* it is written so that it sorts as text */
};

/* `order` settles dates such as 01/02/2024. */
bool date_parse(bytes_t text, enum date_order order, struct date *out);

/* In whichever order makes a date of it. */
bool date_parse_either(bytes_t text, struct date *out);

/* Whether the two orders make different dates of it. */
bool date_is_ambiguous(bytes_t text);

/* Since 1970. */
double date_seconds(const struct date *date);

/* In ISO 8601. */
bytes_t date_format(const struct date *date, char room[DATE_TEXT_MAX]);
