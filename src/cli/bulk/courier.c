#include "cli/bulk/courier.h"

#include <unistd.h>

enum {
    ATTEMPTS_MAX = 6,
    FIRST_PAUSE_US = 100000
};

static void join(struct courier *courier)
{
    if (courier->away)
        pthread_join(courier->thread, NULL);
    courier->away = false;
}

static void release(void *argument)
{
    struct courier *courier = argument;
    join(courier);
    arena_free(&courier->scope.arena);
    arena_free(&courier->remote.scope.arena);
}

struct courier *courier_new(struct arena *arena, const char *endpoint)
{
    struct courier *courier = ARENA_NEW(arena, struct courier, 1);
    courier->remote.endpoint = endpoint;
    arena_on_free(arena, release, courier);
    return courier;
}

struct arena *courier_reset(struct courier *courier)
{
    arena_free(&courier->scope.arena);
    return &courier->scope.arena;
}

static void *deliver(void *argument)
{
    struct courier *courier = argument;
    for (unsigned attempt = 0; attempt < ATTEMPTS_MAX; attempt++) {
        if (attempt > 0)
            usleep((useconds_t)FIRST_PAUSE_US << (attempt - 1));
        courier->status = remote_call_in(&courier->remote, &courier->scope, courier->operation,
                                         &courier->request, &courier->reply);
        if (courier->status != ST_UNAVAILABLE)
            break;
    }
    return NULL;
}

void courier_send(struct courier *courier, const char *operation, struct buffer request)
{
    courier->operation = operation;
    courier->request = request;
    courier->away = pthread_create(&courier->thread, NULL, deliver, courier) == 0;
    if (!courier->away)
        deliver(courier);
}

enum status courier_wait(struct scope *scope, struct courier *courier, const struct json **reply)
{
    join(courier);
    *reply = courier->reply;
    return courier->status == ST_OK ? ST_OK
                                    : fail(scope, courier->status, "%s", courier->scope.error);
}
