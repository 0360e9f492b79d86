/* Opening a database for writing discards the logs that it could not replay. So it is first opened
 * read-only and checked, and one that is refused is left as it was found. */
#include <dirent.h>
#include <fnmatch.h>
#include <unistd.h>

#include "shard/embedded/rocksdb/database.h"

/* Up to this size, every block is checked at the start. In a larger database, that checks each
 * file's size, footer and top index, and a damaged block fails the reads that need it. */
enum {
    FULL_CHECK_SIZE_MAX = 4 << 20
};

const char *take_error(struct scope *scope, char *error)
{
    if (!error)
        return NULL;
    char *line = arena_printf(&scope->arena, "%.*s", (int)strcspn(error, "\n"), error);
    rocksdb_free(error);
    return line;
}

static uint64_t property(rocksdb_t *rocks, const char *name)
{
    uint64_t value = 0;
    rocksdb_property_int(rocks, name, &value);
    return value;
}

struct mark mark_of(rocksdb_t *rocks)
{
    return (struct mark){rocksdb_get_latest_sequence_number(rocks),
                         property(rocks, "rocksdb.min-log-number-to-keep")};
}

static enum status damaged(struct scope *scope, const struct directory *directory, const char *why)
{
    return fail(scope, ST_DAMAGED, "data directory %s is damaged: %s", directory->path, why);
}

static enum status open_failed(struct scope *scope, const struct directory *directory, char *error)
{
    const char *why = take_error(scope, error);
    bool missing = strstr(why, "No such file") || strstr(why, "NotFound");
    if (missing || !bytes_has_prefix(bytes_of(why), BYTES("IO error")))
        return damaged(scope, directory, why);
    return fail(scope, ST_UNAVAILABLE, "cannot open data directory %s: %s", directory->path, why);
}

static char *read_every_block(rocksdb_t *rocks)
{
    rocksdb_readoptions_t *options = read_options_new(NULL, true);
    rocksdb_readoptions_set_fill_cache(options, false);
    rocksdb_iterator_t *iterator = rocksdb_create_iterator(rocks, options);
    for (rocksdb_iter_seek_to_first(iterator); rocksdb_iter_valid(iterator);)
        rocksdb_iter_next(iterator);
    char *error = NULL;
    rocksdb_iter_get_error(iterator, &error);
    rocksdb_iter_destroy(iterator);
    rocksdb_readoptions_destroy(options);
    return error;
}

static enum status check_contents(struct scope *scope, const struct directory *directory,
                                  rocksdb_t *rocks)
{
    struct mark reached = directory_read_mark(directory), found = mark_of(rocks);
    if (found.oldest_log < reached.oldest_log)
        return damaged(scope, directory, "its MANIFEST has lost its latest entries");
    if (found.sequence < reached.sequence)
        return damaged(scope, directory,
                       "acknowledged writes are missing from its log or its MANIFEST");
    bool small = property(rocks, "rocksdb.live-sst-files-size") <= FULL_CHECK_SIZE_MAX;
    char *error = small ? read_every_block(rocks) : NULL;
    return error ? open_failed(scope, directory, error) : ST_OK;
}

static enum status check(struct scope *scope, const struct directory *directory,
                         const rocksdb_options_t *options)
{
    char *error = NULL;
    rocksdb_t *rocks = rocksdb_open_for_read_only(options, directory->path, false, &error);
    if (error)
        return open_failed(scope, directory, error);
    enum status status = check_contents(scope, directory, rocks);
    rocksdb_close(rocks);
    return status;
}

/* With its log turned off, RocksDB fails to record its options, and never removes the attempts. */
static void remove_option_drafts(const struct directory *directory)
{
    DIR *listing = opendir(directory->path);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (fnmatch("OPTIONS-*.dbtmp", entry->d_name, 0) == 0)
            unlinkat(directory->descriptor, entry->d_name, 0);
    }
    closedir(listing);
}

enum status recover(struct scope *scope, struct database *database, rocksdb_options_t *options)
{
    const struct directory *directory = &database->directory;
    char *error = NULL;
    bool creates = directory->is_new && !*database->failure;
    rocksdb_options_set_create_if_missing(options, creates);
    if (creates)
        rocksdb_destroy_db(options, directory->path, &error);
    else
        TRY(check(scope, directory, options));
    if (!error)
        database->rocks = rocksdb_open(options, directory->path, &error);
    if (error)
        return open_failed(scope, directory, error);
    remove_option_drafts(directory);
    return ST_OK;
}
