#include "api/dynamodb/tables/stream_setting.h"

#include "api/dynamodb/request/table_name.h"
#include "item/item.h"

enum {
    WRITE_UNITS_PER_SHARD = 1000 /* what one of DynamoDB's partitions, and so shards, takes */
};

const struct json *stream_setting_check(const struct param *request)
{
    static const char *const views[] = {"NEW_IMAGE", "OLD_IMAGE", "NEW_AND_OLD_IMAGES", "KEYS_ONLY",
                                        NULL};
    struct param specification = param_get(request, "StreamSpecification", JSON_OBJECT);
    (void)param_need(&specification, "StreamEnabled", JSON_BOOLEAN);
    (void)param_get_choice(&specification, "StreamViewType", views, 0);
    return specification.json;
}

static uint32_t choose_shard_count(const struct table_options *options)
{
    int64_t units = provision_warmth(&options->provision).write;
    return (uint32_t)LEAST((units - 1) / WRITE_UNITS_PER_SHARD + 1, STREAM_SHARDS_MAX);
}

enum status stream_setting_apply(struct draft *draft, const struct json *specification, bool is_new)
{
    if (!specification)
        return ST_OK;
    struct table_definition *definition = draft->definition;
    bool enables = json_true(json_get(specification, "StreamEnabled"));
    enum stream_view view = stream_view_named(json_text(json_get(specification, "StreamViewType")));
    if (enables && view == STREAM_NONE)
        return fail(draft->scope, ST_INVALID,
                    INVALID_PARAMETER
                    "StreamViewType must be specified when StreamEnabled is true");
    if (!enables && view != STREAM_NONE && is_new)
        return fail(draft->scope, ST_INVALID,
                    INVALID_PARAMETER
                    "StreamViewType cannot be specified when StreamEnabled is false");
    if (!is_new && enables == (definition->stream.view != STREAM_NONE))
        return fail(draft->scope, ST_INVALID, "Table %s: TableName: %.*s",
                    enables ? "already has an enabled stream" : "has no stream to disable",
                    BYTES_ARG(definition->name));
    draft->options.last_stream_label = definition->stream.label;
    definition->stream = (struct stream_setting){0};
    if (enables)
        definition->stream = (struct stream_setting){
            .view = view, .shard_count = choose_shard_count(&draft->options)};
    return ST_OK;
}

void stream_setting_describe(struct buffer *out, const struct table_definition *definition,
                             const struct table_options *options)
{
    bytes_t label = options->last_stream_label;
    if (definition->stream.view != STREAM_NONE) {
        label = definition->stream.label;
        json_put_open(out, "StreamSpecification", '{');
        json_put_boolean(out, "StreamEnabled", true);
        json_put_text(out, "StreamViewType", stream_view_name(definition->stream.view));
        json_close(out, '}');
    }
    if (label.size > 0) {
        json_put_string(out, "LatestStreamLabel", label);
        json_put_text(out, "LatestStreamArn",
                      table_part_arn(out->arena, definition->name, "stream", label));
    }
}
