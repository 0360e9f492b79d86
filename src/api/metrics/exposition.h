/* exposition.h - writes metrics in Prometheus's text format.
 *
 * Labels' values are names of operations, tables and shards, whose characters need no escape.
 */
#pragma once

#include "api/metrics/metrics.h"
#include "base/buffer.h"

/* Starts the metric cleave_NAME, which is a counter if its name ends in _total. */
void exposition_family(struct buffer *out, const char *name, const char *help);

/* `labels` is such as `shard="s1"`, or empty. */
void exposition_sample(struct buffer *out, const char *name, const char *labels, double value);

/* A family of one sample. */
void exposition_single(struct buffer *out, const char *name, const char *help, double value);

/* Leaves out the tables that the grant does not cover. */
void exposition_series(struct buffer *out, const struct series_set *set, const struct grant *grant);

/* What the catalog and the shards say now, as far as they answer quickly. */
void exposition_cluster(struct buffer *out, struct work *work);
