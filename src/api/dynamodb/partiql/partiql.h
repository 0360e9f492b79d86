/* partiql.h - the operations that run PartiQL statements. */
#pragma once

#include "api/operation.h"

enum status execute_statement(struct api_call *call);
enum status batch_execute_statement(struct api_call *call);
enum status execute_transaction(struct api_call *call);
