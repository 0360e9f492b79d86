/* Each line is an operation's name, a space and its JSON. They run in turn on a new cluster of two
 * simulated shards, which has the table `items` with an index, a stream and two items. */
#include "api/dispatch.h"
#include "api/dynamodb/operations.h"
#include "base/text.h"
#include "fuzz.h"
#include "world/observer.h"
#include "world/place.h"

enum {
    REQUESTS_MAX = 8
};

static const char preparation[] =
    "CreateTable {\"TableName\":\"items\",\"BillingMode\":\"PAY_PER_REQUEST\","
    "\"KeySchema\":[{\"AttributeName\":\"p\",\"KeyType\":\"HASH\"},"
    "{\"AttributeName\":\"s\",\"KeyType\":\"RANGE\"}],"
    "\"AttributeDefinitions\":[{\"AttributeName\":\"p\",\"AttributeType\":\"S\"},"
    "{\"AttributeName\":\"s\",\"AttributeType\":\"N\"},"
    "{\"AttributeName\":\"g\",\"AttributeType\":\"S\"}],"
    "\"GlobalSecondaryIndexes\":[{\"IndexName\":\"byg\",\"Projection\":{\"ProjectionType\":\"ALL\"}"
    ","
    "\"KeySchema\":[{\"AttributeName\":\"g\",\"KeyType\":\"HASH\"}]}],"
    "\"StreamSpecification\":{\"StreamEnabled\":true,\"StreamViewType\":\"NEW_AND_OLD_IMAGES\"},"
    "\"Tags\":[{\"Key\":\"cleave:placement\",\"Value\":\"fixed:4\"}]}\n"
    "BatchWriteItem {\"RequestItems\":{\"items\":["
    "{\"PutRequest\":{\"Item\":{\"p\":{\"S\":\"a\"},\"s\":{\"N\":\"1\"},\"g\":{\"S\":\"x\"}}}},"
    "{\"PutRequest\":{\"Item\":{\"p\":{\"S\":\"b\"},\"s\":{\"N\":\"2\"},\"v\":{\"L\":[]}}}}]}}\n";

static bytes_t requests;

static bytes_t prefix_of(bytes_t name)
{
    for (const struct operation *operation = stream_operations; operation->name; operation++) {
        if (bytes_equal(name, bytes_of(operation->name)))
            return BYTES(STREAMS_TARGET_PREFIX);
    }
    return BYTES(DYNAMODB_TARGET_PREFIX);
}

/* Whatever is asked, the answer is JSON, and is never the server's fault. */
static enum status send_next(const struct work *observer, bytes_t *lines)
{
    struct scope scope = {0};
    struct work work = work_begin(observer->task, &scope, observer->router);
    bytes_t body = fuzz_line(&scope, lines), name = BYTES("");
    (void)bytes_cut(&body, ' ', &name);
    struct buffer target = {.arena = &scope.arena}, reply = target;
    buffer_append(&target, prefix_of(name));
    buffer_append(&target, name);
    struct api_request request = {buffer_bytes(&target), BYTES("localhost"), body};
    struct api_outcome outcome = api_dispatch(&work, &request, &reply);
    const struct json *json;
    if (outcome.http_status >= 500 || json_parse(&scope, buffer_bytes(&reply), &json) != ST_OK)
        violation("status %u, with the answer %s", outcome.http_status, buffer_text(&reply));
    arena_free(&scope.arena);
    return outcome.status;
}

static void tell(struct work *observer)
{
    places_open(2, 0);
    observer_found_cluster(observer, 2);
    for (bytes_t lines = bytes_of(preparation); lines.size > 0;) {
        enum status status = send_next(observer, &lines);
        assert(status == ST_OK);
    }
    for (int i = 0; i < REQUESTS_MAX && requests.size > 0; i++)
        (void)send_next(observer, &requests);
}

void fuzz_one(struct scope *scope, bytes_t input)
{
    (void)scope;
    requests = input;
    observer_run(1, false, tell);
}
