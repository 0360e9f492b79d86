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

static const struct operation *find_named(const struct operation *operations, bytes_t name)
{
    for (const struct operation *operation = operations; operation->name; operation++) {
        if (bytes_equal(bytes_of(operation->name), name))
            return operation;
    }
    return NULL;
}

static const struct operation *find_operation(bytes_t target)
{
    bytes_t dynamodb = BYTES(DYNAMODB_TARGET_PREFIX), admin = BYTES(ADMIN_TARGET_PREFIX);
    if (bytes_has_prefix(target, dynamodb))
        return find_named(dynamodb_operations, bytes_skip(target, dynamodb.size));
    if (bytes_has_prefix(target, admin))
        return find_named(admin_operations, bytes_skip(target, admin.size));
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

static enum status run(struct api_call *call, const struct api_request *request)
{
    struct scope *scope = call->work->scope;
    const struct operation *operation = find_operation(request->target);
    if (!operation)
        return refuse_target(call, request->target);
    TRY(json_parse(scope, request->body, &call->request));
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
    }
}

unsigned api_dispatch(struct work *work, const struct api_request *request, struct buffer *reply)
{
    struct api_call call = {.work = work, .reply = reply, .host = request->host};
    enum status status = run(&call, request);
    if (status != ST_OK)
        return api_error_write(reply, (struct api_error){status, work->scope->error,
                                                         call.error_name, call.error_members});
    json_close(reply, '}');
    return 200;
}
