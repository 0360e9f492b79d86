/* plan_options.h - the options of `cleave bench` that its twins in this folder share. */
#pragma once

#include "cli/bench/operations.h"
#include "cli/command.h"

enum {
    PLAN_CONNECTIONS_MAX = 256
};

#define PLAN_DEFAULTS                                                                \
    {                                                                                \
        .table = "items", .dataset = {200000, 1, 300}, .rows = 100, .connections = 1 \
    }

/* Rows of a table of `struct command_option`. */
// clang-format off
#define PLAN_OPTIONS(plan)                                                                         \
    {"table", "NAME", "the table", .text = &(plan)->table},                                        \
    {"items", "N", "items in it", .number = &(plan)->dataset.items, .min = 100,                    \
     .max = DATASET_ITEMS_MAX},                                                                    \
    {"item-size", "BYTES", "size of each", .size = &(plan)->dataset.item_bytes,                    \
     .min = DATASET_ITEM_BYTES_MIN, .max = DATASET_ITEM_BYTES_MAX},                                \
    {"partition-items", "N", "items that share a partition key",                                   \
     .number = &(plan)->dataset.partition_items, .min = 1, .max = DATASET_ITEMS_MAX},              \
    {"rows", "N", "items in a page or a batch", .number = &(plan)->rows, .min = 1, .max = 100},    \
    {"connections", "N", "requests in flight", .number = &(plan)->connections, .min = 1,           \
     .max = PLAN_CONNECTIONS_MAX},                                                                 \
    {"duration", "SECONDS", "when to stop", .number = &(plan)->seconds, .max = 1000000},           \
    {"operations", "N", "or after how many", .number = &(plan)->operations, .max = UINT32_MAX}
// clang-format on
