#include "router/backup/block.h"

#include "router/packing.h"
#include "router/schema.h"

void block_add(struct buffer *block, const struct row *row)
{
    pack_number(block, row->version);
    pack_bytes(block, row->key);
    pack_bytes(block, row->value);
}

static bool may_follow(const struct row *row, bytes_t previous_key)
{
    return bytes_less(previous_key, row->key) && range_holds(KEY_RANGE_ALL, row->key) &&
           row->key.size <= SHARD_KEY_SIZE_MAX && row->version != VERSION_ABSENT &&
           row->version != VERSION_ANY;
}

enum status block_read(struct scope *scope, bytes_t block, struct row **rows, size_t *count)
{
    struct unpacker in = {.rest = block};
    *rows = NULL;
    *count = 0;
    for (bytes_t previous_key = BYTES(""); in.rest.size > 0;) {
        struct row *row = ARENA_PUSH(&scope->arena, *rows, *count);
        row->version = unpack_number(&in);
        row->key = unpack_bytes(&in);
        row->value = unpack_bytes(&in);
        if (in.damaged || *count > BLOCK_ROWS_MAX || !may_follow(row, previous_key))
            return fail(scope, ST_INVALID, "Row %zu of a block is damaged", *count);
        previous_key = row->key;
    }
    return ST_OK;
}
