#include "api/dynamodb/operations.h"

#include "api/dynamodb/account.h"
#include "api/dynamodb/items/items.h"
#include "api/dynamodb/tables/tables.h"

const struct operation item_operations[] = {
    {"GetItem", get_item, RIGHT_READ},
    {"PutItem", put_item, RIGHT_WRITE},
    {"UpdateItem", update_item, RIGHT_WRITE},
    {"DeleteItem", delete_item, RIGHT_WRITE},
    {"BatchGetItem", batch_get_item, RIGHT_READ},
    {"BatchWriteItem", batch_write_item, RIGHT_WRITE},
    {0},
};

const struct operation table_operations[] = {
    {"DescribeTable", describe_table, RIGHT_READ},
    {"CreateTable", create_table, RIGHT_WRITE},
    {"UpdateTable", update_table, RIGHT_WRITE},
    {"DeleteTable", delete_table, RIGHT_WRITE},
    {"ListTables", list_tables, RIGHT_READ},
    {"TagResource", tag_resource, RIGHT_WRITE},
    {"UntagResource", untag_resource, RIGHT_WRITE},
    {"ListTagsOfResource", list_tags_of_resource, RIGHT_READ},
    {"DescribeLimits", describe_limits, RIGHT_READ},
    {"DescribeEndpoints", describe_endpoints, RIGHT_READ},
    {"DescribeContinuousBackups", describe_continuous_backups, RIGHT_READ},
    {"UpdateContinuousBackups", update_continuous_backups, RIGHT_WRITE},
    {"DescribeContributorInsights", describe_contributor_insights, RIGHT_READ},
    {"DescribeKinesisStreamingDestination", describe_kinesis_streaming_destination, RIGHT_READ},
    {"GetResourcePolicy", get_resource_policy, RIGHT_READ},
    {"ListBackups", list_backups, RIGHT_READ},
    {"ListContributorInsights", list_contributor_insights, RIGHT_READ},
    {"ListExports", list_exports, RIGHT_READ},
    {"ListGlobalTables", list_global_tables, RIGHT_READ},
    {"ListImports", list_imports, RIGHT_READ},
    {0},
};

const struct operation stream_operations[] = {
    {0},
};

struct absent_feature {
    const char *prefix;
    const char *reason;
    const char *operations[10];
};

static const struct absent_feature absent_features[] = {
    {DYNAMODB_TARGET_PREFIX, "it has no transactions", {"TransactGetItems", "TransactWriteItems"}},
    {DYNAMODB_TARGET_PREFIX, "it has no PartiQL", {"ExecuteTransaction"}},
    {DYNAMODB_TARGET_PREFIX, "its items do not expire", {"DescribeTimeToLive", "UpdateTimeToLive"}},
    {STREAMS_TARGET_PREFIX,
     "it has no streams",
     {"DescribeStream", "GetRecords", "GetShardIterator", "ListStreams"}},
    {DYNAMODB_TARGET_PREFIX,
     "managed backups exist only in AWS",
     {"CreateBackup", "DeleteBackup", "DescribeBackup", "RestoreTableFromBackup",
      "RestoreTableToPointInTime"}},
    {DYNAMODB_TARGET_PREFIX,
     "transfers through S3 exist only in AWS",
     {"DescribeExport", "DescribeImport", "ExportTableToPointInTime", "ImportTable"}},
    {DYNAMODB_TARGET_PREFIX,
     "global tables exist only in AWS",
     {"CreateGlobalTable", "DescribeGlobalTable", "DescribeGlobalTableSettings",
      "DescribeTableReplicaAutoScaling", "UpdateGlobalTable", "UpdateGlobalTableSettings",
      "UpdateTableReplicaAutoScaling"}},
    {DYNAMODB_TARGET_PREFIX,
     "Kinesis exists only in AWS",
     {"DisableKinesisStreamingDestination", "EnableKinesisStreamingDestination",
      "UpdateKinesisStreamingDestination"}},
    {DYNAMODB_TARGET_PREFIX, "CloudWatch exists only in AWS", {"UpdateContributorInsights"}},
    {DYNAMODB_TARGET_PREFIX,
     "IAM policies exist only in AWS",
     {"DeleteResourcePolicy", "PutResourcePolicy"}},
};

enum status dynamodb_refuse_absent(struct scope *scope, bytes_t target)
{
    for (size_t i = 0; i < COUNT_OF(absent_features); i++) {
        const struct absent_feature *feature = &absent_features[i];
        if (!bytes_has_prefix(target, bytes_of(feature->prefix)))
            continue;
        bytes_t name = bytes_skip(target, strlen(feature->prefix));
        for (const char *const *operation = feature->operations; *operation; operation++) {
            if (bytes_equal(name, bytes_of(*operation)))
                return fail(scope, ST_UNSUPPORTED, "Cleave does not support %s: %s", *operation,
                            feature->reason);
        }
    }
    return ST_OK;
}
