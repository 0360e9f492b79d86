/* fuzz.h - a target: one function that must survive any bytes, and what it demands of results. */
#pragma once

#include <assert.h>

#include "base/status.h"
#include "item/item.h"

/* Each target defines it. The input is valid for the call, and the scope is freed after it. */
void fuzz_one(struct scope *scope, bytes_t input);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Takes the next line off the input, as a copy that the sanitizer watches on its own. */
bytes_t fuzz_line(struct scope *scope, bytes_t *input);

/* An item with a value of each type: s, n, b, t, z, ss, ns, bs, l and m. */
struct item fuzz_item(struct scope *scope);

/* Demands that the item is canonical, and survives its trips through JSON and a row. */
void fuzz_check_item(struct scope *scope, struct item item);
