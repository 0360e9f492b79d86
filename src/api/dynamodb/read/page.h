/* page.h - what Query and Scan have in common: most of the request, and all of the answer. */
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

struct page {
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
enum status page_begin(struct page *page, struct api_call *call, const struct param *request);

/* Reads the legacy parameters and ExclusiveStartKey. `filter_member` is the legacy filter's name.
 */
enum status page_read_plain(struct page *page, const char *filter_member);

/* Reads the filter and the projection, and ends the expressions. */
enum status page_read_expressions(struct page *page, struct expressions *expressions);

/* Finds the table or index, and checks the request against it. */
enum status page_open_source(struct page *page);

/* Reads by the reader's plan, and writes the reply. */
enum status page_answer(struct page *page);
