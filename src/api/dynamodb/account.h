/* account.h - what tools ask about the service, and about features that exist only in AWS. Each
 * answer is true of Cleave: those features are off, and their lists are empty. */
#pragma once

#include "api/operation.h"

enum status describe_limits(struct api_call *call);
enum status describe_endpoints(struct api_call *call);

enum status describe_continuous_backups(struct api_call *call);
enum status update_continuous_backups(struct api_call *call);
enum status describe_contributor_insights(struct api_call *call);
enum status describe_kinesis_streaming_destination(struct api_call *call);
enum status get_resource_policy(struct api_call *call);

enum status list_backups(struct api_call *call);
enum status list_contributor_insights(struct api_call *call);
enum status list_exports(struct api_call *call);
enum status list_global_tables(struct api_call *call);
enum status list_imports(struct api_call *call);
