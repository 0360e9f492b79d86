/* table_setup.h - makes the benchmark's table, or checks the one that exists. Never deletes. */
#pragma once

#include "cli/bench/operations.h"
#include "cli/client.h"

struct bench_tag {
    bytes_t key, value;
};

struct bench_tags {
    struct bench_tag *tags;
    size_t count;
};

/* Reads "KEY=VALUE,KEY=VALUE". Borrows `text`. */
enum status bench_parse_tags(struct scope *scope, const char *text, struct bench_tags *out);

/* Calls an action that takes one string. */
enum status bench_ask(struct scope *scope, struct client *client, const char *target,
                      const char *name, bytes_t value, const struct json **reply);

enum status bench_describe_table(struct scope *scope, struct client *client, const char *table,
                                 const struct json **out);

/* Returns once the table is active. One that exists must have the dataset's key, and these tags. */
enum status bench_set_up_table(struct scope *scope, struct client *client,
                               const struct bench_plan *plan, struct bench_tags tags,
                               bool *created);
