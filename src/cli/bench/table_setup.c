#include "cli/bench/table_setup.h"

#include <unistd.h>

#include "base/json_write.h"

enum {
    POLL_MS = 100,
    CREATION_MS_MAX = 120000
};

static const struct {
    const char *name, *type, *role;
} key_attributes[] = {{"pk", "S", "HASH"}, {"sk", "N", "RANGE"}};

enum status bench_parse_tags(struct scope *scope, const char *text, struct bench_tags *out)
{
    *out = (struct bench_tags){0};
    while (*text) {
        size_t size = strcspn(text, ","), key_size = strcspn(text, "=");
        if (key_size == 0 || key_size >= size)
            return fail(scope, ST_INVALID, "--tags takes KEY=VALUE,..., not '%.*s'", (int)size,
                        text);
        *ARENA_PUSH(&scope->arena, out->tags, out->count) =
            (struct bench_tag){{text, key_size}, bytes_skip((bytes_t){text, size}, key_size + 1)};
        text += size + (text[size] == ',');
    }
    return ST_OK;
}

enum status bench_ask(struct scope *scope, struct client *client, const char *target,
                      const char *name, bytes_t value, const struct json **reply)
{
    struct buffer body = {.arena = &scope->arena};
    json_open(&body, '{');
    json_put_string(&body, name, value);
    json_close(&body, '}');
    return client_call(scope, client, target, buffer_bytes(&body), reply);
}

enum status bench_describe_table(struct scope *scope, struct client *client, const char *table,
                                 const struct json **out)
{
    TRY(bench_ask(scope, client, "DynamoDB_20120810.DescribeTable", "TableName", bytes_of(table),
                  out));
    *out = json_get(*out, "Table");
    return ST_OK;
}

static void write_pair(struct buffer *out, const char *name, bytes_t value, const char *other_name,
                       bytes_t other_value)
{
    json_open(out, '{');
    json_put_string(out, name, value);
    json_put_string(out, other_name, other_value);
    json_close(out, '}');
}

static bool has_pair(const struct json *list, const char *name, bytes_t value,
                     const char *other_name, bytes_t other_value)
{
    for (size_t i = 0; i < json_count(list); i++) {
        if (bytes_equal(json_text(json_get(&list->children[i], name)), value))
            return bytes_equal(json_text(json_get(&list->children[i], other_name)), other_value);
    }
    return false;
}

/* `range` may be NULL. */
static void write_index(struct buffer *out, const char *name, const char *hash, const char *range)
{
    json_open(out, '{');
    json_put_text(out, "IndexName", name);
    json_put_open(out, "KeySchema", '[');
    write_pair(out, "AttributeName", bytes_of(hash), "KeyType", BYTES("HASH"));
    if (range)
        write_pair(out, "AttributeName", bytes_of(range), "KeyType", BYTES("RANGE"));
    json_close(out, ']');
    json_put_open(out, "Projection", '{');
    json_put_text(out, "ProjectionType", "ALL");
    buffer_append(out, BYTES("}}"));
}

static enum status create(struct scope *scope, struct client *client, const struct bench_plan *plan,
                          struct bench_tags tags)
{
    struct buffer body = {.arena = &scope->arena};
    json_open(&body, '{');
    json_put_text(&body, "TableName", plan->table);
    json_put_text(&body, "BillingMode", "PAY_PER_REQUEST");
    json_put_open(&body, "AttributeDefinitions", '[');
    for (size_t i = 0; i < COUNT_OF(key_attributes); i++)
        write_pair(&body, "AttributeName", bytes_of(key_attributes[i].name), "AttributeType",
                   bytes_of(key_attributes[i].type));
    if (plan->indexes) {
        write_pair(&body, "AttributeName", BYTES("stamp"), "AttributeType", BYTES("N"));
        json_close(&body, ']');
        json_put_open(&body, "GlobalSecondaryIndexes", '[');
        write_index(&body, BENCH_INDEX_BY_PLACE, "sk", "pk");
        write_index(&body, BENCH_INDEX_BY_STAMP, "stamp", NULL);
    }
    json_close(&body, ']');
    json_put_open(&body, "KeySchema", '[');
    for (size_t i = 0; i < COUNT_OF(key_attributes); i++)
        write_pair(&body, "AttributeName", bytes_of(key_attributes[i].name), "KeyType",
                   bytes_of(key_attributes[i].role));
    json_close(&body, ']');
    if (plan->stream) {
        json_put_open(&body, "StreamSpecification", '{');
        json_put_boolean(&body, "StreamEnabled", true);
        json_put_text(&body, "StreamViewType", "NEW_IMAGE");
        json_close(&body, '}');
    }
    if (tags.count) {
        json_put_open(&body, "Tags", '[');
        for (size_t i = 0; i < tags.count; i++)
            write_pair(&body, "Key", tags.tags[i].key, "Value", tags.tags[i].value);
        json_close(&body, ']');
    }
    json_close(&body, '}');
    const struct json *reply;
    return client_call(scope, client, "DynamoDB_20120810.CreateTable", buffer_bytes(&body), &reply);
}

