#include "api/error.h"

#include <assert.h>

#include "base/json_write.h"
#include "item/utf8.h"

#define DYNAMODB "com.amazonaws.dynamodb.v20120810#"
#define SERVICE "com.amazon.coral.service#"
#define VALIDATE "com.amazon.coral.validate#"

struct error_kind {
    unsigned http_status;
    const char *space;
    const char *name;
    const char *default_message;
};

static const struct error_kind kinds[] = {
    [ST_MALFORMED] = {400, SERVICE, "SerializationException", "The request is malformed"},
    [ST_INVALID] = {400, VALIDATE, "ValidationException", "The request is invalid"},
    [ST_UNSUPPORTED] = {400, VALIDATE, "ValidationException", "Cleave does not support this"},
    [ST_NOT_FOUND] = {400, DYNAMODB, "ResourceNotFoundException", "Requested resource not found"},
    [ST_IN_USE] = {400, DYNAMODB, "ResourceInUseException", "The resource is in use"},
    [ST_DENIED] = {400, SERVICE, "AccessDeniedException", "Access is denied"},
    [ST_CONDITION_FAILED] = {400, DYNAMODB, "ConditionalCheckFailedException",
                             "The conditional request failed"},
    [ST_CONFLICT] = {503, DYNAMODB, "ServiceUnavailable", "Other writes kept getting there first"},
    [ST_STALE_MAP] = {503, DYNAMODB, "ServiceUnavailable", "The table's rows kept moving"},
    [ST_STALE_TABLE] = {503, DYNAMODB, "ServiceUnavailable", "The table kept changing"},
    [ST_BUSY] = {400, DYNAMODB, "ThrottlingException", "The router is too busy"},
    [ST_UNAVAILABLE] = {503, DYNAMODB, "ServiceUnavailable", "A shard is unavailable"},
    [ST_UNKNOWN] = {500, DYNAMODB, "InternalServerError", "a commit was not confirmed"},
    [ST_DAMAGED] = {500, DYNAMODB, "InternalServerError", "Stored data is damaged"},
};

unsigned api_error_write(struct buffer *body, struct api_error error)
{
    assert(error.status != ST_OK && error.status < COUNT_OF(kinds));
    const struct error_kind *kind = &kinds[error.status];
    const char *message = error.message ? error.message : kind->default_message;
    if (error.status == ST_UNKNOWN)
        message = arena_printf(body->arena,
                               "Outcome unknown, the write may or may not have been applied: %s",
                               message);
    bytes_t text = bytes_of(message);

    body->size = 0;
    buffer_append(body, BYTES("{\"__type\":\""));
    buffer_append(body, bytes_of(error.name && error.status != ST_DENIED ? DYNAMODB : kind->space));
    buffer_append(body, bytes_of(error.name ? error.name : kind->name));
    buffer_append_byte(body, '"');
    /* A message may quote a header or a stored key, or cut a character in two. */
    json_put_string(body, "message", utf8_repair(body->arena, text));
    if (error.members.size > 0)
        json_write_raw(body, error.members);
    json_close(body, '}');
    return kind->http_status;
}
