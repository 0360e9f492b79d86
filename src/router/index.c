#include "router/index.h"

#include "router/companions.h"

enum status index_table(struct work *work, const struct table *table, const struct index *index,
                        const struct table **out)
{
    return companion_get(work, table, index->storage, out);
}

bool index_projects(const struct table *table, const struct index *index, bytes_t attribute)
{
    if (index->projects_all || key_has_attribute(&index->key, attribute) ||
        key_has_attribute(&table->definition.key, attribute))
        return true;
    for (size_t i = 0; i < index->included_count; i++) {
        if (bytes_equal(index->included[i], attribute))
            return true;
    }
    return false;
}

static struct item project(struct arena *arena, const struct table *table,
                           const struct index *index, struct item item)
{
    if (index->projects_all)
        return item;
    struct buffer out = {.arena = arena};
    bytes_t name;
    for (struct value value; value_next_entry(&item.attributes, &name, &value);) {
        if (index_projects(table, index, name))
            value_append_entry(&out, name, value);
    }
    return item_of(buffer_bytes(&out));
}

enum key_fault {
    FAULT_NONE,
    FAULT_MISSING,
    FAULT_TYPE,
    FAULT_EMPTY,
    FAULT_SIZE
};

struct index_key {
    struct value values[KEY_ATTRIBUTES_MAX];
    enum key_fault faults[KEY_ATTRIBUTES_MAX];
    size_t sizes[2]; /* of the partition key, and of the sort key */
    bool valid;
};

static size_t size_limit(bool sorts)
{
    return sorts ? SORT_KEY_SIZE_MAX : PARTITION_KEY_SIZE_MAX;
}

static void read_key(const struct key_schema *schema, struct item item, struct index_key *out)
{
    out->sizes[0] = out->sizes[1] = 0;
    out->valid = true;
    for (size_t i = 0; i < schema->count; i++) {
        struct value value = value_find(item.attributes, schema->attributes[i].name);
        bool sorts = i >= schema->partition_count;
        out->values[i] = value;
        if (value.type != schema->attributes[i].type)
            out->faults[i] = value.type == VALUE_NONE ? FAULT_MISSING : FAULT_TYPE;
        else if (value.payload.size == 0)
            out->faults[i] = FAULT_EMPTY;
        else
            out->faults[i] = (out->sizes[sorts] += value_size(value)) > size_limit(sorts)
                                 ? FAULT_SIZE
                                 : FAULT_NONE;
        out->valid &= out->faults[i] == FAULT_NONE;
    }
}

struct index_entry index_entry_of(struct arena *arena, const struct table *table,
                                  const struct index *index, bytes_t key, struct item item)
{
    struct index_key found;
    read_key(&index->key, item, &found);
    if (!found.valid)
        return (struct index_entry){0};
    return (struct index_entry){
        key_join(arena, key_encode(arena, found.values, index->key.count), key),
        project(arena, table, index, item)};
}

static enum status explain(struct scope *scope, const struct index *index,
                           const struct index_key *found, size_t at)
{
    const struct key_attribute *attribute = &index->key.attributes[at];
    bool sorts = at >= index->key.partition_count;
    if (found->faults[at] == FAULT_TYPE)
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER
                    "Type mismatch for Index Key %.*s Expected: %s Actual: %s IndexName: %.*s",
                    BYTES_ARG(attribute->name), value_type_name(attribute->type),
                    value_type_name(found->values[at].type), BYTES_ARG(index->name));
    if (found->faults[at] == FAULT_EMPTY)
        return fail(scope, ST_INVALID,
                    "One or more parameter values are not valid. A value specified for a secondary "
                    "index key is not supported. The AttributeValue for a key attribute cannot "
                    "contain an empty %s value. IndexName: %.*s, IndexKey: %.*s",
                    attribute->type == VALUE_S ? "string" : "binary", BYTES_ARG(index->name),
                    BYTES_ARG(attribute->name));
    return fail(scope, ST_INVALID,
                INVALID_PARAMETER "Size limit exceeded for Index Key %.*s Actual Size: %zu bytes "
                                  "Max Size: %zu bytes IndexName: %.*s",
                BYTES_ARG(attribute->name), found->sizes[sorts], size_limit(sorts),
                BYTES_ARG(index->name));
}

enum status indexes_check(struct scope *scope, const struct table *table, struct item before,
                          struct item item)
{
    for (size_t i = 0; i < table->definition.index_count; i++) {
        const struct index *index = &table->definition.indexes[i];
        struct index_key found;
        read_key(&index->key, item, &found);
        for (size_t at = 0; !found.valid && at < index->key.count; at++) {
            if (found.faults[at] > FAULT_MISSING &&
                !value_equal(found.values[at],
                             value_find(before.attributes, index->key.attributes[at].name)))
                return explain(scope, index, &found, at);
        }
    }
    return ST_OK;
}
