#include "router/write_queue.h"

#include <pthread.h>
#include <stdlib.h>
#include <xxhash.h>

#include "base/memory.h"

enum {
    STRIPES = 64,
    BATCH_MAX = 256
};

struct write_queues {
    struct stripe {
        pthread_mutex_t lock;
        struct hash_table leaders;
    } stripes[STRIPES];
};

struct write_queues *write_queues_new(void)
{
    struct write_queues *queues = must_calloc(1, sizeof *queues);
    for (size_t i = 0; i < STRIPES; i++)
        pthread_mutex_init(&queues->stripes[i].lock, NULL);
    return queues;
}

void write_queues_free(struct write_queues *queues)
{
    for (size_t i = 0; i < STRIPES; i++) {
        pthread_mutex_destroy(&queues->stripes[i].lock);
        hash_table_clear(&queues->stripes[i].leaders, NULL);
    }
    free(queues);
}

static struct stripe *lock_stripe(struct write_queues *queues, bytes_t key)
{
    /* The table inside uses the low bits. */
    struct stripe *stripe = &queues->stripes[(XXH3_64bits(key.data, key.size) >> 32) % STRIPES];
    pthread_mutex_lock(&stripe->lock);
    return stripe;
}

static void deliver_waking(struct message *message)
{
    struct writer *writer = CONTAINER_OF(message, struct writer, waking);
    writer->woken = true;
    task_wake(writer->work->task);
}

static void wake(const struct writer *leader, struct writer *writer)
{
    struct loop *loop = task_loop(writer->work->task);
    writer->waking.deliver = deliver_waking;
    if (loop == task_loop(leader->work->task))
        loop_send(loop, &writer->waking);
    else
        loop_post(loop, &writer->waking);
}

bool write_queue_gather(struct write_queues *queues, struct writer *leader)
{
    struct writer *last = leader;
    size_t size = 1;
    for (; last->next; size++)
        last = last->next;
    struct stripe *stripe = lock_stripe(queues, leader->entry.key);
    bool grows = leader->waiting && size < BATCH_MAX;
    for (last->next = leader->waiting; last->next && size < BATCH_MAX; size++)
        last = last->next;
    leader->waiting = last->next;
    last->next = NULL;
    pthread_mutex_unlock(&stripe->lock);
    return grows;
}

bool write_queue_join(struct write_queues *queues, struct writer *writer, bytes_t key)
{
    struct stripe *stripe = lock_stripe(queues, key);
    struct hash_entry *entry = hash_table_find(&stripe->leaders, key);
    if (!entry) {
        hash_table_add(&stripe->leaders, &writer->entry, key);
        pthread_mutex_unlock(&stripe->lock);
        return true;
    }
    struct writer *leader = CONTAINER_OF(entry, struct writer, entry);
    *(leader->waiting ? &leader->last->next : &leader->waiting) = writer;
    leader->last = writer;
    writer->entry.key = key;
    pthread_mutex_unlock(&stripe->lock);

    while (!writer->woken)
        task_park(writer->work->task);
    if (!writer->leads)
        return false;
    writer->next = NULL;
    write_queue_gather(queues, writer);
    return true;
}

void write_queue_release(struct write_queues *queues, struct writer *leader)
{
    struct stripe *stripe = lock_stripe(queues, leader->entry.key);
    hash_table_remove(&stripe->leaders, &leader->entry);
    struct writer *heir = leader->waiting;
    if (heir) {
        heir->leads = true;
        heir->waiting = heir->next;
        heir->last = leader->last;
        hash_table_add(&stripe->leaders, &heir->entry, heir->entry.key);
    }
    pthread_mutex_unlock(&stripe->lock);
    if (heir)
        wake(leader, heir);
    for (struct writer *writer = leader->next, *next; writer; writer = next) {
        next = writer->next;
        wake(leader, writer);
    }
}
