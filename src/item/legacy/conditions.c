/* Expected, QueryFilter, ScanFilter and KeyConditions: each entry compares one attribute. */
#include "item/legacy.h"

#include "item/legacy/entries.h"
#include "item/value_json.h"

#define FOR_ATTRIBUTE " for Attribute: %.*s"

enum {
    ONE_OR_MORE = -1
};

static const struct comparison {
    const char *name;
    enum node_kind kind;
    int value_count;
} comparisons[] = {
    {"EQ", NODE_EQUAL, 1},
    {"NE", NODE_NOT_EQUAL, 1},
    {"LT", NODE_LESS, 1},
    {"LE", NODE_LESS_OR_EQUAL, 1},
    {"GT", NODE_GREATER, 1},
    {"GE", NODE_GREATER_OR_EQUAL, 1},
    {"BETWEEN", NODE_BETWEEN, 2},
    {"IN", NODE_IN, ONE_OR_MORE},
    {"NULL", NODE_NOT_EXISTS, 0},
    {"NOT_NULL", NODE_EXISTS, 0},
    {"BEGINS_WITH", NODE_BEGINS_WITH, 1},
    {"CONTAINS", NODE_CONTAINS, 1},
    {"NOT_CONTAINS", NODE_NOT, 1},
};

typedef enum status entry_reader(struct scope *, const struct entry *, struct node **);

static enum status find_comparison(struct scope *scope, const struct entry *entry,
                                   const struct comparison **out)
{
    const struct json *name;
    TRY(entry_member(scope, entry, "ComparisonOperator", JSON_STRING, &name));
    for (*out = comparisons; *out < comparisons + COUNT_OF(comparisons); ++*out) {
        if (bytes_equal(json_text(name), bytes_of((*out)->name)))
            return ST_OK;
    }
    return entry_refuse_choice(scope, entry, "ComparisonOperator", name,
                               "IN, NULL, BETWEEN, LT, NOT_CONTAINS, EQ, GT, NOT_NULL, NE, LE, "
                               "BEGINS_WITH, GE, CONTAINS");
}

static bool takes_type(enum node_kind kind, enum value_type type)
{
    if (kind == NODE_BEGINS_WITH)
        return type == VALUE_S || type == VALUE_B;
    if (kind == NODE_CONTAINS)
        return type < VALUE_SS;
    return kind == NODE_EQUAL || kind == NODE_NOT_EQUAL || value_type_ordered(type);
}

static enum status check_values(struct scope *scope, const struct comparison *comparison,
                                const struct node *node)
{
    size_t count = node->count - 1;
    if (comparison->value_count == ONE_OR_MORE ? count == 0
                                               : count != (size_t)comparison->value_count)
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER "Invalid number of argument(s) for the %s ComparisonOperator",
                    comparison->name);
    const struct node *first = node->first->next;
    if (!first)
        return ST_OK;
    for (const struct node *other = first->next; other; other = other->next) {
        if (other->value.type != first->value.type)
            return fail(scope, ST_INVALID,
                        INVALID_PARAMETER
                        "AttributeValues inside AttributeValueList must be of same type");
    }
    if (!takes_type(node->kind, first->value.type))
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER
                    "ComparisonOperator %s is not valid for %s AttributeValue type",
                    comparison->name, value_type_name(first->value.type));
    if (node->kind == NODE_BETWEEN &&
        bytes_compare(first->value.payload, node->last->value.payload) > 0)
        return fail(scope, ST_INVALID,
                    "The BETWEEN condition was provided a range where the lower bound is greater "
                    "than the upper bound");
    return ST_OK;
}

/* Compares the entry's attribute with an array of AttributeValues. */
static enum status build(struct scope *scope, const struct entry *entry, enum node_kind kind,
                         const struct json *values, size_t count, struct node **out)
{
    struct arena *arena = &scope->arena;
    *out = node_of(arena, kind, node_of_path(arena, path_of_name(arena, entry->name)), NULL);
    for (size_t i = 0; i < count; i++) {
        struct value value;
        TRY(value_from_json(scope, &values[i], &value));
        node_append(*out, node_of_value(arena, value));
    }
    return ST_OK;
}

static enum status build_comparison(struct scope *scope, const struct entry *entry,
                                    const struct comparison *comparison, const struct json *values,
                                    size_t count, struct node **out)
{
    bool negated = comparison->kind == NODE_NOT;
    TRY(build(scope, entry, negated ? NODE_CONTAINS : comparison->kind, values, count, out));
    TRY(check_values(scope, comparison, *out));
    if (negated)
        *out = node_of(&scope->arena, NODE_NOT, *out, NULL);
    return ST_OK;
}

static enum status read_condition(struct scope *scope, const struct entry *entry, struct node **out)
{
    const struct json *list;
    const struct comparison *comparison;
    TRY(entry_member(scope, entry, "AttributeValueList", JSON_ARRAY, &list));
    TRY(find_comparison(scope, entry, &comparison));
    return build_comparison(scope, entry, comparison, list ? list->children : NULL,
                            json_count(list), out);
}

