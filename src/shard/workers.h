/* workers.h - threads that deliver messages, started only when there is work for them. */
#pragma once

#include <pthread.h>

#include "runtime/loop.h"

enum {
    WORKERS_MAX = 16
};

struct workers {
    const char *name;
    size_t thread_limit;
    pthread_mutex_t lock;
    pthread_cond_t work_came;
    struct message *first;
    struct message **link;
    size_t queued;
    size_t idle;
    bool stopping;
    size_t thread_count;
    pthread_t threads[WORKERS_MAX];
};

/* `name` is the threads', of at most 15 bytes. With one thread, messages are delivered in order. */
void workers_init(struct workers *workers, const char *name, size_t thread_limit);

/* From any thread. */
void workers_send(struct workers *workers, struct message *message);

/* Takes every message that waits, oldest first, for a worker to deal with them together. */
struct message *workers_take_all(struct workers *workers);

/* Waits until all the messages are delivered. */
void workers_destroy(struct workers *workers);
