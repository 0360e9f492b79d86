#include "api/http/workload.h"

#include "base/json.h"

enum {
    COPIES = 3, /* the parsed strings, the items, and the rows made of them */
    VALUE_COST = sizeof(struct json) + 24, /* in the tree, and in the parser while it runs */
    STRIDE = 128,
    ROW_SIZE_GUESS = 64, /* rows that a filter drops are held too */
    SMOOTHING = 32       /* about how many requests a forecast remembers */
};

static bool precedes_value(char c)
{
    return (c == ',') | (c == '[') | (c == '{');
}

/* Too many, if strings have these characters. Fixed strides let the compiler use vectors. */
static size_t guess_values(bytes_t text)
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

static size_t count_values(bytes_t text)
{
    size_t count = 0;
    bool in_string = false;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        in_string ^= c == '"';
        count += !in_string && precedes_value(c);
        i += c == '\\';
    }
    return count;
}

size_t workload_of_body(const struct http_service *service, bytes_t body)
{
    if (body.size <= HTTP_SMALL_SIZE)
        return 0;
    size_t values = guess_values(body);
    if (values * VALUE_COST > service->buffers_max / 2)
        values = count_values(body);
    return COPIES * body.size + values * VALUE_COST;
}

static size_t forecast_size(const struct forecasts *forecasts, bytes_t target)
{
    for (size_t i = 0; i < forecasts->count; i++) {
        bytes_t name = bytes_of(forecasts->list[i].operation);
        if (target.size > name.size && target.data[target.size - name.size - 1] == '.' &&
            bytes_equal(bytes_skip(target, target.size - name.size), name))
            return forecasts->list[i].size;
    }
    return 0;
}

void workload_learn(struct forecasts *forecasts, const struct http_response *response)
{
    const struct request_record *record = &response->record;
    if (record->status != ST_OK)
        return;
    size_t size = response->body.size + record->cost.rows_read * ROW_SIZE_GUESS;
    struct forecast *forecast = forecasts->list, *end = forecast + forecasts->count;
    while (forecast < end && forecast->operation != record->operation)
        forecast++;
    if (forecast == end) {
        if (size <= HTTP_SMALL_SIZE || forecasts->count == FORECASTS_MAX)
            return;
        *forecast = (struct forecast){record->operation, HTTP_SMALL_SIZE};
        forecasts->count++;
    }
    forecast->size = (forecast->size * (SMOOTHING - 1) + size) / SMOOTHING;
    if (forecast->size < HTTP_SMALL_SIZE)
        *forecast = forecasts->list[--forecasts->count];
}

/* Work may take the buffers half as far again as their limit. Otherwise bodies that are arriving
 * could leave no room to act on any. One request is charged at most the limit: it can then run, but
 * not beside another like it. */
bool workload_charge(struct http_request *request, size_t of_body)
{
    struct http_service *service = request->service;
    size_t margin = service->buffers_max / 2;
    size_t forecast = forecast_size(request->forecasts, request->target);
    size_t needed = of_body + LEAST(forecast, margin);
    if (needed == 0)
        return true;
    service_charge(service, &request->charged,
                   LEAST(request->charged + needed, service->buffers_max));
    return service->buffers <= service->buffers_max + margin;
}
