/* operations.h - Query, Scan and the PartiQL operations, by name. */
#pragma once

#include "api/operation.h"

/* Ends with a zeroed entry. */
extern const struct operation query_operations[];
