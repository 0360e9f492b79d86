/* courier.h - makes one admin call at a time on a thread of its own, while its owner works on. */
#pragma once

#include <pthread.h>

#include "cli/remote.h"

struct courier {
    struct remote remote;
    struct scope scope; /* of the latest call */
    const char *operation;
    struct buffer request;
    const struct json *reply;
    enum status status;
    pthread_t thread;
    bool away;
};

/* It is waited for and freed with the arena. */
struct courier *courier_new(struct arena *arena, const char *endpoint);

/* Frees the last call's memory, and gives the arena in which to build the next request. */
struct arena *courier_reset(struct courier *courier);

/* The operation must be safe to repeat: it is, for some seconds, while the router cannot serve it.
 */
void courier_send(struct courier *courier, const char *operation, struct buffer request);

/* The reply lasts until courier_reset. An error is copied to `scope`. */
enum status courier_wait(struct scope *scope, struct courier *courier, const struct json **reply);
