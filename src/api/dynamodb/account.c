#include "api/dynamodb/account.h"

#include "api/dynamodb/tables/lookup.h"
#include "api/dynamodb/tables/provision.h"
#include "item/utf8.h"
#include "router/tables.h"

enum {
    ENDPOINT_CACHE_MINUTES = 24 * 60
};

enum status describe_limits(struct api_call *call)
{
    static const char *const limits[] = {"AccountMaxReadCapacityUnits",
                                         "AccountMaxWriteCapacityUnits",
                                         "TableMaxReadCapacityUnits", "TableMaxWriteCapacityUnits"};
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        json_put_unsigned(call->reply, limits[i], PROVISION_UNITS_MAX);
    return ST_OK;
}

enum status describe_endpoints(struct api_call *call)
{
    if (call->host.size == 0 || !utf8_valid(call->host))
        return fail(call->work->scope, ST_INVALID, "The request has no usable Host header");
    json_put_open(call->reply, "Endpoints", '[');
    json_open(call->reply, '{');
    json_put_string(call->reply, "Address", call->host);
    json_put_unsigned(call->reply, "CachePeriodInMinutes", ENDPOINT_CACHE_MINUTES);
    json_close(call->reply, '}');
    json_close(call->reply, ']');
    return ST_OK;
}

enum status describe_continuous_backups(struct api_call *call)
{
    const struct table *table;
    enum status status = lookup_table(call, &table);
    if (status == ST_NOT_FOUND)
        call->error_name = "TableNotFoundException";
    TRY(status);
    json_put_open(call->reply, "ContinuousBackupsDescription", '{');
    json_put_text(call->reply, "ContinuousBackupsStatus", "DISABLED");
    json_put_open(call->reply, "PointInTimeRecoveryDescription", '{');
    json_put_text(call->reply, "PointInTimeRecoveryStatus", "DISABLED");
    json_close(call->reply, '}');
    json_close(call->reply, '}');
    return ST_OK;
}

enum status update_continuous_backups(struct api_call *call)
{
    struct checks checks = {.scope = call->work->scope};
    struct param request = param_root(&checks, call->request);
    struct param recovery = param_need(&request, "PointInTimeRecoverySpecification", JSON_OBJECT);
    bool enables =
        json_true(param_need(&recovery, "PointInTimeRecoveryEnabled", JSON_BOOLEAN).json);
    TRY(checks_verdict(&checks));
    TRY(describe_continuous_backups(call));
    if (enables)
        return fail(checks.scope, ST_UNSUPPORTED,
                    "Cleave does not support point-in-time recovery: use `cleave backup`");
    return ST_OK;
}

static enum status put_table_name(struct api_call *call, const struct table **out)
{
    TRY(lookup_table(call, out));
    json_put_string(call->reply, "TableName", (*out)->definition.name);
    return ST_OK;
}

static enum status put_empty_list(struct api_call *call, const char *name)
{
    json_put_open(call->reply, name, '[');
    json_close(call->reply, ']');
    return ST_OK;
}

enum status describe_contributor_insights(struct api_call *call)
{
    struct checks checks = {.scope = call->work->scope};
    struct param request = param_root(&checks, call->request);
    struct param index = param_get(&request, "IndexName", JSON_STRING);
    param_resource_name(&index);
    TRY(checks_verdict(&checks));
    const struct table *table;
    TRY(put_table_name(call, &table));
    if (index.json && !definition_index(&table->definition, index.json->string))
        return lookup_refuse_index(checks.scope, index.json->string);
    json_put_copy(call->reply, "IndexName", call->request);
    json_put_text(call->reply, "ContributorInsightsStatus", "DISABLED");
    return ST_OK;
}

enum status describe_kinesis_streaming_destination(struct api_call *call)
{
    const struct table *table;
    TRY(put_table_name(call, &table));
    return put_empty_list(call, "KinesisDataStreamDestinations");
}

enum status get_resource_policy(struct api_call *call)
{
    struct scope *scope = call->work->scope;
    bytes_t name, rest;
    const struct table *table;
    if (!table_arn_split(json_text(json_get(call->request, "ResourceArn")), &name, &rest))
        return fail(scope, ST_INVALID, "ResourceArn must be the ARN of a table or a stream");
    TRY(lookup_explain(scope, name, tables_load(call->work, name, &table)));
    call->error_name = "PolicyNotFoundException";
    return fail(scope, ST_NOT_FOUND,
                "Resource-based policy not found: Cleave has no such policies");
}

enum status list_backups(struct api_call *call)
{
    return put_empty_list(call, "BackupSummaries");
}

enum status list_contributor_insights(struct api_call *call)
{
    return put_empty_list(call, "ContributorInsightsSummaries");
}

enum status list_exports(struct api_call *call)
{
    return put_empty_list(call, "ExportSummaries");
}

enum status list_global_tables(struct api_call *call)
{
    return put_empty_list(call, "GlobalTables");
}

enum status list_imports(struct api_call *call)
{
    return put_empty_list(call, "ImportSummaryList");
}
