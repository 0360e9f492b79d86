/* backup.h - the operations behind `cleave backup` and `cleave restore`. */
#pragma once

#include "api/operation.h"

enum status admin_begin_backup(struct api_call *call);
/* Its reply is not JSON, which would double the cost of a backup. */
enum status admin_read_backup(struct api_call *call);
enum status admin_end_backup(struct api_call *call);

enum status admin_begin_restore(struct api_call *call);
enum status admin_restore_table(struct api_call *call);
enum status admin_restore_rows(struct api_call *call);
enum status admin_finish_restore(struct api_call *call);
enum status admin_abandon_restore(struct api_call *call);
