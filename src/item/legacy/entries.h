/* entries.h - reads the legacy parameters' maps from attribute names to objects. */
#pragma once

#include "item/expression/tree.h"

struct entry {
    const char *parameter;
    bytes_t name;
    const struct json *json; /* an object, or null */
};

/* In the request's order. Of two with one name, only the later is given. `map` may be NULL. */
enum status entries_read(struct scope *scope, const char *parameter, const struct json *map,
                         struct entry **out, size_t *count);

/* NULL if the entry has no such member. ST_MALFORMED if it has another type. */
enum status entry_member(struct scope *scope, const struct entry *entry, const char *name,
                         enum json_type type, const struct json **out);

/* Refuses `value`, which may be NULL, as the entry's member `name`: it is none of `choices`.
 * A NULL entry stands for the request. */
enum status entry_refuse_choice(struct scope *scope, const struct entry *entry, const char *name,
                                const struct json *value, const char *choices);
