/* operator.h - what people do to a running cluster: to its shards, its moves and its tables. */
#pragma once

#include "router/work.h"

void operator_step(struct work *work);

/* Lifts any pause or throttle. */
enum status operator_release_moves(struct work *work);
