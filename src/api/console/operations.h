/* operations.h - what the console asks for, beyond what the commands do. */
#pragma once

#include "api/operation.h"

/* The map of the table that "table" names, and of where its rows are moving to. */
enum status console_describe_map(struct api_call *call);
