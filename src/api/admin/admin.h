/* admin.h - the operations behind the `cleave` commands, sent as `X-Amz-Target: Cleave_1.NAME`. */
#pragma once

#include "api/operation.h"

#define ADMIN_TARGET_PREFIX "Cleave_1."

/* Ends with a zeroed entry. */
extern const struct operation admin_operations[];
