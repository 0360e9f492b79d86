/* map_record.h - maps and keys in the catalog's JSON. A record's maps share one list of layouts. */
#pragma once

#include "base/json_write.h"
#include "cleave/map.h"

struct layout_list {
    const struct cleave_layout **layouts;
    size_t count;
};

/* Adds the map's layouts to the list. */
void map_put(struct buffer *out, const char *name, const struct cleave_map *map,
             struct layout_list *list);
void layouts_put(struct buffer *out, const struct layout_list *list);
void range_put(struct buffer *out, const char *name, struct cleave_key_range range);

/* Reading notes a fault and carries on, so that callers check once. */
struct record_reader {
    struct arena *arena;
    struct layout_list list;
    const char *fault;
};

void record_expect(struct record_reader *reader, bool condition);

/* Comes before any map of the record. */
void layouts_read(struct record_reader *reader, const struct json *record);
struct cleave_map map_read(struct record_reader *reader, const struct json *json,
                           size_t partition_parts);
struct cleave_key_range range_read(struct record_reader *reader, const struct json *json);
