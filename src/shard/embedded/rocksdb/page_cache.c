#include "shard/embedded/rocksdb/page_cache.h"

#include <errno.h>
#include <sys/uio.h>

static _Thread_local enum {
    OUTSIDE,
    INSIDE,
    MISSED
} state;

void page_cache_enter(void)
{
    state = INSIDE;
}

bool page_cache_leave(void)
{
    bool missed = state == MISSED;
    state = OUTSIDE;
    return !missed;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names. */

ssize_t __real_pread(int file, void *buffer, size_t size, off_t offset);
ssize_t __real_readahead(int file, off_t offset, size_t size);

/* Any shortfall is a miss, as is a file system that lacks RWF_NOWAIT. The thread that reads again,
 * and may wait, finds out whether something is wrong. */
ssize_t __wrap_pread(int file, void *buffer, size_t size, off_t offset)
{
    if (state == OUTSIDE)
        return __real_pread(file, buffer, size, offset);
    struct iovec piece = {buffer, size};
    if (state == INSIDE && preadv2(file, &piece, 1, offset, RWF_NOWAIT) == (ssize_t)size)
        return (ssize_t)size;
    state = MISSED;
    errno = EAGAIN;
    return -1;
}

ssize_t __wrap_readahead(int file, off_t offset, size_t size)
{
    return state == OUTSIDE ? __real_readahead(file, offset, size) : 0;
}

/* NOLINTEND(bugprone-reserved-identifier) */
