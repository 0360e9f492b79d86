/* AttributeUpdates and AttributesToGet. Their names are never paths, whatever they hold. */
#include "item/legacy.h"

#include "item/legacy/entries.h"
#include "item/value_json.h"

static enum status read_kind(struct scope *scope, const struct entry *entry, enum action_kind *out)
{
    const struct json *name;
    TRY(entry_member(scope, entry, "Action", JSON_STRING, &name));
    if (!name || bytes_equal(name->string, BYTES("PUT")))
        *out = ACTION_SET;
    else if (bytes_equal(name->string, BYTES("ADD")))
        *out = ACTION_ADD;
    else if (bytes_equal(name->string, BYTES("DELETE")))
        *out = ACTION_DELETE;
    else
        return entry_refuse_choice(scope, entry, "Action", name, "ADD, DELETE, PUT");
    return ST_OK;
}

/* ADD of a list is SET a = list_append(if_not_exists(a, []), list). */
static void turn_into_append(struct arena *arena, struct action *action)
{
    struct node *empty = node_of_value(arena, (struct value){VALUE_L, BYTES("")});
    struct node *old =
        node_of(arena, NODE_IF_NOT_EXISTS, node_of_path(arena, action->target), empty);
    action->kind = ACTION_SET;
    action->operand = node_of(arena, NODE_LIST_APPEND, old, action->operand);
}

static enum status read_action(struct scope *scope, const struct entry *entry, struct action *out)
{
    out->target = path_of_name(&scope->arena, entry->name);
    TRY(read_kind(scope, entry, &out->kind));
    const struct json *json = json_get(entry->json, "Value");
    if (!json) {
        if (out->kind != ACTION_DELETE)
            return fail(scope, ST_INVALID,
                        INVALID_PARAMETER
                        "Only DELETE action is allowed when no attribute value is specified");
        out->kind = ACTION_REMOVE;
        return ST_OK;
    }
    struct value value;
    TRY(value_from_json(scope, json, &value));
    out->operand = node_of_value(&scope->arena, value);
    if (out->kind == ACTION_SET || value_type_of_members(value.type) != VALUE_NONE)
        return ST_OK;
    if (out->kind == ACTION_DELETE || (value.type != VALUE_N && value.type != VALUE_L))
        return fail(scope, ST_INVALID, INVALID_PARAMETER "%s is not supported for the type %s",
                    out->kind == ACTION_ADD ? "ADD action" : "DELETE action with value",
                    value_type_name(value.type));
    if (value.type == VALUE_L)
        turn_into_append(&scope->arena, out);
    return ST_OK;
}

enum status legacy_attribute_updates(struct scope *scope, const struct json *updates,
                                     const struct update **out)
{
    *out = NULL;
    struct entry *entries;
    size_t count;
    TRY(entries_read(scope, "AttributeUpdates", updates, &entries, &count));
    if (count == 0)
        return ST_OK;
    struct action *actions = ARENA_NEW(&scope->arena, struct action, count);
    for (size_t i = 0; i < count; i++)
        TRY(read_action(scope, &entries[i], &actions[i]));
    struct update *update;
    TRY(update_make(scope, actions, count, &update));
    update->legacy = true;
    *out = update;
    return ST_OK;
}

enum status legacy_attributes_to_get(struct scope *scope, const struct json *names,
                                     const struct projection **out)
{
    *out = NULL;
    if (!names)
        return ST_OK;
    TRY(value_json_expect(scope, names, JSON_ARRAY, "AttributesToGet"));
    if (names->count == 0)
        return fail(scope, ST_INVALID,
                    "1 validation error detected: Value '[]' at 'attributesToGet' failed to "
                    "satisfy constraint: Member must have length greater than or equal to 1");
    struct path *paths = ARENA_NEW(&scope->arena, struct path, names->count);
    for (size_t i = 0; i < names->count; i++) {
        TRY(value_json_expect(scope, &names->children[i], JSON_STRING,
                              "a member of AttributesToGet"));
        TRY(item_check_name(scope, names->children[i].string));
        paths[i] = path_of_name(&scope->arena, names->children[i].string);
    }
    struct projection *projection = ARENA_NEW(&scope->arena, struct projection, 1);
    projection->paths =
        path_tree(&scope->arena, path_pointers(&scope->arena, paths, names->count), names->count);
    for (size_t i = 0; i < names->count; i++) {
        if (paths[i].slot != i)
            return fail(scope, ST_INVALID,
                        INVALID_PARAMETER "Duplicate value in attribute name: %.*s",
                        BYTES_ARG(names->children[i].string));
    }
    *out = projection;
    return ST_OK;
}
