#include "api/http/message.h"

#include <strings.h>

#include "api/error.h"

bool http_token_equal(bytes_t text, bytes_t token)
{
    return text.size == token.size && strncasecmp(text.data, token.data, token.size) == 0;
}

void http_request_add_header(struct http_request *request, bytes_t name, bytes_t value)
{
    if (http_token_equal(name, BYTES("host")))
        request->host = value;
    else if (http_token_equal(name, BYTES("x-amz-target")))
        request->target = value;
    else if (http_token_equal(name, BYTES("content-length")))
        request->content_length = value;
    else if (http_token_equal(name, BYTES("content-encoding")))
        request->content_encoding = value;
    else if (http_token_equal(name, BYTES("origin")))
        request->origin = value;
    else if (http_token_equal(name, BYTES("expect")))
        request->expect = value;
}

void http_refuse(struct http_response *response, unsigned http_status, enum status status,
                 const char *message)
{
    struct api_error error = {.status = status, .message = message};
    unsigned usual_status = api_error_write(&response->body, error);
    response->status = http_status ? http_status : usual_status;
    response->content_type = HTTP_API_CONTENT_TYPE;
}
