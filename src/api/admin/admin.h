/* admin.h - the operations behind the commands and the console: `X-Amz-Target: Cleave_1.NAME`. */
#pragma once

#include "api/operation.h"

#define ADMIN_TARGET_PREFIX "Cleave_1."

/* Ends with a zeroed entry. */
extern const struct operation admin_operations[];

enum status admin_status(struct api_call *call);
enum status admin_locate(struct api_call *call);
enum status admin_describe_map(struct api_call *call);
enum status admin_check_rows(struct api_call *call);
enum status admin_add_shard(struct api_call *call);
enum status admin_drain_shard(struct api_call *call);
enum status admin_forget_shard(struct api_call *call);
enum status admin_repartition(struct api_call *call);
enum status admin_list_moves(struct api_call *call);
enum status admin_control_moves(struct api_call *call);
enum status admin_cancel_moves(struct api_call *call);
enum status admin_hot(struct api_call *call);
enum status admin_set_cooling(struct api_call *call);
enum status admin_salt(struct api_call *call);
enum status admin_unsalt(struct api_call *call);
enum status admin_import_items(struct api_call *call);
enum status admin_export_items(struct api_call *call);
