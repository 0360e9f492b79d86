#include "api/http/routes.h"

#include "api/console/pages.h"
#include "api/dispatch.h"
#include "api/http/inflate.h"
#include "api/http/origins.h"
#include "api/http/scrape.h"
#include "api/http/workload.h"
#include "base/size.h"
#include "router/router.h"

/* Gives the work its key's grant, or refuses the request. */
static bool admit(struct work *work, const struct http_request *request, bool basic_allowed,
                  struct http_response *response)
{
    if (!request->keys)
        return true;
    struct verdict verdict;
    enum status status =
        basic_allowed && authorization_is_basic(request->sent.authorization)
            ? authenticate_basic(work->scope, request->keys, request->sent.authorization, &verdict)
            : authenticate_signature(work->scope, request->keys, &request->sent,
                                     loop_wall_us(work->router->loop) / SECOND_US, &verdict);
    if (status != ST_OK) {
        http_deny(response, &verdict, work->scope->error);
        return false;
    }
    work->grant = verdict.grant;
    response->key_name = verdict.grant->name;
    return true;
}

static bool decode_body(struct scope *scope, struct http_request *request,
                        struct http_response *response, bytes_t *out)
{
    bytes_t sent = *out = request->sent.body;
    if (!request->content_encoding.data)
        return true;
    /* Inflating is most of what a refusal would cost, so room is looked for first. */
    size_t expected = inflate_expected_size(request->content_encoding, sent);
    if (!service_charge(request->service, &request->charged, sent.size + expected)) {
        http_throttle(response, request->service, LIMIT_BUFFERS);
        return false;
    }
    enum status status = inflate_body(scope, request->content_encoding, sent, out);
    unsigned http_status = status == ST_INVALID ? 413 : status == ST_UNSUPPORTED ? 415 : 0;
    if (status != ST_OK)
        http_refuse(response, http_status, status, scope->error);
    else if (!service_charge(request->service, &request->charged, sent.size + out->size))
        http_throttle(response, request->service, LIMIT_BUFFERS);
    return response->status == 0;
}

static bool make_room_to_parse(struct scope *scope, struct http_request *request, bytes_t body,
                               struct http_response *response)
{
    size_t needed = workload_of_body(request->service, body);
    if (needed > workload_max(request->service)) {
        scope_explain(
            scope,
            "The request would take %zu MiB to parse, which is more than twice --max-buffers",
            (size_t)(needed / MIB));
        http_refuse(response, 413, ST_INVALID, scope->error);
    } else if (!workload_charge(request, needed)) {
        http_throttle(response, request->service, LIMIT_BUFFERS);
    }
    return response->status == 0;
}

static void answer_api(struct work *work, struct http_request *request,
                       struct http_response *response)
{
    struct api_request call = {.target = request->target, .host = request->host};
    if (!admit(work, request, false, response) ||
        !decode_body(work->scope, request, response, &call.body) ||
        !make_room_to_parse(work->scope, request, call.body, response))
        return;
    struct api_outcome outcome = api_dispatch(work, &call, &response->body);
    response->status = outcome.http_status;
    response->content_type = outcome.binary ? "application/octet-stream" : HTTP_API_CONTENT_TYPE;
    response->record =
        (struct request_record){outcome.operation, outcome.status, .cost = work->cost};
    workload_learn(request->forecasts, response);
    /* The other failures' messages may quote items. */
    if (outcome.status == ST_DENIED || outcome.status == ST_BUSY ||
        outcome.status == ST_UNAVAILABLE || outcome.status == ST_UNKNOWN)
        response->refusal = work->scope->error;
}

/* Prometheus cannot sign, so here alone a key may be sent as a name and a password. */
static void answer_metrics(struct work *work, const struct http_request *request,
                           struct http_response *response)
{
    if (admit(work, request, true, response)) {
        scrape_write(work, request->service, &response->body);
        response->status = 200;
        response->content_type = "text/plain; version=0.0.4; charset=utf-8";
    } else {
        response->status = 401;
        http_response_add_header(response, "WWW-Authenticate", BYTES("Basic realm=\"metrics\""));
    }
}

/* The console's files hold no data. It asks for that through the API, and signs its requests. */
static void answer_page(const struct console_page *page, struct http_response *response)
{
    response->status = 200;
    response->content_type = page->content_type;
    buffer_append(&response->body, page->content);
    http_response_add_header(response, "Content-Security-Policy", BYTES(CONSOLE_POLICY));
    http_response_add_header(response, "X-Content-Type-Options", BYTES("nosniff"));
    http_response_add_header(response, "Cache-Control", BYTES("no-cache"));
}

static void answer_get(struct work *work, const struct http_request *request,
                       struct http_response *response)
{
    bytes_t path = request->sent.path;
    struct console_page page;
    if (bytes_equal(path, BYTES("/"))) {
        response->status = 200;
        response->content_type = "text/plain";
        buffer_append(&response->body, BYTES("healthy: cleave\n"));
    } else if (bytes_equal(path, BYTES("/metrics"))) {
        answer_metrics(work, request, response);
    } else if (console_find_page(path, &page)) {
        answer_page(&page, response);
    } else {
        http_refuse(response, 404, ST_NOT_FOUND, "There is no such page: try /console or /metrics");
    }
}

void routes_answer(struct work *work, struct http_request *request, struct http_response *response)
{
    bytes_t method = request->sent.method;
    if (origins_check(work->scope, request) != ST_OK) {
        http_refuse(response, 403, ST_DENIED, work->scope->error);
    } else if (bytes_equal(method, BYTES("POST"))) {
        answer_api(work, request, response);
    } else if (bytes_equal(method, BYTES("GET")) || bytes_equal(method, BYTES("HEAD"))) {
        answer_get(work, request, response);
    } else if (bytes_equal(method, BYTES("OPTIONS")) && request->origin.data) {
        response->status = 200;
    } else {
        http_refuse(response, 405, ST_UNSUPPORTED, "The method must be POST, GET or HEAD");
        http_response_add_header(response, "Allow", BYTES("GET, HEAD, POST"));
    }
}
