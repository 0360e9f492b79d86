#include "api/dynamodb/partiql/top.h"

#include <assert.h>
#include <stdlib.h>

#include "base/memory.h"

enum {
    BOUND_SIZE_MAX = 2048 /* no attribute of a key is larger */
};

struct contest {
    struct reader *reader;
    const struct ordering *ordering;
    struct ranked **heap; /* the first is the worst */
    size_t count, capacity;
    size_t size;
    uint64_t limit;
    struct buffer bound;          /* the value that was last pushed down */
    struct arena bound_arenas[2]; /* the plan borrows from one while the next bound is made */
    size_t bound_count;
};

static void contest_free(void *argument)
{
    struct contest *contest = argument;
    for (size_t i = 0; i < contest->count; i++)
        free(contest->heap[i]);
    free(contest->heap);
    arena_free(&contest->bound_arenas[0]);
    arena_free(&contest->bound_arenas[1]);
}

static bool precedes(const struct ordering *ordering, const struct ranked *a,
                     const struct ranked *b)
{
    int order = rank_compare(ordering, a->rank, b->rank);
    if (order == 0)
        order = ordering->reverse ? bytes_compare(b->key, a->key) : bytes_compare(a->key, b->key);
    return order < 0;
}

static size_t ranked_size(const struct ranked *item)
{
    return item->rank.size + item->key.size + item->attributes.size;
}

static struct ranked *ranked_copy(struct ranked item)
{
    struct ranked *copy = must_malloc(sizeof *copy + ranked_size(&item));
    char *end = (char *)(copy + 1);
    bytes_t *parts[] = {&item.rank, &item.key, &item.attributes};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        parts[i]->data = memcpy(end, parts[i]->data, parts[i]->size);
        end += parts[i]->size;
    }
    *copy = item;
    return copy;
}

static void heap_add(struct contest *contest, struct ranked *item)
{
    if (contest->count == contest->capacity) {
        contest->capacity = 2 * contest->capacity + 1;
        contest->heap = must_realloc(contest->heap, contest->capacity * sizeof(struct ranked *));
    }
    size_t at = contest->count++;
    for (; at > 0 && precedes(contest->ordering, contest->heap[(at - 1) / 2], item);
         at = (at - 1) / 2)
        contest->heap[at] = contest->heap[(at - 1) / 2];
    contest->heap[at] = item;
    contest->size += ranked_size(item);
}

/* Moves the worst of the first `count` items to the end of them, and leaves the rest a heap. */
static void heap_retire(struct contest *contest, size_t count)
{
    struct ranked **heap = contest->heap, *item = heap[--count];
    heap[count] = heap[0];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && precedes(contest->ordering, heap[child], heap[child + 1]))
            child++;
        if (!precedes(contest->ordering, item, heap[child]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = item;
}

static bool is_full(const struct contest *contest)
{
    return contest->count == contest->limit || contest->size >= PAGE_SIZE_MAX;
}

static void drop_excess(struct contest *contest)
{
    while (contest->count > contest->limit ||
           contest->size - ranked_size(contest->heap[0]) >= PAGE_SIZE_MAX) {
        struct ranked *worst = contest->heap[0];
        heap_retire(contest, contest->count--);
        assert(contest->heap[0] != worst);
        contest->size -= ranked_size(worst);
        free(worst);
    }
}

static void push_down_worst(struct contest *contest)
{
    const struct ordering *ordering = contest->ordering;
    bytes_t rank = contest->heap[0]->rank;
    struct key_term term = {.value = rank_take(&rank)};
    if (bytes_equal(term.value.payload, buffer_bytes(&contest->bound)))
        return;
    buffer_set(&contest->bound, term.value.payload);
    if (ordering->count == 1)
        term.comparison = ordering->reverse ? KEY_GREATER : KEY_LESS;
    else
        term.comparison = ordering->reverse ? KEY_GREATER_OR_EQUAL : KEY_LESS_OR_EQUAL;
    struct arena *arena = &contest->bound_arenas[contest->bound_count++ % 2];
    arena_free(arena);
    key_plan_narrow(arena, &contest->reader->plan, ordering->key_position, &term);
}

/* Has every step seek from its start, so that it follows the bound, and skips earlier pages. */
static void begin_pushing_down(struct reader *reader, const struct ordering *ordering,
                               bytes_t after)
{
    for (size_t i = 0; i < reader->plan.count; i++)
        reader->plan.steps[i].seeks = true;
    struct key_term term = {.comparison =
                                ordering->reverse ? KEY_LESS_OR_EQUAL : KEY_GREATER_OR_EQUAL,
                            .value = rank_take(&after)};
    if (term.value.type == reader->source.key->attributes[ordering->key_position].type &&
        term.value.payload.size <= BOUND_SIZE_MAX)
        key_plan_narrow(&reader->work->scope->arena, &reader->plan, ordering->key_position, &term);
}

enum status top_read(struct reader *reader, const struct statement *statement,
                     const struct ordering *ordering, const struct cursor *after, uint64_t limit,
                     struct top *out)
{
    struct arena *arena = &reader->work->scope->arena;
    struct contest *contest = ARENA_NEW(arena, struct contest, 1);
    *contest = (struct contest){reader, ordering, .limit = limit, .bound.arena = arena};
    arena_on_free(arena, contest_free, contest);
    if (ordering->on_key) {
        reader->items_wanted = limit <= INT32_MAX ? limit : 0;
        begin_pushing_down(reader, ordering, after->rank);
    }

    struct ranked last_returned = {.rank = after->rank, .key = after->key};
    struct buffer rank = {.arena = arena}, selected = {.arena = arena};
    for (;;) {
        struct scanned found;
        TRY(reader_next(reader, &found));
        if (!item_exists(found.item))
            break;
        rank.size = selected.size = 0;
        rank_append(&rank, ordering, found.item.attributes);
        struct ranked item = {.rank = buffer_bytes(&rank), .key = found.key};
        if ((is_full(contest) && !precedes(ordering, &item, contest->heap[0])) ||
            (after->key.size > 0 && !precedes(ordering, &last_returned, &item)))
            continue;
        partiql_project(&statement->parsed, found.item.attributes, &selected);
        item.attributes = buffer_bytes(&selected);
        heap_add(contest, ranked_copy(item));
        drop_excess(contest);
        if (ordering->on_key && is_full(contest))
            push_down_worst(contest);
    }
    for (size_t count = contest->count; count > 1; count--)
        heap_retire(contest, count);
    *out = (struct top){contest->heap, contest->count, is_full(contest)};
    return ST_OK;
}
