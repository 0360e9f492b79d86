#include "api/dispatch.h"

#include "api/admin/admin.h"
#include "api/dynamodb/operations.h"
#include "api/error.h"
#include "router/tables.h"

enum {
    QUOTED_TARGET_SIZE_MAX = 200,
    /* Holds a typical item, so that most replies never grow. */
    REPLY_FIRST_SIZE = 768
};

static const struct service {
    const char *prefix;
    const struct operation *operations;
} services[] = {
    {DYNAMODB_TARGET_PREFIX, dynamodb_operations},
    {STREAMS_TARGET_PREFIX, stream_operations},
    {ADMIN_TARGET_PREFIX, admin_operations},
};

static const struct operation *find_operation(bytes_t target)
{
    for (const struct service *service = services; service < services + COUNT_OF(services);
         service++) {
        bytes_t prefix = bytes_of(service->prefix);
        if (!bytes_has_prefix(target, prefix))
            continue;
        bytes_t name = bytes_skip(target, prefix.size);
        for (const struct operation *known = service->operations; known->name; known++) {
            if (bytes_equal(bytes_of(known->name), name))
                return known;
        }
    }
    return NULL;
}

static enum status refuse_target(struct api_call *call, bytes_t target)
{
    struct scope *scope = call->work->scope;
    call->error_name = "UnknownOperationException";
    if (target.size == 0)
        return fail(scope, ST_UNSUPPORTED, "The request has no X-Amz-Target header");
    TRY(dynamodb_refuse_absent(scope, target));
    if (target.size > QUOTED_TARGET_SIZE_MAX)
        target.size = QUOTED_TARGET_SIZE_MAX;
    return fail(scope, ST_UNSUPPORTED, "Unknown operation: %.*s", BYTES_ARG(target));
}

static bool deserves_rerun(struct work *work, enum status status, unsigned attempt)
{
    const char *error = work->scope->error;
    bool stale = status == ST_STALE_TABLE || (status == ST_INVALID && tables_recheck(work));
    bool rerun = stale && (attempt == 0 || work_back_off(work, attempt));
    work->scope->error = rerun ? NULL : error;
    return rerun;
}

static enum status run(struct api_call *call, const struct operation *operation, bytes_t body)
{
    struct scope *scope = call->work->scope;
    TRY(grant_check_right(scope, call->work->grant, operation->right, operation->name));
    TRY(json_parse(scope, body, &call->request));
    if (call->request->type != JSON_OBJECT)
        return fail(scope, ST_MALFORMED, "The request must be a JSON object, not %s",
                    json_type_name(call->request->type));

    buffer_reserve(call->reply, REPLY_FIRST_SIZE);
    for (unsigned attempt = 0;; attempt++) {
        call->reply->size = 0;
        json_open(call->reply, '{');
        enum status status = operation->run(call);
        if (status == ST_OK || !deserves_rerun(call->work, status, attempt))
            return status;
        call->error_name = NULL;
        call->error_members = (bytes_t){0};
    }
}

struct api_outcome api_dispatch(struct work *work, const struct api_request *request,
                                struct buffer *reply)
{
    struct api_call call = {.work = work, .reply = reply, .host = request->host};
    const struct operation *operation = find_operation(request->target);
    struct api_outcome outcome = {.http_status = 200,
                                  .operation = operation ? operation->name : NULL};
    outcome.status =
        operation ? run(&call, operation, request->body) : refuse_target(&call, request->target);
    outcome.binary = call.binary;
    if (outcome.status == ST_OK && !call.binary)
        json_close(reply, '}');
    else if (outcome.status != ST_OK)
        outcome.http_status =
            api_error_write(reply, (struct api_error){outcome.status, work->scope->error,
                                                      call.error_name, call.error_members});
    return outcome;
}
