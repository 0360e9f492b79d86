/* stream.h - reads the table's stream: connections are dealt among its shards, and each starts
 * again when it reaches the end. */
#pragma once

#include "cli/bench/operations.h"
#include "cli/client.h"

/* Finds where each shard of the stream starts. */
enum status bench_open_stream(struct scope *scope, struct client *client, struct bench_run *run);
