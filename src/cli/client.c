#include "cli/client.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <strings.h>

#include "base/buffer.h"

enum {
    CONNECT_TIMEOUT_MS = 5000,
    CALL_TIMEOUT_MS = 30000,
    REPLY_BYTES_MAX = 256 << 20
};

struct client {
    CURL *curl;
    struct endpoint endpoint;
    struct credentials credentials;
    char error[CURL_ERROR_SIZE];
};

static const char *variable(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

const char *client_endpoint_text(const char *given)
{
    return given ? given : variable("CLEAVE_ENDPOINT", CLIENT_DEFAULT_ENDPOINT);
}

struct credentials client_credentials(void)
{
    return (struct credentials){
        .key_id = variable("AWS_ACCESS_KEY_ID", "cleave"),
        .secret = variable("AWS_SECRET_ACCESS_KEY", "cleave"),
        .region = variable("AWS_REGION", variable("AWS_DEFAULT_REGION", "us-east-1")),
        .token = variable("AWS_SESSION_TOKEN", NULL),
        .ca_bundle = variable("AWS_CA_BUNDLE", NULL),
    };
}

/* Empty if the URL has no such part. */
static const char *url_part(struct arena *arena, CURLU *url, CURLUPart part, unsigned flags)
{
    char *text = NULL;
    curl_url_get(url, part, &text, flags);
    const char *copy = arena_printf(arena, "%s", text ? text : "");
    curl_free(text);
    return copy;
}

static bool read_url(struct arena *arena, CURLU *url, struct endpoint *out)
{
    const char *scheme = url_part(arena, url, CURLUPART_SCHEME, 0);
    const char *host = url_part(arena, url, CURLUPART_HOST, 0);
    const char *port = url_part(arena, url, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
    out->tls = strcmp(scheme, "https") == 0;
    out->authority = arena_printf(arena, "%s%s%s", host, *port ? ":" : "", port);
    out->url = arena_printf(arena, "%s://%s", scheme, out->authority);
    out->host = *host == '[' ? arena_printf(arena, "%.*s", (int)strlen(host) - 2, host + 1) : host;
    out->port = url_part(arena, url, CURLUPART_PORT, CURLU_DEFAULT_PORT);
    return (out->tls || strcmp(scheme, "http") == 0) &&
           strcmp(url_part(arena, url, CURLUPART_PATH, 0), "/") == 0 &&
           !*url_part(arena, url, CURLUPART_QUERY, 0) && !*url_part(arena, url, CURLUPART_USER, 0);
}

enum status client_parse_endpoint(struct scope *scope, const char *text, struct endpoint *out)
{
    CURLU *url = curl_url();
    bool valid = url && curl_url_set(url, CURLUPART_URL, text, CURLU_GUESS_SCHEME) == CURLUE_OK &&
                 read_url(&scope->arena, url, out);
    curl_url_cleanup(url);
    if (!valid)
        return fail(scope, ST_INVALID, "'%s' is not an endpoint such as " CLIENT_DEFAULT_ENDPOINT,
                    text);
    return ST_OK;
}

static bool is_loopback(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcasecmp(host, "localhost") == 0 || strcmp(host, "::1") == 0;
}

static size_t collect(char *data, size_t size, size_t count, void *argument)
{
    struct buffer *reply = argument;
    if (reply->size + size * count > REPLY_BYTES_MAX)
        return 0;
    buffer_append(reply, (bytes_t){data, size * count});
    return size * count;
}

static void close_client(void *argument)
{
    struct client *client = argument;
    curl_easy_cleanup(client->curl);
}

struct client *client_open(struct scope *scope, const char *endpoint)
{
    struct client *client = ARENA_NEW(&scope->arena, struct client, 1);
    if (client_parse_endpoint(scope, client_endpoint_text(endpoint), &client->endpoint) != ST_OK)
        return NULL;
    CURL *curl = client->curl = curl_easy_init();
    if (!curl) {
        scope_explain(scope, "cannot start libcurl");
        return NULL;
    }
    arena_on_free(&scope->arena, close_client, client);

    client->credentials = client_credentials();
    curl_easy_setopt(curl, CURLOPT_URL, client->endpoint.url);
    curl_easy_setopt(curl, CURLOPT_USERNAME, client->credentials.key_id);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, client->credentials.secret);
    curl_easy_setopt(
        curl, CURLOPT_AWS_SIGV4,
        arena_printf(&scope->arena, "aws:amz:%s:dynamodb", client->credentials.region));
    if (client->credentials.ca_bundle)
        curl_easy_setopt(curl, CURLOPT_CAINFO, client->credentials.ca_bundle);
    if (is_loopback(client->endpoint.host))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, client->error);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    client_set_timeout(client, CALL_TIMEOUT_MS);
    return client;
}

