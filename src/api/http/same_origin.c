#include "api/http/same_origin.h"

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
    return is_loopback_ipv4(name) || http_token_equal(name, BYTES("localhost")) ||
           bytes_equal(name, BYTES("[::1]")) ||
           (name.size > domain.size &&
            http_token_equal(bytes_skip(name, name.size - domain.size), domain));
}

static bool is_own_origin(bytes_t origin, bytes_t host)
{
    bytes_t scheme = BYTES("http://");
    return host.data && bytes_has_prefix(origin, scheme) &&
           http_token_equal(bytes_skip(origin, scheme.size), host);
}

enum status same_origin_check(struct scope *scope, const struct http_request *request)
{
    /* Browsers always send Host, so a request without one is not a page's. */
    if (request->host.data && !is_loopback(without_port(request->host)))
        return fail(scope, ST_DENIED,
                    "The Host header must be localhost or a loopback address, not %.*s",
                    BYTES_ARG(request->host));
    if (request->origin.data && !is_own_origin(request->origin, request->host))
        return fail(scope, ST_DENIED, "Requests from pages of another origin are refused: %.*s",
                    BYTES_ARG(request->origin));
    return ST_OK;
}
