#include "api/dynamodb/request/keys.h"

#include <stdlib.h>

enum status key_check_values(struct scope *scope, const struct key_schema *schema,
                             const struct value *values, size_t count)
{
    size_t partition_size = 0, sort_size = 0;
    for (size_t i = 0; i < count; i++) {
        if (values[i].payload.size == 0)
            return fail(scope, ST_INVALID,
                        "One or more parameter values are not valid. The AttributeValue for a key "
                        "attribute cannot contain an empty %s value. Key: %.*s",
                        values[i].type == VALUE_S ? "string" : "binary",
                        BYTES_ARG(schema->attributes[i].name));
        *(i < schema->partition_count ? &partition_size : &sort_size) += value_size(values[i]);
    }
    /* The missing space is DynamoDB's. */
    if (partition_size > PARTITION_KEY_SIZE_MAX)
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER
                    "Size of hashkey has exceeded the maximum size limit of%d bytes",
                    PARTITION_KEY_SIZE_MAX);
    if (sort_size > SORT_KEY_SIZE_MAX)
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER
                    "Aggregated size of all range keys has exceeded the size limit of %d bytes",
                    SORT_KEY_SIZE_MAX);
    return ST_OK;
}

static enum status encode(struct scope *scope, const struct key_schema *schema,
                          const struct value *values, bytes_t *out)
{
    TRY(key_check_values(scope, schema, values, schema->count));
    *out = key_encode(&scope->arena, values, schema->count);
    return ST_OK;
}

static bool find_values(const struct key_schema *schema, bytes_t attributes, struct value *values)
{
    for (size_t i = 0; i < schema->count; i++) {
        values[i] = value_find(attributes, schema->attributes[i].name);
        if (values[i].type != schema->attributes[i].type)
            return false;
    }
    return true;
}

bool key_present(const struct key_schema *schema, bytes_t attributes)
{
    struct value values[KEY_ATTRIBUTES_MAX];
    return find_values(schema, attributes, values);
}

static bool find_only_values(const struct key_schema *schema, bytes_t attributes,
                             struct value *values)
{
    return value_count((struct value){VALUE_M, attributes}) == schema->count &&
           find_values(schema, attributes, values);
}

bool key_alone(const struct key_schema *schema, bytes_t attributes)
{
    struct value values[KEY_ATTRIBUTES_MAX];
    return find_only_values(schema, attributes, values);
}

enum status key_from_attributes(struct scope *scope, const struct key_schema *schema,
                                bytes_t attributes, bytes_t *out)
{
    struct value values[KEY_ATTRIBUTES_MAX];
    if (!find_only_values(schema, attributes, values))
        return fail(scope, ST_INVALID, KEY_MISMATCH);
    return encode(scope, schema, values, out);
}

enum status key_from_item(struct scope *scope, const struct key_schema *schema, bytes_t attributes,
                          bytes_t *out)
{
    struct value values[KEY_ATTRIBUTES_MAX];
    for (size_t i = 0; i < schema->count; i++) {
        const struct key_attribute *attribute = &schema->attributes[i];
        values[i] = value_find(attributes, attribute->name);
        if (values[i].type == VALUE_NONE)
            return fail(scope, ST_INVALID, INVALID_PARAMETER "Missing the key %.*s in the item",
                        BYTES_ARG(attribute->name));
        if (values[i].type != attribute->type)
            return fail(scope, ST_INVALID,
                        INVALID_PARAMETER "Type mismatch for key %.*s expected: %s actual: %s",
                        BYTES_ARG(attribute->name), value_type_name(attribute->type),
                        value_type_name(values[i].type));
    }
    return encode(scope, schema, values, out);
}

bool keys_repeat(bytes_t *keys, size_t count)
{
    if (count > 1)
        qsort(keys, count, sizeof *keys, bytes_order);
    for (size_t i = 1; i < count; i++) {
        if (bytes_equal(keys[i - 1], keys[i]))
            return true;
    }
    return false;
}
