#include "cli/bench/dataset_json.h"

#include <inttypes.h>

/* Nothing in the dataset needs an escape. */
static void put_attribute(struct buffer *out, const char *name, char type, bytes_t text)
{
    json_write_raw(out, BYTES("\""));
    buffer_append(out, bytes_of(name));
    buffer_append(out, BYTES("\":{\""));
    buffer_append_byte(out, type);
    buffer_append(out, BYTES("\":\""));
    buffer_append(out, text);
    buffer_append(out, BYTES("\"}"));
}

void dataset_put_number(struct buffer *out, const char *name, uint64_t number)
{
    char digits[DECIMAL_DIGITS_MAX];
    put_attribute(out, name, 'N', bytes_of_number(number, digits));
}

void dataset_put_partition_key(struct buffer *out, const char *name, const struct dataset *dataset,
                               uint64_t item)
{
    char key[DATASET_KEY_BYTES];
    put_attribute(out, name, 'S', dataset_partition_key(dataset, item, key));
}

void dataset_put_fill(struct buffer *out, const char *name, const struct dataset *dataset,
                      uint64_t item, uint64_t stamp)
{
    put_attribute(out, name, 'S', dataset_fill(dataset, item, stamp));
}

static void open_with_key(struct buffer *out, const struct dataset *dataset, uint64_t item)
{
    json_open(out, '{');
    dataset_put_partition_key(out, "pk", dataset, item);
    dataset_put_number(out, "sk", dataset_sort_key(dataset, item));
}

void dataset_write_key(struct buffer *out, const struct dataset *dataset, uint64_t item)
{
    open_with_key(out, dataset, item);
    json_close(out, '}');
}

void dataset_write_item(struct buffer *out, const struct dataset *dataset, uint64_t item,
                        uint64_t stamp)
{
    open_with_key(out, dataset, item);
    dataset_put_number(out, "stamp", stamp);
    dataset_put_fill(out, "fill", dataset, item, stamp);
    json_close(out, '}');
}

static bytes_t attribute(const struct json *found, const char *name, const char *type)
{
    return json_text(json_get(json_get(found, name), type));
}

bool dataset_read_number(const struct json *found, const char *name, uint64_t *out)
{
    return bytes_to_number(attribute(found, name, "N"), UINT64_MAX, out);
}

const char *dataset_describe(struct arena *arena, const struct dataset *dataset, uint64_t item)
{
    char room[DATASET_KEY_BYTES];
    bytes_t key = dataset_partition_key(dataset, item, room);
    return arena_printf(arena, "item (%.*s, %" PRIu64 ")", BYTES_ARG(key),
                        dataset_sort_key(dataset, item));
}

enum status dataset_identify(struct scope *scope, const struct dataset *dataset,
                             const struct json *found, uint64_t *item)
{
    uint64_t sort_key, stamp;
    if (!dataset_read_number(found, "sk", &sort_key) ||
        !dataset_find(dataset, attribute(found, "pk", "S"), sort_key, item))
        return fail(scope, ST_DAMAGED, "an item came back with a key that `load` does not write");
    if (!dataset_read_number(found, "stamp", &stamp) ||
        !bytes_equal(attribute(found, "fill", "S"), dataset_fill(dataset, *item, stamp)))
        return fail(scope, ST_DAMAGED, "%s is not as it was written",
                    dataset_describe(&scope->arena, dataset, *item));
    return ST_OK;
}

enum status dataset_expect(struct scope *scope, const struct dataset *dataset,
                           const struct json *found, uint64_t item)
{
    if (!found)
        return fail(scope, ST_DAMAGED, "%s is missing",
                    dataset_describe(&scope->arena, dataset, item));
    uint64_t actual;
    TRY(dataset_identify(scope, dataset, found, &actual));
    if (actual != item)
        return fail(scope, ST_DAMAGED, "%s came in place of %s",
                    dataset_describe(&scope->arena, dataset, actual),
                    dataset_describe(&scope->arena, dataset, item));
    return ST_OK;
}
