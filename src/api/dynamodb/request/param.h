/* param.h - reads a request's members, and gathers the constraints that they break.
 *
 * DynamoDB reports every broken constraint in one message, so reading never fails: read each
 * member in the order in which it should be reported, then ask for the verdict. A member that is
 * absent, null or of the wrong type has no `json`, and passes every later check.
 */
#pragma once

#include "base/buffer.h"
#include "base/json.h"

/* Start it as `{.scope = scope}`. */
struct checks {
    struct scope *scope;
    const char *malformed; /* the first value of the wrong type */
    struct buffer faults;
    size_t fault_count;
};

/* A value, and where it is. It borrows its parent. */
struct param {
    struct checks *checks;
    const struct json *json;
    const struct param *parent;
    const char *name; /* NULL for an element of a list or a map */
    const struct json *element;
};

static inline struct param param_root(struct checks *checks, const struct json *request)
{
    return (struct param){.checks = checks, .json = request};
}

/* An optional member. */
struct param param_get(const struct param *object, const char *name, enum json_type type);

/* A member that must be there, if `object` is. */
struct param param_need(const struct param *object, const char *name, enum json_type type);

/* An element of a list, or a value of a map. It must not be null. */
struct param param_at(const struct param *collection, size_t index, enum json_type type);

/* Of a string, a list or a map. */
void param_length(const struct param *param, size_t least, size_t most);

void param_range(const struct param *integer, int64_t least, int64_t most);

/* Where the string is among `choices`, which end with NULL; `otherwise` if it is not there. */
int param_choice(const struct param *string, const char *const *choices, int otherwise);

/* The rules for the name of a table or an index. */
void param_resource_name(const struct param *string);

/* Records that the value breaks `constraint`, such as "Member must not be null". */
void param_refuse(const struct param *param, const char *constraint);

/* The same, in the words that DynamoDB has for a few members: no value, and the path as given. */
void checks_refuse_at(struct checks *checks, const char *path, const char *constraint);

/* ST_MALFORMED if a value had the wrong type, or else ST_INVALID if any broke a constraint. */
enum status checks_verdict(struct checks *checks);

/* Shorthands for optional members. */
int param_get_choice(const struct param *object, const char *name, const char *const *choices,
                     int otherwise);
bool param_get_flag(const struct param *object, const char *name);

/* The member Limit: from 1 to `most`, which it also is when absent. */
size_t param_get_limit(const struct param *object, size_t most);
