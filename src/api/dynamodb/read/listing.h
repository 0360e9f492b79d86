/* listing.h - what Query and Scan have in common: most of the request, and all of the answer. */
#pragma once

#include "api/dynamodb/read/reader.h"
#include "api/dynamodb/request/expressions.h"

/* In the order of Select's values. */
enum selection {
    SELECT_SPECIFIC_ATTRIBUTES,
    SELECT_COUNT,
    SELECT_ALL_ATTRIBUTES,
    SELECT_ALL_PROJECTED_ATTRIBUTES,
    SELECT_DEFAULT,
};

struct listing {
    struct api_call *call;
    bytes_t table_name;
    bytes_t index_name;
    enum selection selection;
    struct capacity capacity;
    const struct projection *projection;
    struct item start; /* ExclusiveStartKey's attributes */
    bool has_start;
    struct reader reader;
};

/* These go in this order, with the operation's own steps between them. */

/* Reads the common members but Limit. The caller asks for the verdict. */
enum status listing_begin(struct listing *listing, struct api_call *call,
                          const struct param *request);

/* Reads the legacy parameters and ExclusiveStartKey. `filter_member` is the legacy filter's name.
 */
enum status listing_read_plain(struct listing *listing, const char *filter_member);

/* Reads the filter and the projection, and ends the expressions. */
enum status listing_read_expressions(struct listing *listing, struct expressions *expressions);

/* Finds the table or index, and checks the request against it. */
enum status listing_open_source(struct listing *listing);

/* Reads by the reader's plan, and writes the reply. */
enum status listing_answer(struct listing *listing);
