#include "router/heat/turns.h"

#include <inttypes.h>
#include <xxhash.h>

#include "router/catalog/catalog.h"

#define TICKET_PREFIX "turn/%016" PRIx64 "/"

#define PATIENCE_US (40 * MILLISECOND_US) /* before a ticket is taken */
#define RECENT_US (200 * MILLISECOND_US)
#define POLL_US MILLISECOND_US
#define ABANDONED_US (500 * MILLISECOND_US)

/* Tables keep serving while the catalog's shard is down, so it is not waited for long or often. */
#define CATALOG_US (500 * MILLISECOND_US)
#define CATALOG_REST_US (10 * SECOND_US)

enum {
    TRIES_PER_LOOK = 24,
    NUMBER_DIGITS = 10
};

struct queue {
    struct turn_wait *wait;
    struct arena *arena; /* for the ticket */
    uint64_t item;
    uint64_t first; /* the version of the ticket that was last seen to come first */
    uint64_t first_since_us;
    bool free;
};

static enum status take_ticket(struct work *work, struct queue *queue, bytes_t prefix, bytes_t last)
{
    uint64_t number = 0;
    if (last.size >= prefix.size + NUMBER_DIGITS)
        bytes_to_number((bytes_t){last.data + prefix.size, NUMBER_DIGITS}, UINT64_MAX, &number);
    queue->wait->ticket =
        bytes_of(arena_printf(queue->arena, "%s%0*" PRIu64 "/%" PRIx64, prefix.data, NUMBER_DIGITS,
                              number + 1, work_new_version(work)));
    struct change put = catalog_put(work, queue->wait->ticket, BYTES("{}"), VERSION_ANY);
    return catalog_commit(work, &put, 1);
}

static enum status look(struct work *work, struct queue *queue)
{
    struct turn_wait *wait = queue->wait;
    bytes_t prefix = bytes_of(arena_printf(&work->scope->arena, TICKET_PREFIX, queue->item));
    const struct row *tickets;
    size_t count;
    TRY(catalog_list(work, prefix, &tickets, &count));
    uint64_t now_us = work_now_us(work);
    queue->free = count == 0 || (wait->ticket.size > 0 && !bytes_less(tickets->key, wait->ticket));
    if (wait->ticket.size == 0 && now_us >= wait->start_us + PATIENCE_US)
        return take_ticket(work, queue, prefix, count ? tickets[count - 1].key : BYTES(""));
    if (queue->free)
        return ST_OK;
    if (tickets->version != queue->first) {
        queue->first = tickets->version;
        queue->first_since_us = now_us;
    }
    struct change discard = catalog_delete(tickets->key, VERSION_ANY);
    return now_us > queue->first_since_us + ABANDONED_US ? catalog_commit(work, &discard, 1)
                                                         : ST_OK;
}

static struct work briefly(struct work *work, struct scope *scope)
{
    struct work inner = work_within(work, scope);
    inner.deadline_us = LEAST(work->deadline_us, work_now_us(work) + CATALOG_US);
    return inner;
}

static void wait_in_queue(struct work *work, struct queue queue)
{
    /* Half of the time that is left is kept for the write itself. */
    uint64_t now_us = work_now_us(work);
    uint64_t end_us = now_us + (GREATEST(work->deadline_us, now_us) - now_us) / 2;
    while (work_now_us(work) < end_us) {
        struct scope scope = {0};
        struct work inner = briefly(work, &scope);
        enum status status = look(&inner, &queue);
        arena_free(&scope.arena);
        if (status != ST_OK)
            work->router->turns.resume_us = work_now_us(work) + CATALOG_REST_US;
        if (status != ST_OK || queue.free)
            return;
        task_sleep(work->task, POLL_US);
    }
}

void turn_await(struct work *work, struct turn_wait *wait)
{
    struct turns *turns = &work->router->turns;
    /* Embedded shards have one process, whose writes to an item are in one queue already. */
    if (site_is_embedded(&work->router->catalog.site))
        return;
    uint64_t now_us = work_now_us(work), item = XXH3_64bits(wait->name.data, wait->name.size);
    struct recent_write *recent = &turns->recent[item % COUNT_OF(turns->recent)];
    wait->start_us = wait->start_us ? wait->start_us : now_us;
    bool again = recent->item == item && now_us < recent->tried_us + RECENT_US;
    *recent = (struct recent_write){item, now_us, again ? recent->tries + 1 : 1};
    if (wait->ticket.size > 0 && now_us > wait->ticket_us + ABANDONED_US)
        turn_end(work, wait);
    if (wait->ticket.size > 0 || now_us < turns->resume_us ||
        (now_us < wait->start_us + PATIENCE_US && recent->tries < TRIES_PER_LOOK))
        return;
    recent->tries = 0;
    wait_in_queue(work, (struct queue){wait, &work->scope->arena, .item = item});
    wait->ticket_us = work_now_us(work);
}

void turn_end(struct work *work, struct turn_wait *wait)
{
    if (wait->ticket.size == 0)
        return;
    struct scope scope = {0};
    struct work inner = briefly(work, &scope);
    struct change discard = catalog_delete(wait->ticket, VERSION_ANY);
    (void)catalog_commit(&inner, &discard, 1);
    arena_free(&scope.arena);
    wait->ticket = BYTES("");
}
