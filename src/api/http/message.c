#include "api/http/message.h"

#include "api/error.h"
#include "base/text.h"

void http_request_add_header(struct http_request *request, bytes_t name, bytes_t value)
{
    if (bytes_equal_folded(name, BYTES("host")))
        request->host = value;
    else if (bytes_equal_folded(name, BYTES("x-amz-target")))
        request->target = value;
    else if (bytes_equal_folded(name, BYTES("content-length")) && !request->content_length.data)
        request->content_length = value; /* libmicrohttpd goes by the first */
    else if (bytes_equal_folded(name, BYTES("authorization")))
        request->sent.authorization = value;
    else if (bytes_equal_folded(name, BYTES("x-amz-date")))
        request->sent.timestamp = value;
    else if (bytes_equal_folded(name, BYTES("content-encoding")))
        request->content_encoding = value;
    else if (bytes_equal_folded(name, BYTES("transfer-encoding")))
        request->transfer_encoding = value;
    else if (bytes_equal_folded(name, BYTES("origin")))
        request->origin = value;
    else if (bytes_equal_folded(name, BYTES("expect")))
        request->expect = value;
    else if (bytes_equal_folded(name, BYTES("access-control-request-headers")))
        request->wanted_headers = value;
}

void http_response_add_header(struct http_response *response, const char *name, bytes_t value)
{
    struct arena *arena = response->body.arena;
    *ARENA_PUSH(arena, response->headers, response->header_count) =
        (struct header){bytes_of(name), arena_copy(arena, value)};
}

static void write_error(struct http_response *response, struct api_error error)
{
    response->status = api_error_write(&response->body, error);
    response->content_type = HTTP_API_CONTENT_TYPE;
    response->record.status = error.status;
}

void http_refuse(struct http_response *response, unsigned http_status, enum status status,
                 const char *message)
{
    write_error(response, (struct api_error){.status = status, .message = message});
    if (http_status)
        response->status = http_status;
    response->refusal = message;
}

void http_deny(struct http_response *response, const struct verdict *verdict, const char *message)
{
    write_error(response, (struct api_error){ST_DENIED, message, .name = verdict->error_name});
    response->refusal = message;
}

void http_throttle(struct http_response *response, struct http_service *service, enum limit limit)
{
    static const char *const messages[] = {
        [LIMIT_CONNECTIONS] = "The router has too many connections (--max-connections)",
        [LIMIT_REQUESTS] = "Too many requests are in flight (--max-requests)",
        [LIMIT_BUFFERS] = "Too many large requests and responses are in flight (--max-buffers)",
        [LIMIT_BACKLOG] = "Requests are arriving faster than the router can answer them",
    };
    service->throttled[limit]++;
    http_refuse(response, 0, ST_BUSY, messages[limit]);
}
