#include "cli/remote.h"

#include <stdio.h>

#include "api/admin/admin.h"

struct buffer remote_object(struct remote *remote)
{
    struct buffer object = {.arena = &remote->scope.arena};
    json_open(&object, '{');
    return object;
}

enum status remote_call_in(struct remote *remote, struct scope *scope, const char *operation,
                           const struct buffer *request, const struct json **reply)
{
    if (!remote->client) {
        remote->client = client_open(&remote->scope, remote->endpoint);
        if (!remote->client)
            return fail(scope, ST_INVALID, "%s", remote->scope.error);
        /* The router bounds each step, and a dry run takes as many as the data needs. */
        client_set_timeout(remote->client, 0);
    }
    struct buffer body = {.arena = &scope->arena};
    buffer_append(&body, request ? buffer_bytes(request) : BYTES("{"));
    json_close(&body, '}');
    return client_call(scope, remote->client,
                       arena_printf(&scope->arena, ADMIN_TARGET_PREFIX "%s", operation),
                       buffer_bytes(&body), reply);
}

void remote_put_key(struct buffer *request, char **values, int count)
{
    json_put_open(request, "key", '[');
    for (int i = 0; i < count; i++)
        json_write_string(request, bytes_of(values[i]));
    json_close(request, ']');
}

void remote_print_tree(struct remote *remote, const struct json *tree)
{
    struct buffer out = {.arena = &remote->scope.arena};
    json_write_tree(&out, tree);
    puts(buffer_text(&out));
}

void remote_print_object(struct buffer *object)
{
    json_close(object, '}');
    puts(buffer_text(object));
}

enum exit_status remote_finish(struct remote *remote, enum status status)
{
    fflush(stdout);
    enum exit_status exit_status =
        status == ST_OK ? EXIT_DONE : command_failed("%s", remote->scope.error);
    arena_free(&remote->scope.arena);
    return exit_status;
}
