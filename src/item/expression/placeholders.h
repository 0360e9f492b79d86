/* placeholders.h - what the parser asks of #names and :values. */
#pragma once

#include "item/expression.h"

/* Marks `key` as used. A name comes as a string. VALUE_NONE if `key` is not defined. */
struct value placeholders_use(struct placeholders *placeholders, bytes_t key);
