/* follower.h - reads the stream of the registers' table as it grows, and rebuilds the table. */
#pragma once

#include "workloads/model.h"

/* With `from_empty`, the table had its stream before it had any item. */
void follower_reset(bool from_empty);

/* A write of this value was acknowledged while the table had its stream. */
void follower_expect(uint32_t value);

void follower_step(struct work *work);

/* Reads the rest, once the relay has finished, and compares the result with the table. */
void follower_check(struct work *observer);
