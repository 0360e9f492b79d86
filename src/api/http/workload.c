#include "api/http/workload.h"

#include "base/json.h"

enum {
    COPIES = 3, /* the parsed strings, the items, and the rows made of them */
    STRIDE = 128
};

static bool precedes_value(char c)
{
    return (c == ',') | (c == '[') | (c == '{');
}

/* Too many, if strings have these characters. Fixed strides let the compiler use vectors. */
static size_t count_values(bytes_t text)
{
    size_t count = 0;
    for (; text.size >= STRIDE; text = bytes_skip(text, STRIDE)) {
        uint8_t in_stride = 0;
        for (size_t i = 0; i < STRIDE; i++)
            in_stride += precedes_value(text.data[i]);
        count += in_stride;
    }
    return count + text.size;
}

/* Work may take the buffers half as far again as their limit. Otherwise bodies that are arriving
 * could leave no room to act on any. Nor is one request charged more, or it could never run. */
bool workload_charge(struct http_request *request, bytes_t body)
{
    if (body.size <= HTTP_SMALL_SIZE)
        return true;
    struct http_service *service = request->service;
    size_t margin = service->buffers_max / 2;
    size_t needed = COPIES * body.size + count_values(body) * sizeof(struct json);
    service_charge(service, &request->charged, request->charged + LEAST(needed, margin));
    return service->buffers <= service->buffers_max + margin;
}
