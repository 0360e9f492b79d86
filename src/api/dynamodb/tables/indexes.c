#include "api/dynamodb/tables/indexes.h"

#include <stdlib.h>

#include "api/dynamodb/request/keys.h"
#include "api/dynamodb/tables/key_definition.h"
#include "api/dynamodb/tables/lookup.h"
#include "base/json_write.h"

enum {
    GLOBAL_INDEXES_MAX = 20,
    LOCAL_INDEXES_MAX = 5,
    INCLUDED_MAX = 20,        /* in one index */
    INCLUDED_TOTAL_MAX = 100, /* in all of a table's */
    INCLUDED_NAME_LENGTH_MAX = 255
};

enum projection_type {
    PROJECT_ALL,
    PROJECT_INCLUDE,
    PROJECT_KEYS_ONLY,
};

static const char *const projection_names[] = {"ALL", "INCLUDE", "KEYS_ONLY", NULL};

static void check_name(const struct param *index)
{
    struct param name = param_need(index, "IndexName", JSON_STRING);
    param_resource_name(&name);
}

static void check_index(const struct param *index)
{
    check_name(index);
    (void)key_definition_check(index, true);
    struct param projection = param_need(index, "Projection", JSON_OBJECT);
    (void)param_get_choice(&projection, "ProjectionType", projection_names, 0);
    struct param included = param_get(&projection, "NonKeyAttributes", JSON_ARRAY);
    param_length(&included, 1, INCLUDED_MAX);
    for (size_t i = 0; i < json_count(included.json); i++) {
        struct param name = param_at(&included, i, JSON_STRING);
        param_length(&name, 1, INCLUDED_NAME_LENGTH_MAX);
    }
    (void)provision_read(index);
}

const struct json *indexes_check_list(const struct param *request, bool local)
{
    struct param list = param_get(request, indexes_member(local), JSON_ARRAY);
    for (size_t i = 0; i < json_count(list.json); i++) {
        struct param index = param_at(&list, i, JSON_OBJECT);
        check_index(&index);
    }
    return list.json;
}

const struct json *indexes_check_updates(const struct param *request)
{
    struct param list = param_get(request, "GlobalSecondaryIndexUpdates", JSON_ARRAY);
    param_length(&list, 0, 2 * (size_t)GLOBAL_INDEXES_MAX);
    for (size_t i = 0; i < json_count(list.json); i++) {
        struct param element = param_at(&list, i, JSON_OBJECT);
        struct param create = param_get(&element, "Create", JSON_OBJECT);
        struct param update = param_get(&element, "Update", JSON_OBJECT);
        struct param delete = param_get(&element, "Delete", JSON_OBJECT);
        check_index(&create);
        check_name(&update);
        (void)provision_read(&update);
        check_name(&delete);
    }
    return json_count(list.json) > 0 ? list.json : NULL;
}

size_t definition_attributes(struct arena *arena, const struct table_definition *definition,
                             const struct key_attribute **out)
{
    struct key_attribute *all =
        ARENA_NEW(arena, struct key_attribute, KEY_ATTRIBUTES_MAX * (1 + definition->index_count));
    size_t count = 0, distinct = 0;
    for (size_t i = 0; i <= definition->index_count; i++) {
        const struct key_schema *key = i ? &definition->indexes[i - 1].key : &definition->key;
        memcpy(all + count, key->attributes, key->count * sizeof *all);
        count += key->count;
    }
    qsort(all, count, sizeof *all, bytes_order);
    for (size_t i = 0; i < count; i++) {
        if (distinct == 0 || !bytes_equal(all[distinct - 1].name, all[i].name))
            all[distinct++] = all[i];
    }
    *out = all;
    return distinct;
}

static bytes_t name_of(const struct json *index)
{
    return json_text(json_get(index, "IndexName"));
}

/* DynamoDB ignores a new type for an attribute that a key already has. */
static void keep_known_types(const struct draft *draft, struct key_schema *key)
{
    const struct key_attribute *known;
    size_t count = definition_attributes(&draft->scope->arena, draft->definition, &known);
    for (size_t i = 0; i < key->count; i++) {
        const struct key_attribute *same =
            bsearch(&key->attributes[i], known, count, sizeof *known, bytes_order);
        if (same)
            key->attributes[i].type = same->type;
    }
}

