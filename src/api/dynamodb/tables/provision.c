#include "api/dynamodb/tables/provision.h"

#include "base/json_write.h"

#define UNSET (-1)

/* What DynamoDB gives a new table that is billed on demand. */
static const struct throughput default_warmth = {12000, 4000};

static const struct throughput_names {
    const char *member;
    const char *read;
    const char *write;
} names[THROUGHPUT_KINDS] = {
    [THROUGHPUT_PROVISIONED] = {"ProvisionedThroughput", "ReadCapacityUnits", "WriteCapacityUnits"},
    [THROUGHPUT_ON_DEMAND] = {"OnDemandThroughput", "MaxReadRequestUnits", "MaxWriteRequestUnits"},
    [THROUGHPUT_WARM] = {"WarmThroughput", "ReadUnitsPerSecond", "WriteUnitsPerSecond"},
};

static int64_t read_units(const struct param *throughput, enum throughput_kind kind,
                          const char *name)
{
    struct param units = kind == THROUGHPUT_PROVISIONED ? param_need(throughput, name, JSON_INTEGER)
                                                        : param_get(throughput, name, JSON_INTEGER);
    if (!units.json)
        return 0;
    if (kind != THROUGHPUT_ON_DEMAND || units.json->integer != UNSET)
        param_range(&units, 1, PROVISION_UNITS_MAX);
    return units.json->integer;
}

struct provision provision_read(const struct param *owner)
{
    struct provision provision;
    for (enum throughput_kind kind = 0; kind < THROUGHPUT_KINDS; kind++) {
        struct param throughput = param_get(owner, names[kind].member, JSON_OBJECT);
        provision.of[kind].write = read_units(&throughput, kind, names[kind].write);
        provision.of[kind].read = read_units(&throughput, kind, names[kind].read);
    }
    return provision;
}

bool provision_set(const struct provision *provision)
{
    for (enum throughput_kind kind = 0; kind < THROUGHPUT_KINDS; kind++) {
        if (throughput_set(provision->of[kind]))
            return true;
    }
    return false;
}

static int64_t merged(int64_t units, int64_t change)
{
    return change == 0 ? units : GREATEST(change, 0);
}

void provision_merge(struct provision *provision, const struct provision *change)
{
    for (enum throughput_kind kind = 0; kind < THROUGHPUT_KINDS; kind++) {
        struct throughput *throughput = &provision->of[kind];
        throughput->read = merged(throughput->read, change->of[kind].read);
        throughput->write = merged(throughput->write, change->of[kind].write);
    }
}

void provision_suit(struct provision *provision, bool on_demand)
{
    provision->of[on_demand ? THROUGHPUT_PROVISIONED : THROUGHPUT_ON_DEMAND] =
        (struct throughput){0};
}

struct throughput provision_warmth(const struct provision *provision)
{
    struct throughput provisioned = provision->of[THROUGHPUT_PROVISIONED];
    struct throughput usual = throughput_set(provisioned) ? provisioned : default_warmth;
    return (struct throughput){merged(usual.read, provision->of[THROUGHPUT_WARM].read),
                               merged(usual.write, provision->of[THROUGHPUT_WARM].write)};
}

/* Leaves the object open. */
static void put_throughput(struct buffer *out, enum throughput_kind kind,
                           struct throughput throughput)
{
    json_put_open(out, names[kind].member, '{');
    if (throughput.read > 0 || kind == THROUGHPUT_PROVISIONED)
        json_put_unsigned(out, names[kind].read, (uint64_t)throughput.read);
    if (throughput.write > 0 || kind == THROUGHPUT_PROVISIONED)
        json_put_unsigned(out, names[kind].write, (uint64_t)throughput.write);
}

void provision_store(struct buffer *out, const struct provision *provision)
{
    for (enum throughput_kind kind = 0; kind < THROUGHPUT_KINDS; kind++) {
        if (throughput_set(provision->of[kind])) {
            put_throughput(out, kind, provision->of[kind]);
            json_close(out, '}');
        }
    }
}

struct provision provision_load(const struct json *object)
{
    struct provision provision;
    for (enum throughput_kind kind = 0; kind < THROUGHPUT_KINDS; kind++) {
        const struct json *throughput = json_get(object, names[kind].member);
        provision.of[kind].read = (int64_t)json_unsigned(json_get(throughput, names[kind].read));
        provision.of[kind].write = (int64_t)json_unsigned(json_get(throughput, names[kind].write));
    }
    return provision;
}

void provision_describe(struct buffer *out, const struct provision *provision)
{
    put_throughput(out, THROUGHPUT_PROVISIONED, provision->of[THROUGHPUT_PROVISIONED]);
    json_put_unsigned(out, "NumberOfDecreasesToday", 0);
    json_close(out, '}');
    if (throughput_set(provision->of[THROUGHPUT_ON_DEMAND])) {
        put_throughput(out, THROUGHPUT_ON_DEMAND, provision->of[THROUGHPUT_ON_DEMAND]);
        json_close(out, '}');
    }
    put_throughput(out, THROUGHPUT_WARM, provision_warmth(provision));
    json_put_text(out, "Status", "ACTIVE");
    json_close(out, '}');
}
