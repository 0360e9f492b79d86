/* number.h - the payloads of N values: from text, their sizes, and exact sums. */
#pragma once

#include "base/buffer.h"
#include "base/status.h"
#include "cleave/number.h"

/* Appends the payload to `out`. ST_INVALID if `text` is no number that DynamoDB can hold. */
enum status number_from_text(struct scope *scope, bytes_t text, struct buffer *out);

/* Appends the text, with no exponent. */
void number_to_text(bytes_t payload, struct buffer *out);

/* The payload lies in `room`. */
bytes_t number_from_count(uint64_t count, char room[CLEAVE_NUMBER_SIZE_MAX]);

/* The size that DynamoDB counts. */
size_t number_size(bytes_t payload);

/* Never rounds: a result beyond the precision or the range is ST_INVALID. */
enum status number_add(struct scope *scope, bytes_t a, bytes_t b, bytes_t *out);
enum status number_subtract(struct scope *scope, bytes_t a, bytes_t b, bytes_t *out);
