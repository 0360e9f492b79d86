#include "api/http/origins.h"

#include "base/text.h"

static bytes_t without_port(bytes_t host)
{
    const char *colon = memrchr(host.data, ':', host.size);
    if (!colon)
        return host;
    size_t size = (size_t)(colon - host.data);
    uint64_t port;
    return bytes_to_number(bytes_skip(host, size + 1), UINT16_MAX, &port)
               ? (bytes_t){host.data, size}
               : host;
}

/* No domain ends in a label of digits, so these are all addresses. */
static bool is_loopback_ipv4(bytes_t name)
{
    if (!bytes_has_prefix(name, BYTES("127.")))
        return false;
    for (size_t i = 0; i < name.size; i++) {
        if (name.data[i] != '.' && (name.data[i] < '0' || name.data[i] > '9'))
            return false;
    }
    return true;
}

static bool is_loopback(bytes_t name)
{
    bytes_t domain = BYTES(".localhost"); /* reserved by RFC 6761 */
    return is_loopback_ipv4(name) || bytes_equal_folded(name, BYTES("localhost")) ||
           bytes_equal(name, BYTES("[::1]")) ||
           (name.size > domain.size &&
            bytes_equal_folded(bytes_skip(name, name.size - domain.size), domain));
}

/* A proxy in front may speak HTTPS, so the scheme says nothing. */
static bool is_own_origin(bytes_t origin, bytes_t host)
{
    const char *slashes = memmem(origin.data, origin.size, "://", 3);
    return host.data && slashes &&
           bytes_equal_folded(bytes_skip(origin, (size_t)(slashes - origin.data) + 3), host);
}

/* What Access-Control-Allow-Origin should be; empty if the origin is not allowed. */
static bytes_t allowance(const struct http_request *request)
{
    const char *allowed = request->service->allowed_origins;
    bytes_t rest = bytes_of(allowed && request->origin.data ? allowed : "");
    for (bytes_t origin; bytes_cut(&rest, ',', &origin);) {
        origin = bytes_trim(origin);
        if (bytes_equal(origin, BYTES("*")))
            return origin;
        if (bytes_equal_folded(origin, request->origin))
            return request->origin;
    }
    return BYTES("");
}

enum status origins_check(struct scope *scope, const struct http_request *request)
{
    /* Browsers always send Host, so a request without one is not a page's. */
    if (!request->keys && request->host.data && !is_loopback(without_port(request->host)))
        return fail(scope, ST_DENIED,
                    "Without --keys, the Host header must be localhost or a loopback address, "
                    "not %.*s",
                    BYTES_ARG(request->host));
    if (request->origin.data && !is_own_origin(request->origin, request->host) &&
        allowance(request).size == 0)
        return fail(scope, ST_DENIED,
                    "Requests from pages of another origin need --allow-origin: %.*s",
                    BYTES_ARG(request->origin));
    return ST_OK;
}

void origins_add_headers(const struct http_request *request, struct http_response *response)
{
    bytes_t origin = allowance(request);
    if (origin.size == 0)
        return;
    http_response_add_header(response, "Access-Control-Allow-Origin", origin);
    if (!bytes_equal(origin, BYTES("*")))
        http_response_add_header(response, "Vary", BYTES("Origin"));
    if (!bytes_equal(request->sent.method, BYTES("OPTIONS"))) {
        http_response_add_header(
            response, "Access-Control-Expose-Headers",
            BYTES("Date, x-amzn-RequestId, x-amz-crc32, x-cleave-shards, x-cleave-rows-read"));
        return;
    }
    http_response_add_header(response, "Access-Control-Allow-Methods", BYTES("POST"));
    http_response_add_header(response, "Access-Control-Max-Age", BYTES("7200"));
    if (request->wanted_headers.size > 0)
        http_response_add_header(response, "Access-Control-Allow-Headers", request->wanted_headers);
}
