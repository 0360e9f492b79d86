/* tables.h - the operations on tables themselves. */
#pragma once

#include "api/operation.h"

enum status create_table(struct api_call *call);
enum status describe_table(struct api_call *call);
enum status update_table(struct api_call *call);
enum status delete_table(struct api_call *call);
enum status list_tables(struct api_call *call);

enum status tag_resource(struct api_call *call);
enum status untag_resource(struct api_call *call);
enum status list_tags_of_resource(struct api_call *call);

enum status update_time_to_live(struct api_call *call);
enum status describe_time_to_live(struct api_call *call);
