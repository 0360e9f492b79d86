/* write_queue.h - lines up the writes to one item, across all the loops of a process.
 *
 * The first writer leads: it takes a batch, carries it out, releases the batch, and hands the lead
 * to the first writer that came too late for it.
 */
#pragma once

#include "base/hash_table.h"
#include "router/items.h"

struct writer {
    struct work *work;
    struct write *write;
    enum status status; /* these two are set by the leader */
    const char *error;
    struct writer *next;

    bool leads;
    bool woken;
    struct message waking;
    struct hash_entry entry; /* the leader's is in the table */
    struct writer *waiting;  /* for the leader: those too late for its batch */
    struct writer *last;     /* of them */
};

struct write_queues *write_queues_new(void);
void write_queues_free(struct write_queues *queues);

/* Returns false once a leader has carried out the write. Otherwise the writer leads a batch: itself
 * and those that follow by `next`, whose tasks wait until write_queue_release. */
bool write_queue_join(struct write_queues *queues, struct writer *writer, bytes_t key);

/* Adds those who have queued since to the leader's batch, if it has room. Says whether it grew. */
bool write_queue_gather(struct write_queues *queues, struct writer *leader);

void write_queue_release(struct write_queues *queues, struct writer *leader);
