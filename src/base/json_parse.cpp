#include "base/json_parse.h"

#include <simdjson.h>

namespace
{

using simdjson::dom::element;
using simdjson::dom::element_type;

// A parser keeps many times the size of the largest text that it has seen.
constexpr size_t KEPT_PARSER_TEXT_MAX = 512 * 1024;

struct tree_builder {
    json_allocator allocator;
    char *strings; // unescaped and unquoted, they take less room than the text

    cleave_bytes copy(std::string_view text)
    {
        cleave_bytes copied = {strings, text.size()};
        memcpy(strings, text.data(), text.size() + 1); // simdjson ends each with a NUL
        strings += text.size() + 1;
        return copied;
    }

    json *make_children(json *node, json_type type, size_t count)
    {
        auto *children =
            static_cast<json *>(allocator.allocate(allocator.context, count * sizeof(json)));
        node->type = type;
        node->count = static_cast<uint32_t>(count);
        node->children = children;
        return children;
    }

    void build(element source, cleave_bytes name, json *node)
    {
        node->name = name;
        node->count = 0;
        switch (source.type()) {
        case element_type::OBJECT: {
            simdjson::dom::object object = source.get_object().value_unsafe();
            json *child = make_children(node, JSON_OBJECT, object.size());
            for (auto member : object)
                build(member.value, copy(member.key), child++);
            break;
        }
        case element_type::ARRAY: {
            simdjson::dom::array array = source.get_array().value_unsafe();
            json *child = make_children(node, JSON_ARRAY, array.size());
            for (element value : array)
                build(value, {"", 0}, child++);
            break;
        }
        case element_type::STRING:
            node->type = JSON_STRING;
            node->string = copy(source.get_string().value_unsafe());
            break;
        case element_type::INT64:
            node->type = JSON_INTEGER;
            node->integer = source.get_int64().value_unsafe();
            break;
        case element_type::UINT64:
            node->type = JSON_UNSIGNED;
            node->integer = static_cast<int64_t>(source.get_uint64().value_unsafe());
            break;
        case element_type::DOUBLE:
            node->type = JSON_REAL;
            node->real = source.get_double().value_unsafe();
            break;
        case element_type::BOOL:
            node->type = JSON_BOOLEAN;
            node->boolean = source.get_bool().value_unsafe();
            break;
        default:
            node->type = JSON_NULL;
        }
    }
};

const char *parse_with(simdjson::dom::parser &parser, cleave_bytes text, json_allocator allocator,
                       json *root, bool *too_deep)
{
    simdjson::error_code error = simdjson::SUCCESS;
    if (parser.capacity() < text.size || parser.max_depth() != JSON_DEPTH_MAX)
        error = parser.allocate(text.size, JSON_DEPTH_MAX);
    element document;
    if (!error)
        error = parser.parse(text.data, text.size).get(document);
    *too_deep = error == simdjson::DEPTH_ERROR;
    if (error)
        return simdjson::error_message(error);
    tree_builder builder = {allocator,
                            static_cast<char *>(allocator.allocate(allocator.context, text.size))};
    builder.build(document, {"", 0}, root);
    return nullptr;
}

} // namespace

const char *json_build_tree(cleave_bytes text, json_allocator allocator, json *root, bool *too_deep)
{
    // simdjson's count of children stops at 2^24 - 1, and each child takes two bytes or more.
    if (text.size >= (size_t{1} << 25) - 2) {
        *too_deep = false;
        return "The document is larger than 32 MB";
    }
    if (text.size > KEPT_PARSER_TEXT_MAX) {
        simdjson::dom::parser parser;
        return parse_with(parser, text, allocator, root, too_deep);
    }
    thread_local simdjson::dom::parser kept;
    return parse_with(kept, text, allocator, root, too_deep);
}
