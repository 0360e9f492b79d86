#include "api/dynamodb/tables/options.h"

#include <inttypes.h>

#include "base/json_write.h"
#include "item/item.h"
#include "runtime/loop.h"

static const char *const billing_names[] = {"PROVISIONED", "PAY_PER_REQUEST", NULL};
static const char *const class_names[] = {"STANDARD", "STANDARD_INFREQUENT_ACCESS", NULL};

struct options_change options_change_read(const struct param *request)
{
    struct options_change change = {.provision = provision_read(request)};
    change.billing = param_get_choice(request, "BillingMode", billing_names, NOT_GIVEN);
    change.table_class = param_get_choice(request, "TableClass", class_names, NOT_GIVEN);
    const struct json *flag = param_get(request, "DeletionProtectionEnabled", JSON_BOOLEAN).json;
    change.protected = flag ? flag->boolean : NOT_GIVEN;
    return change;
}

enum status options_refuse_cloud_only(const struct param *request)
{
    static const char *const members[][2] = {
        {"ResourcePolicy", "IAM policies exist only in AWS; limit keys with --keys"},
        {"ReplicaUpdates", "global tables exist only in AWS"},
        {"GlobalTableWitnessUpdates", "global tables exist only in AWS"},
        {"GlobalTableSourceArn", "global tables exist only in AWS"},
        {"MultiRegionConsistency", "global tables exist only in AWS"},
        {"VectorIndexes", "it has no vector search"},
        {"VectorIndexUpdates", "it has no vector search"},
    };
    struct scope *scope = request->checks->scope;
    struct param encryption = param_get(request, "SSESpecification", JSON_OBJECT);
    bool encrypts = param_get_flag(&encryption, "Enabled");
    TRY(checks_verdict(request->checks));
    if (encrypts)
        return fail(scope, ST_UNSUPPORTED,
                    "Cleave does not support SSESpecification: KMS exists only in AWS; encrypt the "
                    "shards' disks instead");
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        if (json_get(request->json, members[i][0]))
            return fail(scope, ST_UNSUPPORTED, "Cleave does not support %s: %s", members[i][0],
                        members[i][1]);
    }
    return ST_OK;
}

static enum status check_billing(struct scope *scope, const struct table_options *options,
                                 const struct provision *asked)
{
    if (options->billing == BILLING_ON_DEMAND && throughput_set(asked->of[THROUGHPUT_PROVISIONED]))
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER "Neither ReadCapacityUnits nor WriteCapacityUnits can be "
                                      "specified when BillingMode is PAY_PER_REQUEST");
    if (options->billing == BILLING_ON_DEMAND)
        return ST_OK;
    if (throughput_set(asked->of[THROUGHPUT_ON_DEMAND]))
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER
                    "OnDemandThroughput cannot be specified when BillingMode is PROVISIONED");
    if (!throughput_set(options->provision.of[THROUGHPUT_PROVISIONED]))
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER "ReadCapacityUnits and WriteCapacityUnits must both be "
                                      "specified when BillingMode is PROVISIONED");
    return ST_OK;
}

enum status options_apply(struct scope *scope, const struct options_change *change, uint64_t now_us,
                          struct table_options *options)
{
    if (change->billing == BILLING_ON_DEMAND && options->billing != BILLING_ON_DEMAND)
        options->on_demand_since_us = now_us;
    if (change->billing != NOT_GIVEN)
        options->billing = change->billing;
    if (change->table_class != NOT_GIVEN)
        options->table_class = change->table_class;
    if (change->protected != NOT_GIVEN)
        options->protected = change->protected;
    provision_merge(&options->provision, &change->provision);
    provision_suit(&options->provision, options->billing == BILLING_ON_DEMAND);
    for (size_t i = 0; i < options->index_count; i++)
        provision_suit(&options->indexes[i].provision, options->billing == BILLING_ON_DEMAND);
    return check_billing(scope, options, &change->provision);
}

struct provision *options_of_index(struct arena *arena, struct table_options *options, bytes_t name)
{
    for (size_t i = 0; i < options->index_count; i++) {
        if (bytes_equal(options->indexes[i].name, name))
            return &options->indexes[i].provision;
    }
    struct index_provision *added = ARENA_PUSH(arena, options->indexes, options->index_count);
    added->name = name;
    return &added->provision;
}

struct table_options options_load(struct arena *arena, const struct table_definition *definition)
{
    const struct json *stored = definition->description;
    struct table_options options = {
        .on_demand_since_us = json_unsigned(json_get(stored, "OnDemandSinceUs")),
        .provision = provision_load(stored),
        .table_class = bytes_index(json_text(json_get(stored, "TableClass")), class_names,
                                   COUNT_OF(class_names) - 1),
        .protected = json_true(json_get(stored, "DeletionProtectionEnabled")),
        .last_stream_label = json_text(json_get(stored, "LastStreamLabel")),
    };
    bool provisioned = throughput_set(options.provision.of[THROUGHPUT_PROVISIONED]);
    options.billing = provisioned ? BILLING_PROVISIONED : BILLING_ON_DEMAND;
    const struct json *indexes = json_get(stored, "Indexes");
    for (size_t i = 0; i < json_count(indexes); i++)
        *options_of_index(arena, &options, indexes->children[i].name) =
            provision_load(&indexes->children[i]);
    return options;
}

enum status options_store(struct scope *scope, const struct table_options *options,
                          struct table_definition *definition)
{
    struct buffer out = {.arena = &scope->arena};
    json_open(&out, '{');
    json_put_unsigned(&out, "OnDemandSinceUs", options->on_demand_since_us);
    provision_store(&out, &options->provision);
    if (options->table_class != NOT_GIVEN)
        json_put_text(&out, "TableClass", class_names[options->table_class]);
    json_put_boolean(&out, "DeletionProtectionEnabled", options->protected);
    if (options->last_stream_label.size > 0)
        json_put_string(&out, "LastStreamLabel", options->last_stream_label);
    json_put_open(&out, "Indexes", '{');
    for (size_t i = 0; i < options->index_count; i++) {
        if (!provision_set(&options->indexes[i].provision))
            continue;
        json_write_name(&out, options->indexes[i].name);
        json_open(&out, '{');
        provision_store(&out, &options->indexes[i].provision);
        json_close(&out, '}');
    }
    json_close(&out, '}');
    json_close(&out, '}');
    return json_parse(scope, buffer_bytes(&out), &definition->description);
}

void time_put(struct buffer *out, const char *name, uint64_t time_us)
{
    json_write_name(out, bytes_of(name));
    buffer_printf(out, "%" PRIu64 ".%03" PRIu64, time_us / SECOND_US,
                  time_us % SECOND_US / MILLISECOND_US);
}

void options_describe(struct buffer *out, const struct table_options *options)
{
    provision_describe(out, &options->provision);
    if (options->on_demand_since_us > 0 || options->billing == BILLING_ON_DEMAND) {
        json_put_open(out, "BillingModeSummary", '{');
        json_put_text(out, "BillingMode", billing_names[options->billing]);
        time_put(out, "LastUpdateToPayPerRequestDateTime", options->on_demand_since_us);
        json_close(out, '}');
    }
    if (options->table_class != NOT_GIVEN) {
        json_put_open(out, "TableClassSummary", '{');
        json_put_text(out, "TableClass", class_names[options->table_class]);
        json_close(out, '}');
    }
    json_put_boolean(out, "DeletionProtectionEnabled", options->protected);
}
