/* Preloaded into a server by test_power_loss.py, to record what each sync made durable.
 *
 * $SYNC_RECORD is a directory. It gets a hard link to each file that is synced or listed, named by
 * its inode, and a journal with a line for each sync that has returned:
 *
 *   file INODE SIZE
 *   directory INODE NAME/INODE ...
 */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t directory_lock = PTHREAD_MUTEX_INITIALIZER;

/* Gives the file's status, or an inode of 0 if it has gone. */
static struct stat keep(int directory, const char *name)
{
    struct stat status = {0};
    char source[64], kept[PATH_MAX];
    int file = openat(directory, name, O_PATH | O_CLOEXEC);
    if (file < 0)
        return status;
    fstat(file, &status);
    snprintf(source, sizeof source, "/proc/self/fd/%d", file);
    snprintf(kept, sizeof kept, "%s/%lu", getenv("SYNC_RECORD"), status.st_ino);
    linkat(AT_FDCWD, source, AT_FDCWD, kept, AT_SYMLINK_FOLLOW);
    close(file);
    return status;
}

static void list(FILE *line, int directory)
{
    DIR *listing = fdopendir(openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    for (struct dirent *entry; (entry = readdir(listing));) {
        struct stat status =
            *entry->d_name == '.' ? (struct stat){0} : keep(directory, entry->d_name);
        if (status.st_ino)
            fprintf(line, " %s/%lu", entry->d_name, status.st_ino);
    }
    closedir(listing);
}

static int record(long call, int descriptor)
{
    char *text, path[PATH_MAX];
    size_t size;
    struct stat status;
    fstat(descriptor, &status);
    FILE *line = open_memstream(&text, &size);
    if (S_ISDIR(status.st_mode)) {
        pthread_mutex_lock(&directory_lock);
        fprintf(line, "directory %lu", status.st_ino);
        list(line, descriptor);
    } else {
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
        keep(AT_FDCWD, path);
        fprintf(line, "file %lu %ld", status.st_ino, status.st_size);
    }
    fputc('\n', line);
    fclose(line);

    snprintf(path, sizeof path, "%s/journal", getenv("SYNC_RECORD"));
    int journal = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
    if (syscall(call, descriptor) != 0 || write(journal, text, size) != (ssize_t)size)
        abort();
    close(journal);
    free(text);
    if (S_ISDIR(status.st_mode))
        pthread_mutex_unlock(&directory_lock);
    return 0;
}

int fsync(int descriptor)
{
    return record(SYS_fsync, descriptor);
}

int fdatasync(int descriptor)
{
    return record(SYS_fdatasync, descriptor);
}
