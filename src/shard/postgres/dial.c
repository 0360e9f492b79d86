#include "shard/postgres/dial.h"

#include <stdlib.h>

#include "base/memory.h"

static void destroy(struct dial *dial)
{
    PQfinish(dial->session.connection);
    arena_free(&dial->scope.arena);
    pthread_mutex_destroy(&dial->mutex);
    free(dial);
}

static void *open_session(void *argument)
{
    struct dial *dial = argument;
    dial->status = session_open(&dial->scope, &dial->request, &dial->session);
    pthread_mutex_lock(&dial->mutex);
    dial->ended = true;
    bool awaited = dial->bell;
    if (awaited)
        uv_async_send(dial->bell);
    pthread_mutex_unlock(&dial->mutex);
    if (!awaited)
        destroy(dial);
    return NULL;
}

struct dial *dial_start(const struct session_request *request, uv_async_t *bell)
{
    struct dial *dial = must_calloc(1, sizeof *dial);
    dial->request = *request;
    dial->request.url = arena_copy(&dial->scope.arena, bytes_of(request->url)).data;
    dial->bell = bell;
    pthread_mutex_init(&dial->mutex, NULL);

    pthread_t thread;
    int error = pthread_create(&thread, NULL, open_session, dial);
    if (error) {
        dial->status = fail(&dial->scope, ST_UNAVAILABLE,
                            "cannot start a thread to reach PostgreSQL: %s", strerror(error));
        dial->ended = true;
        uv_async_send(bell);
    } else {
        pthread_detach(thread);
    }
    return dial;
}

bool dial_has_ended(struct dial *dial)
{
    pthread_mutex_lock(&dial->mutex);
    bool ended = dial->ended;
    pthread_mutex_unlock(&dial->mutex);
    return ended;
}

void dial_free(struct dial *dial)
{
    pthread_mutex_lock(&dial->mutex);
    bool ended = dial->ended;
    dial->bell = NULL;
    pthread_mutex_unlock(&dial->mutex);
    if (ended)
        destroy(dial);
}
