#include "item/legacy/entries.h"

#include "item/ascii.h"
#include "item/value_json.h"

enum status entries_read(struct scope *scope, const char *parameter, const struct json *map,
                         struct entry **out, size_t *count)
{
    *out = NULL;
    *count = 0;
    if (!map)
        return ST_OK;
    TRY(value_json_expect(scope, map, JSON_OBJECT, parameter));
    struct path *names = ARENA_NEW(&scope->arena, struct path, map->count);
    for (size_t i = 0; i < map->count; i++) {
        const struct json *member = &map->children[i];
        if (member->type != JSON_NULL)
            TRY(value_json_expect(scope, member, JSON_OBJECT, parameter));
        TRY(item_check_name(scope, member->name));
        names[i] = path_of_name(&scope->arena, member->name);
    }
    /* The tree tells each name where it first appeared. */
    path_tree(&scope->arena, path_pointers(&scope->arena, names, map->count), map->count);
    struct entry *entries = *out = ARENA_NEW(&scope->arena, struct entry, map->count);
    for (size_t i = 0; i < map->count; i++)
        entries[names[i].slot] =
            (struct entry){parameter, map->children[i].name, &map->children[i]};
    for (size_t i = 0; i < map->count; i++) {
        if (entries[i].json)
            entries[(*count)++] = entries[i];
    }
    return ST_OK;
}

enum status entry_member(struct scope *scope, const struct entry *entry, const char *name,
                         enum json_type type, const struct json **out)
{
    *out = json_get(entry->json, name);
    return *out ? value_json_expect(scope, *out, type, name) : ST_OK;
}

enum status entry_refuse_choice(struct scope *scope, const struct entry *entry, const char *name,
                                const struct json *value, const char *choices)
{
    struct buffer place = {.arena = &scope->arena};
    if (entry)
        buffer_printf(&place, "%c%s.%.*s.member.", ascii_lower(entry->parameter[0]),
                      entry->parameter + 1, BYTES_ARG(entry->name));
    buffer_printf(&place, "%c%s", ascii_lower(name[0]), name + 1);
    if (!value)
        return fail(scope, ST_INVALID,
                    "1 validation error detected: Value null at '%s' failed to satisfy constraint: "
                    "Member must not be null",
                    buffer_text(&place));
    return fail(scope, ST_INVALID,
                "1 validation error detected: Value '%.*s' at '%s' failed to satisfy constraint: "
                "Member must satisfy enum value set: [%s]",
                BYTES_ARG(value->string), buffer_text(&place), choices);
}
