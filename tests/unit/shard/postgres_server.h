/* postgres_server.h - PostgreSQL servers of a test's own, on sockets in a private directory.
 *
 * They end with the test program, and the directory goes too.
 */
#pragma once

#include <libpq-fe.h>
#include <stdbool.h>
#include <sys/types.h>

struct server {
    const char *name; /* as a standby, too */
    char *data;
    int port;
    pid_t pid; /* 0 while stopped */
};

/* Running. The role "cleave" is no superuser, and needs no password. */
struct server *server_new(const char *name);

/* A copy of `primary` that is running and follows it. */
struct server *server_new_standby(const char *name, struct server *primary);

/* Returns once it takes connections. */
void server_start(struct server *server);
void server_stop(struct server *server);
void server_crash(struct server *server);

/* Changes a setting by a reload, and waits until new connections have it. */
void server_set(struct server *server, const char *name, const char *value);

/* Makes an empty database that "cleave" owns, and returns its name. */
const char *server_new_database(struct server *server);

/* "HOST:PORT", as in a URL. */
const char *server_address(const struct server *server);
const char *server_url(const struct server *server, const char *database);

/* As the superuser, whose commits wait for no standby. */
PGconn *server_connect(const struct server *server, const char *database);

/* The directory of the sockets, in which a test may keep files. */
const char *server_directory(void);

/* Formats text that lasts as long as the program. */
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Fails the test on an error. Returns the first field of the last result, or "". */
const char *sql(PGconn *connection, const char *text);
