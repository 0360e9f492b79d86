/* remote.h - what the commands that talk to a router share. A zeroed remote is ready. */
#pragma once

#include "base/json_write.h"
#include "cli/client.h"
#include "cli/command.h"

struct remote {
    const char *endpoint;
    bool json;
    struct scope scope;
    struct client *client;
};

#define REMOTE_OPTIONS(remote)                                                           \
    {"endpoint", "URL", "the router ($CLEAVE_ENDPOINT, or " CLIENT_DEFAULT_ENDPOINT ")", \
     .text = &(remote)->endpoint},                                                       \
    {                                                                                    \
        "json", NULL, "print JSON", .flag = &(remote)->json                              \
    }

/* An open JSON object, for a request's or a result's members. */
struct buffer remote_object(struct remote *remote);

/* Runs the admin operation. `request` is from remote_object, or NULL. The reply and any error go
 * in `scope`. */
enum status remote_call_in(struct remote *remote, struct scope *scope, const char *operation,
                           const struct buffer *request, const struct json **reply);

static inline enum status remote_call(struct remote *remote, const char *operation,
                                      const struct buffer *request, const struct json **reply)
{
    return remote_call_in(remote, &remote->scope, operation, request, reply);
}

/* Adds the member "key". */
void remote_put_key(struct buffer *request, char **values, int count);

/* Each prints one line of JSON. The object is closed here. */
void remote_print_tree(struct remote *remote, const struct json *tree);
void remote_print_object(struct buffer *object);

/* Reports a failure, and frees the remote. */
enum exit_status remote_finish(struct remote *remote, enum status status);

/* Members of a reply, for printing. */
static inline const char *text_at(const struct json *object, const char *name)
{
    const char *text = json_text(json_get(object, name)).data;
    return text ? text : "";
}

static inline unsigned long long number_at(const struct json *object, const char *name)
{
    return json_unsigned(json_get(object, name));
}

static inline double real_at(const struct json *object, const char *name)
{
    const struct json *value = json_get(object, name);
    return value && value->type == JSON_REAL ? value->real : (double)json_unsigned(value);
}

/* Visits the elements or members of `list`, which may be NULL. */
#define FOR_EACH_JSON(child, list)                                              \
    for (const struct json *child = json_count(list) ? (list)->children : NULL; \
         child && child < (list)->children + (list)->count; child++)
