/* page_cache.h - lets an event loop read RocksDB's files, as far as the kernel has them in memory.
 *
 * Sending a read to another thread costs more than the read. But RocksDB can only be told to use
 * its own cache, or to wait for the disk. So the linker sends its calls of pread and readahead
 * here.
 */
#pragma once

#include <stdbool.h>

/* Until page_cache_leave, this thread's reads fail if they would wait for the disk. */
void page_cache_enter(void);

/* False if a read failed. Then nothing that RocksDB said meanwhile counts. */
bool page_cache_leave(void);
