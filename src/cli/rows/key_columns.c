#include "cli/rows/key_columns.h"

#include "base/json_write.h"

bytes_t key_columns_first(const char *text)
{
    bytes_t name = {text, strcspn(text, ",")};
    spelling_take(&name);
    return name;
}

static enum status find_one(struct rows *rows, bytes_t name, struct column **out)
{
    enum spelling spelling = spelling_take(&name);
    TRY(rows_column(rows, name, out));
    if (spelling != SPELLING_GUESSED_TEXT)
        rows_declare(*out, spelling);
    return ST_OK;
}

enum status key_columns_declare(struct scope *scope, struct rows *rows, const char *text)
{
    /* A comma ends a declaration only after a type, so names may hold commas. */
    for (bytes_t part = {text, 0};; part.size++) {
        char next = part.data[part.size];
        bytes_t name = part;
        if ((next == ',' || next == 0) && spelling_take(&name) != SPELLING_GUESSED_TEXT) {
            struct column *column;
            TRY(find_one(rows, part, &column));
            if (next == 0)
                return ST_OK;
            return key_columns_declare(scope, rows, part.data + part.size + 1);
        }
        if (next == 0)
            return fail(scope, ST_INVALID, "'%s' should end in :S, :N, :B, :JSON or :DYNAMODB",
                        text);
    }
}

static bool is_among(const struct column *column, struct column *const *columns, size_t count)
{
    while (count > 0 && columns[count - 1] != column)
        count--;
    return count > 0;
}

enum status key_columns_find(struct scope *scope, struct rows *rows, const char *text,
                             struct column *columns[KEY_ATTRIBUTES_MAX], size_t *count)
{
    /* A column's own name may hold a comma. */
    struct column *column;
    bool whole = find_one(rows, bytes_of(text), &column) == ST_OK;
    for (size_t parts = 1;; parts++) {
        bytes_t name = {text, whole ? strlen(text) : strcspn(text, ",")};
        if (parts > CLEAVE_KEY_PARTS_MAX)
            return fail(scope, ST_INVALID, "a partition or sort key has at most %d columns",
                        CLEAVE_KEY_PARTS_MAX);
        TRY(find_one(rows, name, &column));
        if (!is_among(column, columns, *count))
            columns[(*count)++] = column;
        if (text[name.size] == 0)
            return ST_OK;
        text += name.size + 1;
    }
}

enum status key_columns_schema(struct scope *scope, struct arena *arena, struct rows *rows,
                               const char *partition, const char *sort, struct key_schema *out)
{
    struct column *columns[KEY_ATTRIBUTES_MAX];
    size_t count = 0;
    TRY(key_columns_find(scope, rows, partition, columns, &count));
    *out = (struct key_schema){.partition_count = count};
    if (sort)
        TRY(key_columns_find(scope, rows, sort, columns, &count));
    out->count = count;
    for (size_t i = 0; i < count; i++)
        out->attributes[i] =
            (struct key_attribute){arena_copy(arena, columns[i]->name), columns[i]->type};
    return ST_OK;
}

enum status key_columns_bind(struct rows *rows, const struct key_schema *schema,
                             struct column *columns[KEY_ATTRIBUTES_MAX])
{
    for (size_t i = 0; i < schema->count; i++) {
        TRY(rows_column(rows, schema->attributes[i].name, &columns[i]));
        columns[i]->declared |= columns[i]->type != schema->attributes[i].type;
        columns[i]->type = schema->attributes[i].type;
    }
    return ST_OK;
}

bytes_t key_columns_json(struct arena *arena, const struct key_schema *key, bool roles)
{
    struct buffer out = {.arena = arena};
    json_open(&out, '[');
    for (size_t i = 0; i < key->count; i++) {
        json_open(&out, '{');
        json_put_string(&out, "AttributeName", key->attributes[i].name);
        if (roles)
            json_put_text(&out, "KeyType", i < key->partition_count ? "HASH" : "RANGE");
        else
            json_put_text(&out, "AttributeType", value_type_name(key->attributes[i].type));
        json_close(&out, '}');
    }
    json_close(&out, ']');
    return buffer_bytes(&out);
}
