#include "jobs/hot/report.h"

#include "base/base64.h"
#include "base/json_write.h"

enum {
    FIELDS = 4 /* of each sample, in one flat array */
};

static void samples_put(struct buffer *out, const char *name, const struct heat_sample *samples,
                        size_t count)
{
    json_put_open(out, name, '[');
    for (size_t i = 0; i < count; i++) {
        json_write_unsigned(out, samples[i].table);
        json_write_base64(out, samples[i].key);
        json_write_unsigned(out, samples[i].kind);
        json_write_unsigned(out, samples[i].weight);
    }
    json_close(out, ']');
}

bytes_t report_encode(struct arena *arena, const struct heat_window *window)
{
    struct buffer out = {.arena = arena};
    json_open(&out, '{');
    json_put_unsigned(&out, "duration_us", window->duration_us);
    samples_put(&out, "samples", window->samples, window->sample_count);
    samples_put(&out, "heavy", window->heavy, window->heavy_count);
    json_close(&out, '}');
    return buffer_bytes(&out);
}

static bool samples_read(struct arena *arena, const struct json *list, struct heat_sample **out,
                         size_t *count)
{
    *count = json_count(list) / FIELDS;
    *out = ARENA_NEW(arena, struct heat_sample, *count);
    for (size_t i = 0; i < *count; i++) {
        const struct json *fields = &list->children[i * FIELDS];
        struct buffer key = {.arena = arena};
        uint64_t kind = json_unsigned(&fields[2]);
        if (!base64_decode(&key, json_text(&fields[1])) || key.size == 0 || kind >= HEAT_KINDS)
            return false;
        (*out)[i] = (struct heat_sample){json_unsigned(&fields[0]), buffer_bytes(&key),
                                         (enum heat_kind)kind, json_unsigned(&fields[3])};
    }
    return true;
}

struct heat_window report_decode(struct scope *scope, bytes_t report)
{
    const struct json *json;
    if (json_parse(scope, report, &json) != ST_OK)
        return (struct heat_window){0};
    struct heat_window window = {.duration_us = json_unsigned(json_get(json, "duration_us"))};
    bool valid =
        window.duration_us > 0 &&
        samples_read(&scope->arena, json_get(json, "samples"), &window.samples,
                     &window.sample_count) &&
        samples_read(&scope->arena, json_get(json, "heavy"), &window.heavy, &window.heavy_count);
    return valid ? window : (struct heat_window){0};
}