static enum status check_key(struct scope *scope, const char *table, const struct json *description)
{
    const struct json *schema = json_get(description, "KeySchema");
    bool same = json_count(schema) == COUNT_OF(key_attributes);
    for (size_t i = 0; i < COUNT_OF(key_attributes); i++) {
        bytes_t name = bytes_of(key_attributes[i].name);
        same &=
            has_pair(schema, "AttributeName", name, "KeyType", bytes_of(key_attributes[i].role));
        same &= has_pair(json_get(description, "AttributeDefinitions"), "AttributeName", name,
                         "AttributeType", bytes_of(key_attributes[i].type));
    }
    if (!same)
        return fail(scope, ST_IN_USE,
                    "the table %s exists, and its key is not the benchmark's; give another --table",
                    table);
    return ST_OK;
}

static enum status check_tags(struct scope *scope, struct client *client, const char *table,
                              const struct json *description, struct bench_tags tags)
{
    if (!tags.count)
        return ST_OK;
    const struct json *reply;
    TRY(bench_ask(scope, client, "DynamoDB_20120810.ListTagsOfResource", "ResourceArn",
                  json_text(json_get(description, "TableArn")), &reply));
    for (struct bench_tag *tag = tags.tags; tag < tags.tags + tags.count; tag++) {
        if (!has_pair(json_get(reply, "Tags"), "Key", tag->key, "Value", tag->value))
            return fail(scope, ST_IN_USE,
                        "the table %s exists without the tag %.*s=%.*s; give another --table",
                        table, BYTES_ARG(tag->key), BYTES_ARG(tag->value));
    }
    return ST_OK;
}

static enum status await_creation(struct scope *scope, struct client *client, const char *table)
{
    for (int waited_ms = 0; waited_ms < CREATION_MS_MAX; waited_ms += POLL_MS) {
        const struct json *description;
        enum status status = bench_describe_table(scope, client, table, &description);
        /* DynamoDB may not know of a table that it has just begun to create. */
        if (status != ST_NOT_FOUND &&
            (status != ST_OK ||
             !bytes_equal(json_text(json_get(description, "TableStatus")), BYTES("CREATING"))))
            return status;
        usleep(POLL_MS * 1000);
    }
    return fail(scope, ST_UNAVAILABLE, "the table %s is still not ready after %d seconds", table,
                CREATION_MS_MAX / 1000);
}

enum status bench_set_up_table(struct scope *scope, struct client *client,
                               const struct bench_plan *plan, struct bench_tags tags, bool *created)
{
    const char *table = plan->table;
    const struct json *description;
    enum status status = bench_describe_table(scope, client, table, &description);
    *created = status == ST_NOT_FOUND;
    if (*created) {
        TRY(create(scope, client, plan, tags));
    } else {
        TRY(status);
        TRY(check_key(scope, table, description));
        if (plan->indexes != (json_count(json_get(description, "GlobalSecondaryIndexes")) > 0))
            return fail(scope, ST_IN_USE, "the table %s exists %s indexes; give another --table",
                        table, plan->indexes ? "without" : "with");
        TRY(check_tags(scope, client, table, description, tags));
    }
    return await_creation(scope, client, table);
}
