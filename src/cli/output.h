/* output.h - writes files, and explains failures by their names. */
#pragma once

#include <sys/types.h>

#include "base/status.h"

/* For the failure in errno. */
enum status output_failed(struct scope *scope, const char *path);

enum status output_write(struct scope *scope, int descriptor, const char *path, bytes_t bytes);

/* Makes or replaces the file, durably. */
enum status output_write_file(struct scope *scope, const char *path, bytes_t bytes);

/* Makes or replaces the file, not durably. A failure leaves a regular file as it was. */
enum status output_replace_file(struct scope *scope, const char *path, bytes_t bytes);

/* Gives the open file the permissions of the one at `path`, if any, which it is to replace. */
void output_copy_mode(int descriptor, const char *path);

/* Makes the folders that lead to `path`. */
enum status output_make_parents(struct scope *scope, const char *path, mode_t mode);

/* Makes the name of `path` durable. */
enum status output_sync_name(struct scope *scope, const char *path);

/* As one gzip member. Several in a row are one gzip file. */
bytes_t output_gzip(struct arena *arena, bytes_t bytes);