static enum status check_local_key(const struct draft *draft, const struct index *index)
{
    const struct key_schema *own = &index->key, *table = &draft->definition->key;
    if (own->count == own->partition_count)
        return fail(draft->scope, ST_INVALID,
                    INVALID_PARAMETER "Index KeySchema does not have a range key for index: %.*s",
                    BYTES_ARG(index->name));
    bool same = own->partition_count == table->partition_count;
    for (size_t i = 0; same && i < own->partition_count; i++)
        same = bytes_equal(own->attributes[i].name, table->attributes[i].name);
    if (same)
        return ST_OK;
    return fail(draft->scope, ST_INVALID,
                INVALID_PARAMETER
                "Index KeySchema does not have the same leading hash key as table "
                "KeySchema for index: %.*s. index hash key: %.*s, table hash key: %.*s",
                BYTES_ARG(index->name), BYTES_ARG(own->attributes[0].name),
                BYTES_ARG(table->attributes[0].name));
}

static enum status read_projection(struct scope *scope, const struct json *projection,
                                   struct index *index)
{
    const struct json *names = json_get(projection, "NonKeyAttributes");
    int type = bytes_index(json_text(json_get(projection, "ProjectionType")), projection_names,
                           COUNT_OF(projection_names) - 1);
    if (type < 0)
        return fail(scope, ST_INVALID, INVALID_PARAMETER "Unknown ProjectionType: null");
    if ((type == PROJECT_INCLUDE) != (names != NULL))
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER "ProjectionType is %s, but NonKeyAttributes is %sspecified",
                    projection_names[type], names ? "" : "not ");
    size_t count = json_count(names);
    bytes_t *included = ARENA_NEW(&scope->arena, bytes_t, count), sorted[INCLUDED_MAX];
    for (size_t i = 0; i < count; i++)
        included[i] = sorted[i] = names->children[i].string;
    if (keys_repeat(sorted, count))
        return fail(scope, ST_INVALID, INVALID_PARAMETER "Duplicate element in NonKeyAttributes");
    index->projects_all = type == PROJECT_ALL;
    index->included = included;
    index->included_count = count;
    return ST_OK;
}

static enum status provide(struct draft *draft, const struct json *index)
{
    struct checks passed = {.scope = draft->scope};
    struct param owner = param_root(&passed, index);
    struct provision change = provision_read(&owner);
    bool on_demand = draft->options.billing == BILLING_ON_DEMAND;
    if (throughput_set(change.of[on_demand ? THROUGHPUT_PROVISIONED : THROUGHPUT_ON_DEMAND]))
        return fail(draft->scope, ST_INVALID,
                    INVALID_PARAMETER
                    "%sThroughput should not be specified for index: %.*s when BillingMode is %s",
                    on_demand ? "Provisioned" : "OnDemand", BYTES_ARG(name_of(index)),
                    on_demand ? "PAY_PER_REQUEST" : "PROVISIONED");
    provision_merge(options_of_index(&draft->scope->arena, &draft->options, name_of(index)),
                    &change);
    return ST_OK;
}

/* Leaves room for one more index at the end. */
static struct index *copy_indexes(struct draft *draft, const struct index *left_out)
{
    struct table_definition *definition = draft->definition;
    struct index *copy = ARENA_NEW(&draft->scope->arena, struct index, definition->index_count + 1);
    size_t count = 0;
    for (size_t i = 0; i < definition->index_count; i++) {
        if (&definition->indexes[i] != left_out)
            copy[count++] = definition->indexes[i];
    }
    definition->indexes = copy;
    definition->index_count = count;
    return copy;
}

static enum status add_index(struct draft *draft, const struct json *json, bool local)
{
    struct table_definition *definition = draft->definition;
    struct index index = {.name = name_of(json), .local = local};
    const struct json *key = json_get(json, "KeySchema");
    bool several_attributes = !local || key_has_several_attributes(&definition->key);
    if (!several_attributes && key->count > 2)
        return fail(draft->scope, ST_INVALID,
                    "Invalid KeySchema: A local secondary index has one HASH and one RANGE key");
    TRY(key_definition_read(draft->scope, key, draft->attributes, several_attributes, &index.key));
    keep_known_types(draft, &index.key);
    if (local)
        TRY(check_local_key(draft, &index));
    TRY(read_projection(draft->scope, json_get(json, "Projection"), &index));
    if (definition_index(definition, index.name))
        return fail(draft->scope, ST_INVALID, INVALID_PARAMETER "Duplicate index name: %.*s",
                    BYTES_ARG(index.name));
    struct index *indexes = copy_indexes(draft, NULL);
    indexes[definition->index_count++] = index;
    return local ? ST_OK : provide(draft, json);
}

static enum status check_count(struct scope *scope, size_t count, bool local)
{
    if (local && count > LOCAL_INDEXES_MAX)
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER
                    "Number of LocalSecondaryIndexes exceeds per-table limit of %d",
                    LOCAL_INDEXES_MAX);
    if (count > GLOBAL_INDEXES_MAX)
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER
                    "GlobalSecondaryIndex count exceeds the per-table limit of %d",
                    GLOBAL_INDEXES_MAX);
    return ST_OK;
}

