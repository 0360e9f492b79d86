/* http_server.h - serves the API over HTTP/1.1 on one event loop, which calls all of these. */
#pragma once

#include <sys/socket.h>

#include "api/http/service.h"

struct http_server;

/* Borrows both, and runs on the router's loop. */
struct http_server *http_server_new(struct http_service *service, struct router *router);

/* Takes over an accepted, non-blocking socket. */
void http_server_adopt(struct http_server *server, int socket, const struct sockaddr *peer,
                       socklen_t peer_size);

/* Answers the requests in flight, closes every connection, and frees the server. */
void http_server_close(struct task *task, struct http_server *server);
