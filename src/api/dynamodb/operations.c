#include "api/dynamodb/operations.h"

#include "api/dynamodb/account.h"
#include "api/dynamodb/items/items.h"
#include "api/dynamodb/partiql/partiql.h"
#include "api/dynamodb/read/read.h"
#include "api/dynamodb/streams/streams.h"
#include "api/dynamodb/tables/tables.h"

const struct operation dynamodb_operations[] = {
    {"GetItem", get_item, RIGHT_READ},
    {"PutItem", put_item, RIGHT_WRITE},
    {"Query", run_query, RIGHT_READ},
    {"UpdateItem", update_item, RIGHT_WRITE},
    {"DeleteItem", delete_item, RIGHT_WRITE},
    {"BatchGetItem", batch_get_item, RIGHT_READ},
    {"BatchWriteItem", batch_write_item, RIGHT_WRITE},
    {"TransactWriteItems", transact_write_items, RIGHT_WRITE},
    {"TransactGetItems", transact_get_items, RIGHT_READ},
    {"Scan", run_scan, RIGHT_READ},
    /* The router checks the right to write, if a statement turns out to need it. */
    {"ExecuteStatement", execute_statement, RIGHT_READ},
    {"BatchExecuteStatement", batch_execute_statement, RIGHT_READ},
    {"ExecuteTransaction", execute_transaction, RIGHT_READ},
    {"DescribeTable", describe_table, RIGHT_READ},
    {"CreateTable", create_table, RIGHT_WRITE},
    {"UpdateTable", update_table, RIGHT_WRITE},
    {"DeleteTable", delete_table, RIGHT_WRITE},
    {"ListTables", list_tables, RIGHT_READ},
    {"TagResource", tag_resource, RIGHT_WRITE},
    {"UntagResource", untag_resource, RIGHT_WRITE},
    {"ListTagsOfResource", list_tags_of_resource, RIGHT_READ},
    {"UpdateTimeToLive", update_time_to_live, RIGHT_WRITE},
    {"DescribeTimeToLive", describe_time_to_live, RIGHT_READ},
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
    {"GetRecords", get_records, RIGHT_READ},
    {"GetShardIterator", get_shard_iterator, RIGHT_READ},
    {"DescribeStream", describe_stream, RIGHT_READ},
    {"ListStreams", list_streams, RIGHT_READ},
    {0},
};

struct absent_feature {
    const char *reason;
    const char *operations[10];
};

static const struct absent_feature absent_features[] = {
    {"managed backups exist only in AWS",
     {"CreateBackup", "DeleteBackup", "DescribeBackup", "RestoreTableFromBackup",
      "RestoreTableToPointInTime"}},
    {"transfers through S3 exist only in AWS",
     {"DescribeExport", "DescribeImport", "ExportTableToPointInTime", "ImportTable"}},
    {"global tables exist only in AWS",
     {"CreateGlobalTable", "DescribeGlobalTable", "DescribeGlobalTableSettings",
      "DescribeTableReplicaAutoScaling", "UpdateGlobalTable", "UpdateGlobalTableSettings",
      "UpdateTableReplicaAutoScaling"}},
    {"Kinesis exists only in AWS",
     {"DisableKinesisStreamingDestination", "EnableKinesisStreamingDestination",
      "UpdateKinesisStreamingDestination"}},
    {"CloudWatch exists only in AWS", {"UpdateContributorInsights"}},
    {"IAM policies exist only in AWS", {"DeleteResourcePolicy", "PutResourcePolicy"}},
    {"it has no vector search", {"SearchVectors"}},
};

enum status dynamodb_refuse_absent(struct scope *scope, bytes_t target)
{
    if (!bytes_has_prefix(target, BYTES(DYNAMODB_TARGET_PREFIX)))
        return ST_OK;
    bytes_t name = bytes_skip(target, strlen(DYNAMODB_TARGET_PREFIX));
    for (size_t i = 0; i < COUNT_OF(absent_features); i++) {
        const struct absent_feature *feature = &absent_features[i];
        for (const char *const *operation = feature->operations; *operation; operation++) {
            if (bytes_equal(name, bytes_of(*operation)))
                return fail(scope, ST_UNSUPPORTED, "Cleave does not support %s: %s", *operation,
                            feature->reason);
        }
    }
    return ST_OK;
}
