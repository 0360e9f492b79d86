/* read.h - the operations that read many items. */
#pragma once

#include "api/operation.h"

enum status run_query(struct api_call *call);
enum status run_scan(struct api_call *call);
