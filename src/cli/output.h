/* output.h - writes files, and explains failures by their names. */
#pragma once

#include <sys/types.h>

#include "base/status.h"

/* For the failure in errno. */
enum status output_failed(struct scope *scope, const char *path);

enum status output_write(struct scope *scope, int descriptor, const char *path, bytes_t bytes);

/* Makes or replaces the file. */
enum status output_write_file(struct scope *scope, const char *path, bytes_t bytes, bool durably);

/* Makes the folders that lead to `path`. */
enum status output_make_parents(struct scope *scope, const char *path, mode_t mode);

/* Makes the name of `path` durable. */
enum status output_sync_name(struct scope *scope, const char *path);

/* As one gzip member. Several in a row are one gzip file. */
bytes_t output_gzip(struct arena *arena, bytes_t bytes);
