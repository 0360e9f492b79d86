#include "api/dynamodb/items/batch.h"

#include "api/dynamodb/request/keys.h"
#include "api/dynamodb/request/table_name.h"

enum status batch_table_names(const struct param *tables, const bytes_t **out)
{
    struct scope *scope = tables->checks->scope;
    size_t count = tables->json->count;
    bytes_t *names = ARENA_NEW(&scope->arena, bytes_t, 2 * count), *sorted = names + count;
    struct checks of_names = {.scope = scope};
    for (size_t i = 0; i < count; i++) {
        struct json key = {.type = JSON_STRING, .string = tables->json->children[i].name};
        struct param name = {&of_names, &key, tables->parent, tables->name, NULL};
        names[i] = sorted[i] = param_table_name(&name);
    }
    if (of_names.fault_count > 0)
        param_refuse(tables, "Map keys must satisfy constraint: [Member must have length less than "
                             "or equal to 255, Member must have length greater than or equal to 3, "
                             "Member must satisfy regular expression pattern: [a-zA-Z0-9_.-]+]");
    TRY(checks_verdict(tables->checks));
    if (keys_repeat(sorted, count))
        return fail(scope, ST_INVALID, "Each table name or ARN can be used only once in a batch");
    *out = names;
    return ST_OK;
}