void client_set_timeout(struct client *client, long timeout_ms)
{
    curl_easy_setopt(client->curl, CURLOPT_TIMEOUT_MS, timeout_ms);
}

static CURLcode post(struct arena *arena, struct client *client, const char *target, bytes_t body,
                     struct buffer *reply)
{
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: " CLIENT_CONTENT_TYPE);
    headers = curl_slist_append(headers, arena_printf(arena, "X-Amz-Target: %s", target));
    if (client->credentials.token)
        headers = curl_slist_append(
            headers, arena_printf(arena, "X-Amz-Security-Token: %s", client->credentials.token));
    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(client->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.size);
    curl_easy_setopt(client->curl, CURLOPT_POSTFIELDS, body.size ? body.data : "");
    curl_easy_setopt(client->curl, CURLOPT_WRITEDATA, reply);
    CURLcode code = curl_easy_perform(client->curl);
    curl_slist_free_all(headers);
    return code;
}

static enum status status_of_refusal(long http_status, const char *type)
{
    static const struct {
        const char *type;
        enum status status;
    } known[] = {
        {"ResourceNotFoundException", ST_NOT_FOUND},
        {"ResourceInUseException", ST_IN_USE},
        {"ConditionalCheckFailedException", ST_CONDITION_FAILED},
        {"AccessDeniedException", ST_DENIED},
        {"InvalidSignatureException", ST_DENIED},
        {"UnrecognizedClientException", ST_DENIED},
        {"ProvisionedThroughputExceededException", ST_UNAVAILABLE},
        {"ThrottlingException", ST_UNAVAILABLE},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcmp(type, known[i].type) == 0)
            return known[i].status;
    }
    return http_status >= 400 && http_status < 500 ? ST_INVALID : ST_UNAVAILABLE;
}

enum status client_explain_refusal(struct scope *scope, long http_status, bytes_t body)
{
    const struct json *reply = NULL;
    if (json_parse(scope, body, &reply) != ST_OK || !json_text(json_get(reply, "__type")).size)
        return fail(scope, ST_UNAVAILABLE, "the endpoint answered HTTP %ld, not as DynamoDB does",
                    http_status);

    /* The type is NAMESPACE#NAME, and DynamoDB spells the message's name in two ways. */
    const char *type = json_text(json_get(reply, "__type")).data;
    type = strchr(type, '#') ? strrchr(type, '#') + 1 : type;
    bytes_t message = json_text(json_get(reply, "message"));
    if (!message.size)
        message = json_text(json_get(reply, "Message"));
    if (!message.size)
        message = bytes_of(type);
    return fail(scope, status_of_refusal(http_status, type), "%.*s", BYTES_ARG(message));
}

enum status client_call_raw(struct scope *scope, struct client *client, const char *target,
                            bytes_t body, bytes_t *reply)
{
    const char *url = client->endpoint.url;
    struct buffer text = {.arena = &scope->arena};
    CURLcode code = post(&scope->arena, client, target, body, &text);
    if (code == CURLE_COULDNT_CONNECT)
        return fail(scope, ST_UNAVAILABLE,
                    "nothing is listening at %s (start `cleave serve`, or give --endpoint)", url);
    if (code == CURLE_GOT_NOTHING && !client->endpoint.tls)
        return fail(scope, ST_UNAVAILABLE,
                    "no answer from %s: it hung up (if it serves TLS, give an https:// --endpoint)",
                    url);
    if (code != CURLE_OK)
        return fail(scope, ST_UNAVAILABLE, "no answer from %s: %s", url,
                    *client->error ? client->error : curl_easy_strerror(code));

    long http_status = 0;
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &http_status);
    if (http_status != 200)
        return client_explain_refusal(scope, http_status, buffer_bytes(&text));
    *reply = buffer_bytes(&text);
    return ST_OK;
}

enum status client_call(struct scope *scope, struct client *client, const char *target,
                        bytes_t body, const struct json **reply)
{
    bytes_t text = {0};
    TRY(client_call_raw(scope, client, target, body, &text));
    if (json_parse(scope, text, reply) != ST_OK)
        return fail(scope, ST_UNAVAILABLE, "%s did not answer in JSON, as DynamoDB does",
                    client->endpoint.url);
    return ST_OK;
}