/* The oldest form: Value, Exists, or both. */
static enum status read_existence(struct scope *scope, const struct entry *entry,
                                  const struct json *value, const struct json *exists,
                                  struct node **out)
{
    bool present = !exists || exists->boolean;
    if (present && !value)
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER "Value must be provided when Exists is %s" FOR_ATTRIBUTE,
                    exists ? "true" : "null", BYTES_ARG(entry->name));
    if (!present && value)
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER "Value cannot be used when Exists is false" FOR_ATTRIBUTE,
                    BYTES_ARG(entry->name));
    return build(scope, entry, present ? NODE_EQUAL : NODE_NOT_EXISTS, value, present, out);
}

static enum status read_expectation(struct scope *scope, const struct entry *entry,
                                    struct node **out)
{
    const struct json *list, *exists, *value = json_get(entry->json, "Value");
    const struct comparison *comparison = NULL;
    TRY(entry_member(scope, entry, "AttributeValueList", JSON_ARRAY, &list));
    TRY(entry_member(scope, entry, "Exists", JSON_BOOLEAN, &exists));
    if (json_get(entry->json, "ComparisonOperator"))
        TRY(find_comparison(scope, entry, &comparison));

    const char *fault = NULL;
    if (list && value)
        fault = "Value and AttributeValueList cannot be used together";
    else if (comparison && exists)
        fault = "Exists and ComparisonOperator cannot be used together";
    else if (list && !comparison)
        fault = "AttributeValueList can only be used with a ComparisonOperator";
    else if (comparison && comparison->value_count != 0 && !list && !value)
        fault = arena_printf(&scope->arena,
                             "Value or AttributeValueList must be used with ComparisonOperator: %s",
                             comparison->name);
    if (fault)
        return fail(scope, ST_INVALID, INVALID_PARAMETER "%s" FOR_ATTRIBUTE, fault,
                    BYTES_ARG(entry->name));
    if (!comparison)
        return read_existence(scope, entry, value, exists, out);
    return build_comparison(scope, entry, comparison, list ? list->children : value,
                            list ? list->count : value != NULL, out);
}

static enum status read_joiner(struct scope *scope, const struct json *joiner, size_t count,
                               enum node_kind *out)
{
    *out = NODE_AND;
    if (!joiner)
        return ST_OK;
    TRY(value_json_expect(scope, joiner, JSON_STRING, "ConditionalOperator"));
    if (bytes_equal(joiner->string, BYTES("OR")))
        *out = NODE_OR;
    else if (!bytes_equal(joiner->string, BYTES("AND")))
        return entry_refuse_choice(scope, NULL, "ConditionalOperator", joiner, "OR, AND");
    if (count == 0)
        return fail(scope, ST_INVALID,
                    "ConditionalOperator cannot be used without Filter or Expected");
    if (count == 1)
        return fail(scope, ST_INVALID,
                    "ConditionalOperator can only be used when Filter or Expected has two or more "
                    "elements");
    return ST_OK;
}

static enum status read_all(struct scope *scope, const char *parameter, const struct json *map,
                            const struct json *joiner, entry_reader *read,
                            const struct condition **out)
{
    *out = NULL;
    struct entry *entries;
    size_t count;
    enum node_kind kind;
    TRY(entries_read(scope, parameter, map, &entries, &count));
    TRY(read_joiner(scope, joiner, count, &kind));
    if (count == 0)
        return ST_OK;
    struct node *root = node_of(&scope->arena, kind, NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        struct node *node;
        TRY(read(scope, &entries[i], &node));
        node_append(root, node);
    }
    return condition_make(scope, root, out);
}

enum status legacy_expected(struct scope *scope, const struct json *expected,
                            const struct json *joiner, const struct condition **out)
{
    return read_all(scope, "Expected", expected, joiner, read_expectation, out);
}

enum status legacy_filter(struct scope *scope, const char *parameter, const struct json *filter,
                          const struct json *joiner, const struct condition **out)
{
    return read_all(scope, parameter, filter, joiner, read_condition, out);
}

enum status legacy_key_conditions(struct scope *scope, const struct json *conditions,
                                  struct key_condition *out)
{
    struct entry *entries;
    TRY(entries_read(scope, "KeyConditions", conditions, &entries, &out->count));
    struct key_term *terms = ARENA_NEW(&scope->arena, struct key_term, out->count);
    out->terms = terms;
    bool indexable = true;
    for (size_t i = 0; i < out->count; i++) {
        struct node *node;
        TRY(read_condition(scope, &entries[i], &node));
        indexable &= node_to_key_term(node, &terms[i]);
    }
    if (indexable)
        return ST_OK;
    return fail(scope, ST_INVALID,
                "Attempted conditional constraint is not an indexable operation");
}
