/* report.h - parts that several admin replies have. Each writes members of an open object. */
#pragma once

#include "api/operation.h"
#include "router/catalog/cluster.h"
#include "router/table.h"

/* "(removed)" for a shard that has left. */
const char *report_shard_name(const struct cluster *cluster, uint32_t id);

void report_scheme(struct buffer *out, struct scheme scheme);

/* The moves that are asked for or under way, and what holds them up. */
enum status report_moves(struct api_call *call, const struct cluster *cluster,
                         const struct table *tables, size_t count);

/* Counts the rows that would move if the cluster and the tables were as given. */
enum status report_dry_run(struct api_call *call, const struct cluster *cluster,
                           struct table *tables, size_t count);
