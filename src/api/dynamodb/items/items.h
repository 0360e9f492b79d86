/* items.h - the operations on items that are named by their keys. */
#pragma once

#include "api/operation.h"

enum status get_item(struct api_call *call);
enum status put_item(struct api_call *call);
enum status update_item(struct api_call *call);
enum status delete_item(struct api_call *call);
enum status batch_get_item(struct api_call *call);
enum status batch_write_item(struct api_call *call);
enum status transact_get_items(struct api_call *call);
enum status transact_write_items(struct api_call *call);
