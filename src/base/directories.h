/* directories.h - what those who fill a new directory share. Each sets errno if it gives false. */
#pragma once

#include <stdbool.h>

/* The root of a new file system counts as empty. The error for one that is not is ENOTEMPTY. */
bool directory_is_empty(const char *path);

/* Makes the open directory's own name durable. */
bool directory_sync_parent(int directory);
