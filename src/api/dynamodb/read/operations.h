/* operations.h - Query, Scan and the PartiQL operations, by name. */
#pragma once

#include "api/operation.h"

/* Ends with a zeroed entry. */
extern const struct operation query_operations[];

enum status run_query(struct api_call *call);
enum status run_scan(struct api_call *call);
enum status execute_statement(struct api_call *call);
enum status batch_execute_statement(struct api_call *call);
enum status execute_transaction(struct api_call *call);
