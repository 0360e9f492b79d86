#include "router/catalog/remedies_record.h"

void remedies_put(struct buffer *out, const struct remedies *remedies)
{
    json_put_open(out, "salts", '[');
    for (size_t i = 0; i < remedies->salt_count; i++) {
        json_open(out, '{');
        range_put(out, "range", remedies->salts[i].range);
        json_put_boolean(out, "manual", remedies->salts[i].manual);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_put_open(out, "shifts", '[');
    for (size_t i = 0; i < remedies->shift_count; i++) {
        json_open(out, '{');
        json_put_boolean(out, "hashed", remedies->shifts[i].hashed);
        range_put(out, "range", remedies->shifts[i].range);
        json_put_unsigned(out, "shard", remedies->shifts[i].shard);
        json_close(out, '}');
    }
    json_close(out, ']');
}

struct remedies remedies_read(struct record_reader *reader, const struct json *record)
{
    const struct json *salt_list = json_get(record, "salts");
    struct salt *salts = ARENA_NEW(reader->arena, struct salt, json_count(salt_list));
    for (size_t i = 0; i < json_count(salt_list); i++) {
        const struct json *json = &salt_list->children[i];
        salts[i] = (struct salt){range_read(reader, json_get(json, "range")),
                                 json_true(json_get(json, "manual"))};
    }
    const struct json *shift_list = json_get(record, "shifts");
    struct shift *shifts = ARENA_NEW(reader->arena, struct shift, json_count(shift_list));
    for (size_t i = 0; i < json_count(shift_list); i++) {
        const struct json *json = &shift_list->children[i];
        shifts[i] = (struct shift){json_true(json_get(json, "hashed")),
                                   range_read(reader, json_get(json, "range")),
                                   (uint32_t)json_unsigned(json_get(json, "shard"))};
    }
    return (struct remedies){salts, json_count(salt_list), shifts, json_count(shift_list)};
}
