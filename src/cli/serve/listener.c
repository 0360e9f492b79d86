#include "cli/serve/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

#define RESUME_US (50 * MILLISECOND_US)

enum {
    ACCEPTS_IN_A_TURN = 256,
    LOOPBACK_NETWORK = 127
};

static enum status resolve(struct scope *scope, const char *address, struct addrinfo **out)
{
    const char *colon = strrchr(address, ':');
    uint64_t port;
    if (!colon || colon == address || !bytes_to_number(bytes_of(colon + 1), UINT16_MAX, &port))
        return fail(scope, ST_INVALID, "--listen takes HOST:PORT, such as 127.0.0.1:8000, not '%s'",
                    address);
    bytes_t host = {address, (size_t)(colon - address)};
    if (host.data[0] == '[' && colon[-1] == ']')
        host = (bytes_t){host.data + 1, host.size - 2};
    /* Most clients try 127.0.0.1 for this name, and some try nothing else. */
    if (bytes_equal(host, BYTES("localhost")))
        host = BYTES("127.0.0.1");
    struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    int error = getaddrinfo(arena_copy(&scope->arena, host).data, colon + 1, &hints, out);
    if (error)
        return fail(scope, ST_UNAVAILABLE, "cannot listen on %s: %s", address, gai_strerror(error));
    return ST_OK;
}

static bool is_loopback(const struct sockaddr_storage *address)
{
    if (address->ss_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    struct sockaddr_in ipv4;
    memcpy(&ipv4, address, sizeof ipv4);
    return ntohl(ipv4.sin_addr.s_addr) >> 24 == LOOPBACK_NETWORK;
}

static void close_socket(void *argument)
{
    const int *socket = argument;
    if (*socket >= 0)
        close(*socket);
}

enum status listener_open(struct scope *scope, const char *address, struct listener *out)
{
    struct addrinfo *found;
    TRY(resolve(scope, address, &found));
    int on = 1, *owned = ARENA_NEW(&scope->arena, int, 1);
    int fd = *owned = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    arena_on_free(&scope->arena, close_socket, owned);
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    /* Accepted sockets inherit TCP_NODELAY. */
    bool listening = fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
                     setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
                     bind(fd, found->ai_addr, found->ai_addrlen) == 0 &&
                     listen(fd, SOMAXCONN) == 0 &&
                     getsockname(fd, (struct sockaddr *)&bound, &size) == 0;
    int error = errno;
    freeaddrinfo(found);
    if (!listening)
        return fail(scope, ST_UNAVAILABLE, "cannot listen on %s: %s", address, strerror(error));

    char host[NI_MAXHOST], port[NI_MAXSERV];
    getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    *out = (struct listener){.socket = fd, .loopback = is_loopback(&bound)};
    out->authority =
        arena_printf(&scope->arena, bound.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
    return ST_OK;
}

static void accept_some(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct listener *listener = CONTAINER_OF(poll, struct listener, poll);
    for (int i = 0; i < ACCEPTS_IN_A_TURN; i++) {
        struct peer peer = {.address_size = sizeof peer.address};
        peer.socket = accept4(listener->socket, (struct sockaddr *)&peer.address,
                              &peer.address_size, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (peer.socket >= 0) {
            listener->accepted(listener, &peer);
            continue;
        }
        /* Out of descriptors or memory, the socket stays readable, and polling it would spin. */
        if (errno != EAGAIN && errno != ECONNABORTED && errno != EINTR) {
            uv_poll_stop(poll);
            timer_start(listener->loop, &listener->resume, loop_now_us(listener->loop) + RESUME_US);
        }
        return;
    }
}

static void resume(struct timer *timer)
{
    uv_poll_start(&CONTAINER_OF(timer, struct listener, resume)->poll, UV_READABLE, accept_some);
}

void listener_start(struct listener *listener, struct loop *loop)
{
    listener->loop = loop;
    listener->resume.fire = resume;
    uv_poll_init(event_loop_uv(loop), &listener->poll, listener->socket);
    resume(&listener->resume);
}

void listener_stop(struct listener *listener)
{
    timer_stop(listener->loop, &listener->resume);
    uv_close((uv_handle_t *)&listener->poll, NULL);
    shutdown(listener->socket, SHUT_RDWR);
}
