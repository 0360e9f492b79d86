#include "api/http/response.h"

#include <libdeflate.h>

static void add_number(struct MHD_Response *reply, const char *name, uint64_t number)
{
    char digits[DECIMAL_DIGITS_MAX];
    MHD_add_response_header(reply, name, bytes_of_number(number, digits).data);
}

enum MHD_Result response_queue(struct MHD_Connection *connection,
                               const struct http_response *response, uint64_t request_id)
{
    const struct buffer *body = &response->body;
    struct MHD_Response *reply =
        MHD_create_response_from_buffer(body->size, body->data, MHD_RESPMEM_PERSISTENT);
    if (!reply)
        return MHD_NO;
    if (response->content_type)
        MHD_add_response_header(reply, MHD_HTTP_HEADER_CONTENT_TYPE, response->content_type);
    add_number(reply, "x-amzn-RequestId", request_id);
    add_number(reply, "x-amz-crc32", libdeflate_crc32(0, body->data, body->size));
    add_number(reply, "x-cleave-shards", response->record.cost.shard_count);
    add_number(reply, "x-cleave-rows-read", response->record.cost.rows_read);
    for (size_t i = 0; i < response->header_count; i++)
        MHD_add_response_header(reply, response->headers[i].name.data,
                                response->headers[i].value.data);
    enum MHD_Result result = MHD_queue_response(connection, response->status, reply);
    MHD_destroy_response(reply);
    return result;
}
