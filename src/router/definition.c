#include "router/definition.h"

static const char *const view_names[] = {
    [STREAM_NONE] = "",
    [STREAM_KEYS_ONLY] = "KEYS_ONLY",
    [STREAM_NEW_IMAGE] = "NEW_IMAGE",
    [STREAM_OLD_IMAGE] = "OLD_IMAGE",
    [STREAM_NEW_AND_OLD_IMAGES] = "NEW_AND_OLD_IMAGES",
};

const char *stream_view_name(enum stream_view view)
{
    return view_names[view];
}

enum stream_view stream_view_named(bytes_t name)
{
    int view = bytes_index(name, view_names, COUNT_OF(view_names));
    return view < 0 ? STREAM_NONE : (enum stream_view)view;
}

const struct index *definition_index(const struct table_definition *definition, bytes_t name)
{
    for (size_t i = 0; i < definition->index_count; i++) {
        if (bytes_equal(definition->indexes[i].name, name))
            return &definition->indexes[i];
    }
    return NULL;
}
