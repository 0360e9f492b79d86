#include "api/console/pages.h"

#define FILE_ENTRY(name, text) {"/console/" name, {text, sizeof(text) - 1}},

static const struct {
    const char *path;
    bytes_t content;
} files[] = {
#include "console_files.inc"
};

static const char *content_type_of(const char *path)
{
    const char *extension = strrchr(path, '.');
    if (!strcmp(extension, ".js"))
        return "text/javascript; charset=utf-8";
    if (!strcmp(extension, ".css"))
        return "text/css; charset=utf-8";
    return !strcmp(extension, ".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

bool console_find_page(bytes_t path, struct console_page *out)
{
    if (bytes_equal(path, BYTES("/console")) || bytes_equal(path, BYTES("/console/")))
        path = BYTES("/console/index.html");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (bytes_equal(path, bytes_of(files[i].path))) {
            *out = (struct console_page){content_type_of(files[i].path), files[i].content};
            return true;
        }
    }
    return false;
}
