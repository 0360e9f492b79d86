#include "shard/workers.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

void workers_init(struct workers *workers, const char *name, size_t thread_limit)
{
    assert(thread_limit <= WORKERS_MAX);
    *workers = (struct workers){
        .name = name,
        .thread_limit = thread_limit,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .work_came = PTHREAD_COND_INITIALIZER,
        .link = &workers->first,
    };
}

/* NULL once the workers are stopping and nothing is left. */
static struct message *wait_for_message(struct workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    workers->idle++;
    while (!workers->first && !workers->stopping)
        pthread_cond_wait(&workers->work_came, &workers->lock);
    workers->idle--;
    struct message *message = workers->first;
    if (message) {
        workers->first = message->next;
        if (--workers->queued == 0)
            workers->link = &workers->first;
    }
    pthread_mutex_unlock(&workers->lock);
    return message;
}

static void *work(void *argument)
{
    struct workers *workers = argument;
    pthread_setname_np(pthread_self(), workers->name);
    for (struct message *message; (message = wait_for_message(workers));)
        message->deliver(message);
    return NULL;
}

/* If the system refuses another thread, those that there are do the work. */
static void add_thread(struct workers *workers)
{
    int error = pthread_create(&workers->threads[workers->thread_count], NULL, work, workers);
    if (!error) {
        workers->thread_count++;
    } else if (workers->thread_count == 0) {
        fprintf(stderr, "cleave: cannot start a thread: %s\n", strerror(error));
        abort();
    }
}

void workers_send(struct workers *workers, struct message *message)
{
    message->next = NULL;
    pthread_mutex_lock(&workers->lock);
    *workers->link = message;
    workers->link = &message->next;
    bool one_is_free = ++workers->queued <= workers->idle;
    if (!one_is_free && workers->thread_count < workers->thread_limit)
        add_thread(workers);
    pthread_mutex_unlock(&workers->lock);
    if (one_is_free)
        pthread_cond_signal(&workers->work_came);
}

struct message *workers_take_all(struct workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    struct message *first = workers->first;
    workers->first = NULL;
    workers->link = &workers->first;
    workers->queued = 0;
    pthread_mutex_unlock(&workers->lock);
    return first;
}

void workers_destroy(struct workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_broadcast(&workers->work_came);
    for (size_t i = 0; i < workers->thread_count; i++)
        pthread_join(workers->threads[i], NULL);
    pthread_cond_destroy(&workers->work_came);
    pthread_mutex_destroy(&workers->lock);
}
