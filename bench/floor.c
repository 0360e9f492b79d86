/* floor.c - the least that a request can cost: libmicrohttpd, nested in libuv as the router nests
 * it, reads each request and answers "{}" at once. */
#include <arpa/inet.h>
#include <microhttpd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

enum {
    /* The library clears this much after every request, so it is part of the cost. */
    CONNECTION_BYTES = 16 << 10
};

static enum MHD_Result answer(void *response, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **request)
{
    (void)url, (void)method, (void)version, (void)upload;
    /* An answer queued before the whole request is read would close the connection. */
    if (!*request || *upload_size) {
        *request = connection;
        *upload_size = 0;
        return MHD_YES;
    }
    return MHD_queue_response(connection, MHD_HTTP_OK, response);
}

static void run(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    /* Its sockets are edge-triggered, so only a zero timeout tells that work is left. */
    MHD_UNSIGNED_LONG_LONG timeout_ms = 0;
    do
        MHD_run(poll->data);
    while (MHD_get_timeout(poll->data, &timeout_ms) == MHD_YES && timeout_ms == 0);
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    struct MHD_Response *response =
        MHD_create_response_from_buffer(2, "{}", MHD_RESPMEM_PERSISTENT);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "application/x-amz-json-1.0");

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_TURBO, 0, NULL, NULL, answer, response, MHD_OPTION_SOCK_ADDR,
        &address, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, MHD_OPTION_END);
    if (!daemon) {
        perror("floor: cannot listen");
        return EXIT_FAILURE;
    }

    uv_poll_t poll = {.data = daemon};
    uv_poll_init(uv_default_loop(), &poll,
                 MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_poll_start(&poll, UV_READABLE, run);
    printf("listening on http://127.0.0.1:%u\n",
           MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
    fflush(stdout);
    return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
