#include "base/directories.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool directory_is_empty(const char *path)
{
    DIR *listing = opendir(path);
    if (!listing)
        return false;
    bool empty = true;
    for (struct dirent *entry; empty && (entry = readdir(listing));)
        empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
                strcmp(entry->d_name, "lost+found") == 0;
    closedir(listing);
    errno = ENOTEMPTY;
    return empty;
}

bool directory_sync_parent(int directory)
{
    int parent = openat(directory, "..", O_RDONLY | O_CLOEXEC);
    /* A parent that cannot be read was not written either: the directory was there already. */
    if (parent < 0)
        return errno == EACCES;
    bool synced = fsync(parent) == 0;
    int error = errno;
    close(parent);
    errno = error;
    return synced;
}
