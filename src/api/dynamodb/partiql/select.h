/* select.h - one page of a SELECT, or its explanation. */
#pragma once

#include "api/dynamodb/partiql/statement.h"
#include "api/dynamodb/request/capacity.h"

struct select_options {
    uint64_t limit; /* the request's Limit, or 0 */
    bytes_t token;  /* its NextToken, or nothing */
    bool extended;  /* it asks for Cleave's extensions, whatever the table's tags are */
};

/* Writes Items and NextToken, and charges for the read. The statement is bound. */
enum status select_answer(struct api_call *call, const struct statement *statement,
                          const struct select_options *options, struct capacity *capacity);