enum status indexes_add(struct draft *draft, const struct json *list, bool local)
{
    const struct key_schema *key = &draft->definition->key;
    if (!list)
        return ST_OK;
    if (list->count == 0)
        return fail(draft->scope, ST_INVALID, INVALID_PARAMETER "List of %s is empty",
                    indexes_member(local));
    if (local && key->count == key->partition_count)
        return fail(draft->scope, ST_INVALID,
                    INVALID_PARAMETER
                    "Table KeySchema does not have a range key, which is required "
                    "when specifying a LocalSecondaryIndex");
    TRY(check_count(draft->scope, list->count, local));
    for (size_t i = 0; i < list->count; i++)
        TRY(add_index(draft, &list->children[i], local));
    return ST_OK;
}

/* An element of GlobalSecondaryIndexUpdates has one of these. */
static enum status apply_update(struct draft *draft, const struct json *create,
                                const struct json *update, const struct json *delete)
{
    bytes_t name = name_of(create ? create : update ? update : delete);
    const struct index *index = definition_index(draft->definition, name);
    if (create && index)
        return fail(draft->scope, ST_INVALID,
                    INVALID_PARAMETER "Attempting to create an index which already exists");
    if (create)
        return add_index(draft, create, false);
    if (!index || index->local) {
        draft->lacks_index = true;
        return lookup_refuse_index(draft->scope, name);
    }
    if (update)
        return provide(draft, update);
    *options_of_index(&draft->scope->arena, &draft->options, name) = (struct provision){0};
    (void)copy_indexes(draft, index);
    return ST_OK;
}

enum status indexes_update(struct draft *draft, const struct json *updates)
{
    bytes_t names[2 * GLOBAL_INDEXES_MAX];
    for (size_t i = 0; i < json_count(updates); i++) {
        const struct json *create = json_get(&updates->children[i], "Create");
        const struct json *update = json_get(&updates->children[i], "Update");
        const struct json *delete = json_get(&updates->children[i], "Delete");
        if (!!create + !!update + !!delete != 1)
            return fail(
                draft->scope, ST_INVALID,
                INVALID_PARAMETER
                "One of GlobalSecondaryIndexUpdate.Update, GlobalSecondaryIndexUpdate.Create, "
                "GlobalSecondaryIndexUpdate.Delete must not be null");
        bytes_t name = names[i] = name_of(create ? create : update ? update : delete);
        if (keys_repeat(names, i + 1))
            return fail(draft->scope, ST_INVALID,
                        INVALID_PARAMETER "Only one global secondary index update per index is "
                                          "allowed simultaneously. Index: %.*s",
                        BYTES_ARG(name));
        TRY(apply_update(draft, create, update, delete));
    }
    return ST_OK;
}

enum status indexes_finish(struct draft *draft)
{
    size_t global_count = 0, included_count = 0;
    for (size_t i = 0; i < draft->definition->index_count; i++) {
        const struct index *index = &draft->definition->indexes[i];
        included_count += index->included_count;
        global_count += !index->local;
        if (index->local || draft->options.billing == BILLING_ON_DEMAND)
            continue;
        struct provision *provision =
            options_of_index(&draft->scope->arena, &draft->options, index->name);
        if (!throughput_set(provision->of[THROUGHPUT_PROVISIONED]))
            return fail(draft->scope, ST_INVALID,
                        INVALID_PARAMETER "ProvisionedThroughput must be specified for index: %.*s",
                        BYTES_ARG(index->name));
    }
    if (included_count > INCLUDED_TOTAL_MAX)
        return fail(draft->scope, ST_INVALID,
                    INVALID_PARAMETER
                    "Number of projected attributes in all indexes exceeds limit of %d, number of "
                    "projected attributes: %zu",
                    INCLUDED_TOTAL_MAX, included_count);
    return check_count(draft->scope, global_count, false);
}

void index_put_projection(struct buffer *out, const struct index *index)
{
    enum projection_type partial = index->included_count > 0 ? PROJECT_INCLUDE : PROJECT_KEYS_ONLY;
    json_put_open(out, "Projection", '{');
    json_put_text(out, "ProjectionType",
                  projection_names[index->projects_all ? PROJECT_ALL : partial]);
    if (index->included_count > 0) {
        json_put_open(out, "NonKeyAttributes", '[');
        for (size_t i = 0; i < index->included_count; i++)
            json_write_string(out, index->included[i]);
        json_close(out, ']');
    }
    json_close(out, '}');
}
