#include "router/catalog/definition_record.h"

static void key_put(struct buffer *out, const struct key_schema *key)
{
    json_put_unsigned(out, "partition_parts", key->partition_count);
    json_put_open(out, "key", '{');
    for (size_t i = 0; i < key->count; i++) {
        json_write_name(out, key->attributes[i].name);
        json_write_string(out, bytes_of(value_type_name(key->attributes[i].type)));
    }
    json_close(out, '}');
}

static void key_read(struct record_reader *reader, const struct json *json, struct key_schema *out)
{
    const struct json *key = json_get(json, "key");
    out->partition_count = json_unsigned(json_get(json, "partition_parts"));
    out->count = LEAST(json_count(key), KEY_ATTRIBUTES_MAX);
    record_expect(reader, out->partition_count > 0 && out->partition_count <= out->count);
    for (size_t i = 0; i < out->count; i++) {
        const struct json *attribute = &key->children[i];
        out->attributes[i] =
            (struct key_attribute){attribute->name, value_type_named(json_text(attribute))};
        record_expect(reader, value_type_ordered(out->attributes[i].type));
    }
}

static void index_put(struct buffer *out, const struct index *index)
{
    json_write_name(out, index->name);
    json_open(out, '{');
    key_put(out, &index->key);
    json_put_boolean(out, "local", index->local);
    json_put_boolean(out, "projects_all", index->projects_all);
    json_put_open(out, "included", '[');
    for (size_t i = 0; i < index->included_count; i++)
        json_write_string(out, index->included[i]);
    json_close(out, ']');
    json_put_string(out, "storage", index->storage);
    json_put_boolean(out, "backfilling", index->backfilling);
    json_close(out, '}');
}

static void index_read(struct record_reader *reader, const struct json *json, struct index *out)
{
    const struct json *names = json_get(json, "included");
    bytes_t *included = ARENA_NEW(reader->arena, bytes_t, json_count(names));
    for (size_t i = 0; i < json_count(names); i++)
        included[i] = json_text(&names->children[i]);
    *out = (struct index){
        .name = json->name,
        .local = json_true(json_get(json, "local")),
        .projects_all = json_true(json_get(json, "projects_all")),
        .included = included,
        .included_count = json_count(names),
        .storage = json_text(json_get(json, "storage")),
        .backfilling = json_true(json_get(json, "backfilling")),
    };
    key_read(reader, json, &out->key);
    record_expect(reader, out->storage.size > 0);
}

static void stream_put(struct buffer *out, const struct stream_setting *stream)
{
    json_put_open(out, "stream", '{');
    json_put_text(out, "view", stream_view_name(stream->view));
    json_put_unsigned(out, "shards", stream->shard_count);
    json_put_string(out, "label", stream->label);
    json_put_unsigned(out, "closed_us", stream->closed_us);
    json_close(out, '}');
}

static struct stream_setting stream_setting_read(struct record_reader *reader,
                                                 const struct json *json)
{
    uint64_t shards = json_unsigned(json_get(json, "shards"));
    struct stream_setting stream = {stream_view_named(json_text(json_get(json, "view"))),
                                    (uint32_t)shards, json_text(json_get(json, "label")),
                                    json_unsigned(json_get(json, "closed_us"))};
    record_expect(reader, !json || (stream.view != STREAM_NONE && shards > 0 &&
                                    shards <= STREAM_SHARDS_MAX && stream.label.size > 0));
    return stream;
}

void definition_put(struct buffer *out, const struct table_definition *definition)
{
    json_put_string(out, "name", definition->name);
    key_put(out, &definition->key);
    json_put_open(out, "tags", '{');
    for (size_t i = 0; i < definition->tag_count; i++) {
        json_write_name(out, definition->tags[i].key);
        json_write_string(out, definition->tags[i].value);
    }
    json_close(out, '}');
    if (definition->description) {
        json_write_name(out, BYTES("description"));
        json_write_tree(out, definition->description);
    }
    json_put_open(out, "indexes", '{');
    for (size_t i = 0; i < definition->index_count; i++)
        index_put(out, &definition->indexes[i]);
    json_close(out, '}');
    if (definition->stream.view != STREAM_NONE)
        stream_put(out, &definition->stream);
    if (definition->expiry_attribute.size > 0)
        json_put_string(out, "expiry_attribute", definition->expiry_attribute);
    json_put_boolean(out, "guarded", definition->guarded);
    if (definition->owner.size > 0) {
        json_put_open(out, "owner", '{');
        json_put_string(out, "name", definition->owner);
        key_put(out, &definition->owner_key);
        json_close(out, '}');
    }
}

void definition_read(struct record_reader *reader, const struct json *json,
                     struct table_definition *out)
{
    const struct json *tags = json_get(json, "tags"), *indexes = json_get(json, "indexes");
    struct tag *tag_list = ARENA_NEW(reader->arena, struct tag, json_count(tags));
    for (size_t i = 0; i < json_count(tags); i++)
        tag_list[i] = (struct tag){tags->children[i].name, json_text(&tags->children[i])};
    struct index *index_list = ARENA_NEW(reader->arena, struct index, json_count(indexes));
    for (size_t i = 0; i < json_count(indexes); i++)
        index_read(reader, &indexes->children[i], &index_list[i]);
    *out = (struct table_definition){
        .name = json_text(json_get(json, "name")),
        .tags = tag_list,
        .tag_count = json_count(tags),
        .description = json_get(json, "description"),
        .indexes = index_list,
        .index_count = json_count(indexes),
        .stream = stream_setting_read(reader, json_get(json, "stream")),
        .expiry_attribute = json_text(json_get(json, "expiry_attribute")),
        .guarded = json_true(json_get(json, "guarded")),
        .owner = json_text(json_get(json_get(json, "owner"), "name")),
    };
    key_read(reader, json, &out->key);
    if (out->owner.size > 0)
        key_read(reader, json_get(json, "owner"), &out->owner_key);
}
