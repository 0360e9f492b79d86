#include "cli/bulk/loader.h"

#include "api/dynamodb/request/keys.h"
#include "cleave/hash.h"

enum {
    BATCH_SIZE = 1 << 20
};

void loader_open(struct loader *loader, const char *endpoint)
{
    loader->repeats = repeats_new(loader->scope);
    for (struct lane *lane = loader->lanes; lane < loader->lanes + LOADER_LANES; lane++) {
        lane->courier = courier_new(&loader->scope->arena, endpoint);
        lane->items.arena = &loader->scope->arena;
    }
}

static enum status accept(struct loader *loader, uint64_t key_hash, uint64_t place)
{
    loader->accepted++;
    return repeats_add(loader->repeats, key_hash, place);
}

static enum status receive(struct loader *loader, struct lane *lane)
{
    const struct json *reply;
    TRY(courier_wait(loader->scope, lane->courier, &reply));
    loader->target->number = number_at(reply, "table_number");
    struct batch *batch = &lane->sent;
    const struct json *rejections = json_get(reply, "rejected");
    FOR_EACH_JSON(rejection, rejections) {
        size_t index = LEAST(number_at(rejection, "index"), batch->count - 1);
        problems_reject(loader->problems, batch->rows[index].place, text_at(rejection, "reason"));
        batch->rows[index].place = 0;
    }
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->rows[i].place)
            TRY(accept(loader, batch->rows[i].key_hash, batch->rows[i].place));
    }
    batch->count = 0;
    return ST_OK;
}

static void send(struct loader *loader, struct lane *lane)
{
    struct buffer request = target_request(loader->target, courier_reset(lane->courier));
    json_put_boolean(&request, "dry_run", loader->filled_place <= loader->written_before);
    json_write_name(&request, BYTES("items"));
    json_write_base64(&request, buffer_bytes(&lane->items));
    lane->sent = lane->filling;
    lane->filling.count = lane->items.size = 0;
    courier_send(lane->courier, "ImportItems", request);
}

/* Waits for the batches that are away, and sends those that were filled meanwhile. */
static enum status turn(struct loader *loader)
{
    bool more = false;
    for (struct lane *lane = loader->lanes; lane < loader->lanes + LOADER_LANES; lane++) {
        enum status status = lane->sent.count > 0 ? receive(loader, lane) : ST_OK;
        loader->failed = status != ST_OK;
        TRY(status);
        more |= lane->filling.count > 0;
        if (lane->filling.count > 0)
            send(loader, lane);
    }
    if (more && loader->sent_place > loader->written_before) {
        char room[DECIMAL_DIGITS_MAX];
        checkpoint_save(loader->checkpoint, bytes_of_number(loader->sent_place, room));
    }
    loader->sent_place = loader->filled_place;
    return ST_OK;
}

enum status loader_flush(struct loader *loader)
{
    TRY(turn(loader));
    return turn(loader);
}

static enum status hash_key(struct scope *scope, const struct target *target, struct item item,
                            uint64_t *out)
{
    bytes_t key;
    for (size_t i = 0; i < target->key.count; i++) {
        bytes_t name = target->key.attributes[i].name;
        if (value_find(item.attributes, name).type == VALUE_NONE)
            return fail(scope, ST_INVALID, "the key \"%.*s\" is missing", BYTES_ARG(name));
    }
    if (item.size > ITEM_SIZE_MAX)
        return fail(scope, ST_INVALID, "the item is larger than 400 KiB");
    TRY(key_from_item(scope, &target->key, item.attributes, &key));
    *out = cleave_xxh3.position(key);
    return ST_OK;
}

enum status loader_add(struct loader *loader, struct item item, uint64_t place)
{
    struct scope scratch = {0};
    uint64_t key_hash = 0;
    bool fits = hash_key(&scratch, loader->target, item, &key_hash) == ST_OK;
    if (!fits)
        problems_reject(loader->problems, place, scratch.error);
    arena_free(&scratch.arena);
    if (!fits)
        return ST_OK;
    /* Only an index gives the router a further reason to refuse it. */
    if (place <= loader->written_before && loader->target->typed_count == loader->target->key.count)
        return accept(loader, key_hash, place);
    /* A batch is either all checked or all written. */
    if (place > loader->written_before && loader->filled_place <= loader->written_before)
        TRY(turn(loader));

    struct lane *lane = &loader->lanes[key_hash % LOADER_LANES];
    char *size = buffer_reserve(&lane->items, LEB128_SIZE_MAX);
    lane->items.size += leb128_write(size, item.attributes.size);
    buffer_append(&lane->items, item.attributes);
    lane->filling.rows[lane->filling.count].key_hash = key_hash;
    lane->filling.rows[lane->filling.count++].place = loader->filled_place = place;
    return lane->filling.count == BATCH_ITEMS || lane->items.size >= BATCH_SIZE ? turn(loader)
                                                                                : ST_OK;
}
