#include "cli/bulk/repeats.h"

#include <stdlib.h>
#include <unistd.h>

#include "cli/output.h"

enum {
    BUCKET_BITS = 10,
    BLOCK_RECORDS = 255
};

struct record {
    uint64_t key_hash, place;
};

/* As it is in the file too. */
struct block {
    uint64_t before;   /* how many records the bucket has in the file, before these */
    uint64_t previous; /* where the last block of them is */
    struct record records[BLOCK_RECORDS];
};

struct repeats {
    struct scope *scope;
    struct block blocks[1 << BUCKET_BITS];
    uint8_t counts[1 << BUCKET_BITS];
    char *path; /* NULL until the file is made */
    int file;
    uint64_t file_size;
};

static void release(void *repeats)
{
    close(((struct repeats *)repeats)->file);
}

struct repeats *repeats_new(struct scope *scope)
{
    struct repeats *repeats = ARENA_NEW(&scope->arena, struct repeats, 1);
    repeats->scope = scope;
    return repeats;
}

static enum status make_file(struct repeats *repeats)
{
    const char *folder = getenv("TMPDIR");
    repeats->path = arena_printf(&repeats->scope->arena, "%s/cleave-XXXXXX",
                                 folder && *folder ? folder : "/var/tmp");
    repeats->file = mkstemp(repeats->path);
    if (repeats->file < 0)
        return output_failed(repeats->scope, repeats->path);
    unlink(repeats->path);
    arena_on_free(&repeats->scope->arena, release, repeats);
    return ST_OK;
}

enum status repeats_add(struct repeats *repeats, uint64_t key_hash, uint64_t place)
{
    size_t bucket = key_hash >> (64 - BUCKET_BITS);
    struct block *block = &repeats->blocks[bucket];
    block->records[repeats->counts[bucket]++] = (struct record){key_hash, place};
    if (repeats->counts[bucket] < BLOCK_RECORDS)
        return ST_OK;
    if (!repeats->path)
        TRY(make_file(repeats));
    TRY(output_write(repeats->scope, repeats->file, repeats->path,
                     (bytes_t){(const char *)block, sizeof *block}));
    block->before += BLOCK_RECORDS;
    block->previous = repeats->file_size;
    repeats->file_size += sizeof *block;
    repeats->counts[bucket] = 0;
    return ST_OK;
}

struct visit {
    void (*visit)(void *context, uint64_t place, uint64_t earlier);
    void *context;
    struct record *slots; /* for each key met so far, its earliest row; open addressing */
    size_t slot_count, count;
};

static struct record *slot_of(const struct visit *visit, uint64_t key_hash)
{
    for (size_t at = key_hash;; at++) {
        struct record *slot = &visit->slots[at & (visit->slot_count - 1)];
        if (slot->place == 0 || slot->key_hash == key_hash)
            return slot;
    }
}

static void grow(struct visit *visit, struct arena *arena)
{
    struct visit old = *visit;
    visit->slot_count = GREATEST(2 * old.slot_count, 2 * (size_t)(BLOCK_RECORDS + 1));
    visit->slots = ARENA_NEW(arena, struct record, visit->slot_count);
    for (size_t i = 0; i < old.slot_count; i++) {
        if (old.slots[i].place)
            *slot_of(visit, old.slots[i].key_hash) = old.slots[i];
    }
}

/* Goes from the latest row to the earliest. */
static enum status visit_bucket(struct repeats *repeats, struct visit visit, struct arena *arena,
                                size_t bucket)
{
    struct block block = repeats->blocks[bucket];
    for (size_t count = repeats->counts[bucket];; count = BLOCK_RECORDS) {
        while (count-- > 0) {
            if (2 * visit.count >= visit.slot_count)
                grow(&visit, arena);
            struct record *later = slot_of(&visit, block.records[count].key_hash);
            if (later->place)
                visit.visit(visit.context, later->place, block.records[count].place);
            visit.count += later->place == 0;
            *later = block.records[count];
        }
        if (block.before == 0)
            return ST_OK;
        if (pread(repeats->file, &block, sizeof block, (off_t)block.previous) != sizeof block)
            return fail(repeats->scope, ST_UNAVAILABLE, "cannot read %s back", repeats->path);
    }
}

enum status repeats_visit(struct repeats *repeats,
                          void (*visit)(void *context, uint64_t place, uint64_t earlier),
                          void *context)
{
    for (size_t bucket = 0; bucket < COUNT_OF(repeats->blocks); bucket++) {
        struct arena arena = {0};
        enum status status =
            visit_bucket(repeats, (struct visit){visit, .context = context}, &arena, bucket);
        arena_free(&arena);
        TRY(status);
    }
    return ST_OK;
}
