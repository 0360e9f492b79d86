/* provision.h - the throughput that a table or a global index asks for.
 *
 * Cleave neither bills nor throttles. It keeps these figures so that tools read back what they set.
 */
#pragma once

#include "api/dynamodb/request/param.h"

#define PROVISION_UNITS_MAX INT64_C(1000000000000)

enum throughput_kind {
    THROUGHPUT_PROVISIONED,
    THROUGHPUT_ON_DEMAND,
    THROUGHPUT_WARM,
    THROUGHPUT_KINDS
};

/* A figure that is not set is 0. */
struct throughput {
    int64_t read;
    int64_t write;
};

struct provision {
    struct throughput of[THROUGHPUT_KINDS];
};

static inline bool throughput_set(struct throughput throughput)
{
    return throughput.read != 0 || throughput.write != 0;
}

/* Reads ProvisionedThroughput, OnDemandThroughput and WarmThroughput. */
struct provision provision_read(const struct param *owner);

bool provision_set(const struct provision *provision);

/* Takes the figures that `change` sets. One of -1 unsets a figure. */
void provision_merge(struct provision *provision, const struct provision *change);

/* Drops the figures that belong to the other billing mode. */
void provision_suit(struct provision *provision, bool on_demand);

/* WarmThroughput as it was set, or else as DynamoDB would set it. */
struct throughput provision_warmth(const struct provision *provision);

/* As members that provision_load reads. */
void provision_store(struct buffer *out, const struct provision *provision);
struct provision provision_load(const struct json *object);

/* As members of a table's or an index's description. */
void provision_describe(struct buffer *out, const struct provision *provision);
