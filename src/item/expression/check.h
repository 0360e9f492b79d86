/* check.h - the faults of an operator or function that show without an item. */
#pragma once

#include "item/expression/tree.h"

enum {
    IN_OPERANDS_MAX = 100
};

/* How many operands a function takes; 0 if `kind` is no function's. */
size_t function_arity(enum node_kind kind);

/* Looks at the number and types of the node's own operands. A constant of VALUE_NONE passes. */
enum status node_check(struct scope *scope, const struct node *node);
