#include "fuzz.h"

#include "base/text.h"
#include "item/value_json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct scope scope = {0};
    fuzz_one(&scope, (bytes_t){(const char *)data, size});
    arena_free(&scope.arena);
    return 0;
}

bytes_t fuzz_line(struct scope *scope, bytes_t *input)
{
    bytes_t line = BYTES("");
    (void)bytes_cut(input, '\n', &line);
    return (bytes_t){memcpy(arena_alloc(&scope->arena, line.size), line.data, line.size),
                     line.size};
}

static struct item item_of_json(struct scope *scope, bytes_t text)
{
    const struct json *json;
    struct item item = {0};
    bool valid =
        json_parse(scope, text, &json) == ST_OK && item_from_json(scope, json, &item) == ST_OK;
    assert(valid);
    return item;
}

struct item fuzz_item(struct scope *scope)
{
    return item_of_json(
        scope, BYTES("{\"s\":{\"S\":\"text\"},\"n\":{\"N\":\"12.5\"},\"b\":{\"B\":\"AAE=\"},"
                     "\"t\":{\"BOOL\":true},\"z\":{\"NULL\":true},\"ss\":{\"SS\":[\"a\",\"b\"]},"
                     "\"ns\":{\"NS\":[\"1\",\"2\"]},\"bs\":{\"BS\":[\"AA==\"]},"
                     "\"l\":{\"L\":[{\"N\":\"1\"},{\"L\":[]},{\"M\":{\"a\":{\"S\":\"\"}}}]},"
                     "\"m\":{\"M\":{\"a\":{\"N\":\"9e125\"},\"l\":{\"L\":[{\"S\":\"x\"}]}}}}"));
}

void fuzz_check_item(struct scope *scope, struct item item)
{
    assert(item_well_formed(item));
    if (!item_exists(item))
        return;
    struct buffer text = {.arena = &scope->arena};
    attributes_to_json(&text, item.attributes);
    assert(bytes_equal(item_of_json(scope, buffer_bytes(&text)).attributes, item.attributes));
    struct item stored;
    enum status status = item_from_row(scope, item_to_row(&scope->arena, item), &stored);
    assert(status == ST_OK && stored.size == item.size);
    assert(bytes_equal(stored.attributes, item.attributes));
}
