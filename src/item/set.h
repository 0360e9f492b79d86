/* set.h - unions and differences of two sets of one type. Each takes and appends payloads. */
#pragma once

#include "item/value.h"

void set_union(bytes_t a, bytes_t b, struct buffer *out);

/* Appends nothing if no member of `a` is left. */
void set_difference(bytes_t a, bytes_t b, struct buffer *out);
