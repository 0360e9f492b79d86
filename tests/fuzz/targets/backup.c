/* The first line is a manifest's JSON, which is given the right checksum. The rest is read as the
 * file of rows, and as one block. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "cli/backup/archive.h"
#include "fuzz.h"
#include "router/backup/block.h"

static void remove_path(void *path)
{
    remove(path);
}

static void write_file(struct scope *scope, const char *directory, const char *name, bytes_t bytes)
{
    char *path = arena_printf(&scope->arena, "%s/%s", directory, name);
    FILE *file = fopen(path, "wb");
    assert(file);
    arena_on_free(&scope->arena, remove_path, path);
    fwrite(bytes.data, 1, bytes.size, file);
    fclose(file);
}

static void read_block(struct scope *scope, bytes_t block)
{
    struct row *rows;
    size_t count;
    if (block_read(scope, block, &rows, &count) != ST_OK)
        return;
    for (size_t i = 1; i < count; i++)
        assert(bytes_less(rows[i - 1].key, rows[i].key));
}

void fuzz_one(struct scope *scope, bytes_t input)
{
    struct buffer manifest = {.arena = &scope->arena};
    buffer_printf(&manifest, "cleave backup format %d\n", BACKUP_FORMAT);
    buffer_append(&manifest, fuzz_line(scope, &input));
    buffer_append_byte(&manifest, '\n');
    buffer_printf(&manifest, "%016" PRIx64 "\n", XXH3_64bits(manifest.data, manifest.size));
    read_block(scope, input);

    char *directory = mkdtemp(arena_printf(&scope->arena, "%s/cleave-fuzz-XXXXXX", P_tmpdir));
    assert(directory);
    arena_on_free(&scope->arena, remove_path, directory);
    write_file(scope, directory, "manifest", buffer_bytes(&manifest));
    write_file(scope, directory, "rows", input);
    struct archive *archive;
    struct frame frame;
    if (archive_open(scope, directory, &archive) != ST_OK)
        return;
    while (archive_read(scope, archive, &frame) == ST_OK && frame.block.size > 0)
        read_block(scope, frame.block);
}
