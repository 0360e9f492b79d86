#include "api/dynamodb/tables/tables.h"

#include <inttypes.h>

#include "api/dynamodb/tables/description.h"
#include "api/dynamodb/tables/key_definition.h"
#include "api/dynamodb/tables/lookup.h"
#include "api/dynamodb/tables/stream_setting.h"
#include "item/item.h"

/* The request, once its constraints are checked. */
struct alteration {
    struct options_change options;
    const struct json *attributes;
    const struct json *index_updates;
    const struct json *stream;
    bool only_throughput;
    uint64_t now_us;
    struct draft draft; /* the last one tried */
};

static enum status check_request(const struct param *request, struct alteration *out)
{
    const struct options_change *change = &out->options;
    out->options = options_change_read(request);
    struct param attributes = param_get(request, "AttributeDefinitions", JSON_ARRAY);
    out->attributes = attribute_definitions_check(&attributes);
    out->index_updates = indexes_check_updates(request);
    out->stream = stream_setting_check(request);
    TRY(options_refuse_cloud_only(request));
    struct provision others = change->provision;
    others.of[THROUGHPUT_PROVISIONED] = (struct throughput){0};
    bool provisions = throughput_set(change->provision.of[THROUGHPUT_PROVISIONED]);
    out->only_throughput = change->table_class == NOT_GIVEN && change->protected == NOT_GIVEN &&
                           !provision_set(&others) && !out->index_updates && !out->stream &&
                           !json_get(request->json, "SSESpecification");
    if (out->only_throughput && !provisions && change->billing == NOT_GIVEN)
        return fail(
            request->checks->scope, ST_INVALID,
            "At least one of ProvisionedThroughput, BillingMode, UpdateStreamEnabled, "
            "GlobalSecondaryIndexUpdates or SSESpecification or ReplicaUpdates is required");
    if (change->billing == BILLING_PROVISIONED && !provisions)
        return fail(request->checks->scope, ST_INVALID,
                    INVALID_PARAMETER
                    "ProvisionedThroughput must be specified when BillingMode is PROVISIONED");
    return ST_OK;
}

static enum status check_throughput_changes(struct scope *scope, struct throughput old,
                                            struct throughput new)
{
    if (!throughput_set(old) || old.read != new.read || old.write != new.write)
        return ST_OK;
    return fail(scope, ST_INVALID,
                "The provisioned throughput for the table will not change. The requested value "
                "equals the current value. Current ReadCapacityUnits provisioned for the table: "
                "%" PRId64 ". Requested ReadCapacityUnits: %" PRId64
                ". Current WriteCapacityUnits provisioned for the table: %" PRId64
                ". Requested WriteCapacityUnits: %" PRId64
                ". Refer to the Amazon DynamoDB Developer Guide for current limits and how to "
                "request higher limits.",
                old.read, new.read, old.write, new.write);
}

static enum status alter(struct scope *scope, const struct table *table,
                         struct table_definition *definition, void *context)
{
    struct alteration *alteration = context;
    struct draft *draft = &alteration->draft;
    *draft = (struct draft){scope, alteration->attributes, definition,
                            .options = options_load(&scope->arena, &table->definition)};
    const struct throughput *provisioned = &draft->options.provision.of[THROUGHPUT_PROVISIONED];
    struct throughput old = *provisioned;
    TRY(options_apply(scope, &alteration->options, alteration->now_us, &draft->options));
    if (alteration->only_throughput)
        TRY(check_throughput_changes(scope, old, *provisioned));
    TRY(indexes_update(draft, alteration->index_updates));
    TRY(indexes_finish(draft));
    TRY(stream_setting_apply(draft, alteration->stream, false));
    return options_store(scope, &draft->options, definition);
}

enum status update_table(struct api_call *call)
{
    struct checks checks = {.scope = call->work->scope};
    struct param request = param_root(&checks, call->request);
    struct alteration alteration = {.now_us = work_wall_us(call->work)};
    bytes_t name;
    TRY(lookup_read_name(&request, &name));
    TRY(check_request(&request, &alteration));
    TRY(attribute_definitions_distinct(checks.scope, alteration.attributes));

    const struct table *table;
    enum status status = tables_alter(call->work, name, alter, &alteration, &table);
    TRY(alteration.draft.lacks_index ? status : lookup_explain(checks.scope, name, status));
    description_put(call, "TableDescription", table);
    return ST_OK;
}
