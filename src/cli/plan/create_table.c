/* create_table.c - the AWS CLI's command for the recommended table. */
#include "cli/plan/report.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/json_write.h"
#include "cli/client.h"
#include "cli/plan/key_text.h"
#include "cli/rows/key_columns.h"
#include "cli/text.h"
#include "router/settings.h"

enum {
    TAG_VALUE_MAX = 256
};

/* In single quotes, which keep a shell from reading anything in it. */
static void append_option(struct buffer *command, const char *name, bytes_t value)
{
    value = bytes_of(text_escaped(command->arena, value));
    buffer_printf(command, " \\\n  --%s '", name);
    for (size_t i = 0; i < value.size; i++)
        buffer_append(command,
                      value.data[i] == '\'' ? BYTES("'\\''") : (bytes_t){value.data + i, 1});
    buffer_append_byte(command, '\'');
}

static void put_tag(struct buffer *out, const char *key, const char *value)
{
    json_open(out, '{');
    json_put_text(out, "Key", key);
    json_put_text(out, "Value", value);
    json_close(out, '}');
}

/* NULL if the boundaries cannot be written in a tag. The table then finds them as it fills. */
static const char *boundaries(struct arena *arena, const struct cleave_map *ranges)
{
    struct buffer words = {.arena = arena};
    for (size_t i = 1; i < ranges->span_count; i++) {
        bytes_t word = key_text_join(arena, ranges->spans[i].start, " ");
        for (size_t at = 0; at < word.size; at++) {
            if (!word.data[at] ||
                (!isalnum((uint8_t)word.data[at]) && !strchr("+-=._:/@", word.data[at])))
                return NULL;
        }
        buffer_printf(&words, "%s%.*s", i > 1 ? " " : "", BYTES_ARG(word));
    }
    return words.size > 0 && words.size <= TAG_VALUE_MAX ? buffer_text(&words) : NULL;
}

static bytes_t tags_json(struct arena *arena, const struct question *question,
                         const struct model *model)
{
    struct buffer out = {.arena = arena};
    json_open(&out, '[');
    put_tag(&out, TAG_PARTITIONING, model_is_ranged(model) ? "range" : "hash");
    const char *split_at = boundaries(arena, &model->before.ranges);
    if (split_at)
        put_tag(&out, "cleave:split-at", split_at);
    if (!model_is_ranged(model) && question->function != &cleave_xxh3)
        put_tag(&out, TAG_HASH, question->function->name);
    if (!model_is_ranged(model) && question->partitions != QUESTION_PARTITIONS)
        put_tag(&out, TAG_PLACEMENT, arena_printf(arena, "fixed:%" PRIu64, question->partitions));
    json_close(&out, ']');
    return buffer_bytes(&out);
}

const char *create_table_command(struct arena *arena, const struct question *question,
                                 const struct key_schema *key, const struct model *model)
{
    struct buffer command = {.arena = arena};
    buffer_append(&command,
                  BYTES("aws dynamodb create-table --endpoint-url " CLIENT_DEFAULT_ENDPOINT
                        " --billing-mode PAY_PER_REQUEST"));
    append_option(&command, "table-name", bytes_of(question->table));
    append_option(&command, "attribute-definitions", key_columns_json(arena, key, false));
    append_option(&command, "key-schema", key_columns_json(arena, key, true));
    append_option(&command, "tags", tags_json(arena, question, model));
    return buffer_text(&command);
}
