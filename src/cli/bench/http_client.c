#include "cli/bench/http_client.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"

enum {
    READ_BYTES_MIN = 4 << 10,
    REPLY_BYTES_MAX = 64 << 20,
    /* What a transfer gives in place of a count of bytes. 0 is the end of the stream. */
    WOULD_BLOCK = -1,
    FAILED = -2
};

static void free_addresses(void *addresses)
{
    freeaddrinfo(addresses);
}

static void free_tls(void *tls)
{
    SSL_CTX_free(tls);
}

static enum status prepare_tls(struct scope *scope, const char *ca_bundle, struct http_origin *out)
{
    SSL_CTX *tls = out->tls = SSL_CTX_new(TLS_client_method());
    arena_on_free(&scope->arena, free_tls, tls);
    if (!tls || !(ca_bundle ? SSL_CTX_load_verify_file(tls, ca_bundle)
                            : SSL_CTX_set_default_verify_paths(tls)))
        return fail(scope, ST_INVALID, "cannot load the certificates to trust from %s",
                    ca_bundle ? ca_bundle : "the system");
    SSL_CTX_set_verify(tls, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_options(tls, SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_read_ahead(tls, 1);
    X509_VERIFY_PARAM *expected = SSL_CTX_get0_param(tls);
    if (!X509_VERIFY_PARAM_set1_ip_asc(expected, out->endpoint.host))
        X509_VERIFY_PARAM_set1_host(expected, out->endpoint.host, 0);
    return ST_OK;
}

enum status http_origin_open(struct scope *scope, const char *url, const char *ca_bundle,
                             struct http_origin *out)
{
    TRY(client_parse_endpoint(scope, url, &out->endpoint));
    int code = getaddrinfo(out->endpoint.host, out->endpoint.port,
                           &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &out->addresses);
    if (code != 0)
        return fail(scope, ST_UNAVAILABLE, "cannot find %s: %s", out->endpoint.host,
                    gai_strerror(code));
    arena_on_free(&scope->arena, free_addresses, out->addresses);
    return out->endpoint.tls ? prepare_tls(scope, ca_bundle, out) : ST_OK;
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

static void disconnect(struct http_client *client)
{
    if (client->state == HTTP_CLIENT_CLOSED)
        return;
    uv_close((uv_handle_t *)client->poll, free_handle);
    SSL_free(client->tls);
    close(client->socket);
    client->tls = NULL;
    client->events = 0;
    client->state = HTTP_CLIENT_CLOSED;
}

void http_client_close(struct http_client *client)
{
    disconnect(client);
    client->request.size = 0;
}

static void explain(struct http_client *client, const char *cause)
{
    snprintf(client->error, sizeof client->error, "%s %s: %s",
             client->state < HTTP_CLIENT_IDLE ? "cannot connect to" : "no answer from",
             client->origin->endpoint.url, cause);
}

/* Follows `explain`. */
static void give_up(struct http_client *client)
{
    enum http_outcome outcome = client->state < HTTP_CLIENT_IDLE ? HTTP_UNREACHABLE : HTTP_BROKEN;
    http_client_close(client);
    client->on_outcome(client, outcome);
}

static void on_ready(uv_poll_t *poll, int status, int events);

/* Each change costs system calls, so a connection rests on UV_READABLE. */
static void wait_for(struct http_client *client, int events)
{
    if (client->events != events)
        uv_poll_start(client->poll, events, on_ready);
    client->events = events;
}

static ssize_t socket_result(struct http_client *client, ssize_t result, int events)
{
    if (result >= 0)
        return result;
    if (errno != EAGAIN) {
        explain(client, strerror(errno));
        return FAILED;
    }
    wait_for(client, events);
    return WOULD_BLOCK;
}

static ssize_t tls_result(struct http_client *client, int result)
{
    int error = SSL_get_error(client->tls, result);
    if (error == SSL_ERROR_NONE)
        return result;
    if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) {
        wait_for(client, error == SSL_ERROR_WANT_READ ? UV_READABLE : UV_WRITABLE);
        return WOULD_BLOCK;
    }
    long verdict = SSL_get_verify_result(client->tls);
    const char *reason = verdict != X509_V_OK ? X509_verify_cert_error_string(verdict)
                                              : ERR_reason_error_string(ERR_peek_error());
    explain(client, reason ? reason : "the server closed the connection");
    ERR_clear_error();
    return error == SSL_ERROR_ZERO_RETURN && client->state == HTTP_CLIENT_RECEIVING ? 0 : FAILED;
}

/* Tries `address` and those after it. */
static bool connect_from(struct http_client *client, const struct addrinfo *address)
{
    for (; address; address = address->ai_next) {
        int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (fd >= 0 &&
            (connect(fd, address->ai_addr, address->ai_addrlen) == 0 || errno == EINPROGRESS)) {
            setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
            client->socket = fd;
            client->address = address;
            client->state = HTTP_CLIENT_CONNECTING;
            client->poll = must_malloc(sizeof *client->poll);
            uv_poll_init(client->loop, client->poll, fd);
            client->poll->data = client;
            wait_for(client, UV_WRITABLE);
            return true;
        }
        explain(client, strerror(errno));
        if (fd >= 0)
            close(fd);
    }
    return false;
}

/* False if it failed. */
static bool send_request(struct http_client *client)
{
    client->state = HTTP_CLIENT_SENDING;
    while (client->sent < client->request.size) {
        bytes_t rest = bytes_skip(buffer_bytes(&client->request), client->sent);
        ssize_t count =
            client->tls
                ? tls_result(client, SSL_write(client->tls, rest.data, (int)rest.size))
                : socket_result(client, send(client->socket, rest.data, rest.size, MSG_NOSIGNAL),
                                UV_WRITABLE);
        if (count < 0)
            return count == WOULD_BLOCK;
        client->sent += (size_t)count;
    }
    client->state = HTTP_CLIENT_RECEIVING;
    wait_for(client, UV_READABLE);
    return true;
}

static void use_connection(struct http_client *client)
{
    if (!client->request.size) {
        client->state = HTTP_CLIENT_IDLE;
        wait_for(client, UV_READABLE);
        client->on_outcome(client, HTTP_CONNECTED);
    } else if (!send_request(client)) {
        give_up(client);
    }
}

static void shake_hands(struct http_client *client)
{
    ssize_t result = tls_result(client, SSL_connect(client->tls));
    if (result == FAILED)
        give_up(client);
    else if (result != WOULD_BLOCK)
        use_connection(client);
}

static void finish_connecting(struct http_client *client)
{
    int error = 0;
    getsockopt(client->socket, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    if (error) {
        explain(client, strerror(error));
        disconnect(client);
        if (!connect_from(client, client->address->ai_next))
            give_up(client);
    } else if (client->origin->tls) {
        client->state = HTTP_CLIENT_SHAKING_HANDS;
        client->tls = SSL_new(client->origin->tls);
        SSL_set_fd(client->tls, client->socket);
        /* Only a name may be indicated, not an address. */
        const char *name = X509_VERIFY_PARAM_get0_host(SSL_get0_param(client->tls), 0);
        if (name)
            SSL_set_tlsext_host_name(client->tls, name);
        shake_hands(client);
    } else {
        use_connection(client);
    }
}

static ssize_t read_more(struct http_client *client)
{
    struct buffer *input = &client->input;
    char *to = buffer_reserve(input, READ_BYTES_MIN);
    size_t room = input->capacity - input->size;
    ssize_t count = client->tls
                        ? tls_result(client, SSL_read(client->tls, to, (int)room))
                        : socket_result(client, recv(client->socket, to, room, 0), UV_READABLE);
    if (count > 0)
        input->size += (size_t)count;
    return count;
}

/* False if it failed. */
static bool receive_reply(struct http_client *client)
{
    enum reply_progress progress = REPLY_PARTIAL;
    while (progress == REPLY_PARTIAL && client->input.size <= REPLY_BYTES_MAX) {
        ssize_t count = read_more(client);
        if (count < 0)
            return count == WOULD_BLOCK;
        progress = reply_reader_advance(&client->reply, &client->input, count == 0);
        if (count == 0 && progress == REPLY_PARTIAL) {
            explain(client, "the server closed the connection");
            return false;
        }
    }
    if (progress != REPLY_WHOLE) {
        explain(client, progress == REPLY_MALFORMED ? "its reply is not valid HTTP/1.1"
                                                    : "its reply is too long");
        return false;
    }
    client->state = HTTP_CLIENT_IDLE;
    client->request.size = 0;
    if (client->reply.closes)
        disconnect(client);
    client->on_outcome(client, HTTP_ANSWERED);
    return true;
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    (void)events;
    struct http_client *client = poll->data;
    /* libuv has stopped polling. The next transfer finds the cause. */
    if (status < 0)
        client->events = 0;

    switch (client->state) {
    case HTTP_CLIENT_CONNECTING:
        finish_connecting(client);
        break;
    case HTTP_CLIENT_SHAKING_HANDS:
        shake_hands(client);
        break;
    case HTTP_CLIENT_SENDING:
        use_connection(client);
        break;
    case HTTP_CLIENT_RECEIVING:
        if (!receive_reply(client))
            give_up(client);
        break;
    default:
        /* Nothing was asked: this is a TLS session ticket, or the server hanging up. */
        if (read_more(client) != WOULD_BLOCK)
            disconnect(client);
    }
}

bool http_client_start(struct http_client *client)
{
    client->sent = client->input.size = 0;
    client->reply = (struct reply_reader){0};
    /* A request that was not wholly sent was not carried out, so it is safe to send again. */
    if (client->state == HTTP_CLIENT_IDLE && send_request(client))
        return true;
    disconnect(client);
    client->sent = 0;
    return connect_from(client, client->origin->addresses);
}
