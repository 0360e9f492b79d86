#include "api/http/routes.h"

#include "api/dispatch.h"
#include "api/http/inflate.h"
#include "api/http/same_origin.h"

static void answer_api(struct work *work, const struct http_request *request,
                       struct http_response *response)
{
    struct api_request call = {.target = request->target, .host = request->host};
    enum status status =
        inflate_body(work->scope, request->content_encoding, request->body, &call.body);
    if (status != ST_OK) {
        unsigned http_status = status == ST_INVALID ? 413 : status == ST_UNSUPPORTED ? 415 : 0;
        http_refuse(response, http_status, status, work->scope->error);
        return;
    }
    response->status = api_dispatch(work, &call, &response->body).http_status;
    response->content_type = HTTP_API_CONTENT_TYPE;
    response->cost = work->cost;
}

static void answer_health(struct http_response *response)
{
    response->status = 200;
    response->content_type = "text/plain";
    buffer_append(&response->body, BYTES("healthy: cleave " CLEAVE_VERSION "\n"));
}

void routes_answer(struct work *work, const struct http_request *request,
                   struct http_response *response)
{
    bytes_t method = request->method;
    if (same_origin_check(work->scope, request) != ST_OK)
        http_refuse(response, 403, ST_DENIED, work->scope->error);
    else if (bytes_equal(method, BYTES("POST")))
        answer_api(work, request, response);
    else if (!bytes_equal(method, BYTES("GET")) && !bytes_equal(method, BYTES("HEAD")))
        http_refuse(response, 405, ST_UNSUPPORTED, "The method must be POST, GET or HEAD");
    else if (bytes_equal(request->path, BYTES("/")))
        answer_health(response);
    else
        http_refuse(response, 404, ST_NOT_FOUND, "There is no such page");
}
