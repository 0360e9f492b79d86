/* The engine that keeps rows in memory: a skip list for order, a hash table for point reads, and
 * one lock that readers share. */
#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "shard/embedded/engine.h"
#include "shard/embedded/store.h"

enum {
    LEVELS = 16,
    ALLOCATION_OVERHEAD = 32 /* the allocator's, and the row's share of the hash buckets */
};

/* The key follows `next`. */
struct node {
    struct hash_entry entry;
    char *value;
    size_t value_size;
    uint64_t version;
    struct node *previous;
    struct past *past; /* if it has changed since the view was pinned */
    int height;
    struct node *next[];
};

/* A row as the pinned view has it. Meanwhile a deleted row keeps its node, with VERSION_ABSENT. */
struct past {
    struct node *node;
    char *value;
    size_t value_size;
    uint64_t version;
    struct past *next;
};

struct memory {
    struct engine engine;
    pthread_rwlock_t lock;
    struct hash_table nodes;
    struct node *head; /* stands before the first, with an empty key */
    struct random random;
    _Atomic size_t size; /* `room` reads it without the lock */
    size_t size_limit;
    bool pinned;
    struct past *pasts;
};

static struct memory *memory_of(struct engine *engine)
{
    return CONTAINER_OF(engine, struct memory, engine);
}

static size_t node_size(int height, size_t key_size)
{
    return sizeof(struct node) + (size_t)height * sizeof(struct node *) + key_size;
}

static struct node *find(const struct memory *memory, bytes_t key)
{
    struct hash_entry *entry = hash_table_find(&memory->nodes, key);
    return entry ? CONTAINER_OF(entry, struct node, entry) : NULL;
}

/* Finds the last node before `key` on each level. */
static void find_before(const struct memory *memory, bytes_t key, struct node *before[LEVELS])
{
    struct node *node = memory->head;
    for (int level = LEVELS - 1; level >= 0; level--) {
        while (node->next[level] && bytes_compare(node->next[level]->entry.key, key) < 0)
            node = node->next[level];
        before[level] = node;
    }
}

static struct node *insert(struct memory *memory, bytes_t key)
{
    int height = 1 + __builtin_ctzll(random_next(&memory->random) | 1U << 2 * (LEVELS - 1)) / 2;
    struct node *node = must_malloc(node_size(height, key.size)), *before[LEVELS];
    find_before(memory, key, before);
    *node = (struct node){.previous = before[0], .height = height};
    if (before[0]->next[0])
        before[0]->next[0]->previous = node;
    for (int level = 0; level < height; level++) {
        node->next[level] = before[level]->next[level];
        before[level]->next[level] = node;
    }
    key.data = memcpy(&node->next[height], key.data, key.size);
    hash_table_add(&memory->nodes, &node->entry, key);
    memory->size += node_size(height, key.size) + ALLOCATION_OVERHEAD;
    return node;
}

/* Leaves the node absent. What the pinned view needs still counts towards the size. */
static void vacate(struct memory *memory, struct node *node)
{
    if (memory->pinned && !node->past) {
        node->past = must_malloc(sizeof *node->past);
        *node->past =
            (struct past){node, node->value, node->value_size, node->version, memory->pasts};
        memory->pasts = node->past;
    } else {
        memory->size -= node->value_size;
        free(node->value);
    }
    node->value = NULL;
    node->value_size = 0;
    node->version = VERSION_ABSENT;
}

static void put(struct memory *memory, const struct row *row)
{
    struct node *node = find(memory, row->key);
    if (!node)
        node = insert(memory, row->key);
    vacate(memory, node);
    memory->size += row->value.size;
    node->value = must_malloc(row->value.size);
    if (row->value.size)
        memcpy(node->value, row->value.data, row->value.size);
    node->value_size = row->value.size;
    node->version = row->version;
}

static void free_node(struct hash_entry *entry)
{
    struct node *node = CONTAINER_OF(entry, struct node, entry);
    free(node->value);
    free(node);
}

static void remove_next(struct memory *memory, struct node *before[LEVELS])
{
    struct node *node = before[0]->next[0];
    if (node->next[0])
        node->next[0]->previous = before[0];
    for (int level = 0; level < node->height; level++)
        before[level]->next[level] = node->next[level];
    memory->size -=
        node_size(node->height, node->entry.key.size) + ALLOCATION_OVERHEAD + node->value_size;
    hash_table_remove(&memory->nodes, &node->entry);
    free_node(&node->entry);
}

static bool erases(const struct mutation *mutation, bytes_t key)
{
    return bytes_equal(key, mutation->row.key) || bytes_compare(key, mutation->erase_end) < 0;
}

static void erase(struct memory *memory, const struct mutation *mutation)
{
    struct node *before[LEVELS];
    find_before(memory, mutation->row.key, before);
    for (struct node *node = before[0]->next[0], *next; node && erases(mutation, node->entry.key);
         node = next) {
        next = node->next[0];
        if (memory->pinned)
            vacate(memory, node);
        else
            remove_next(memory, before);
    }
}

static enum status write_rows(struct engine *engine, struct scope *scope,
                              const struct mutation *first)
{
    (void)scope;
    struct memory *memory = memory_of(engine);
    pthread_rwlock_wrlock(&memory->lock);
    for (const struct mutation *mutation = first; mutation; mutation = mutation->next) {
        if (mutation->row.version == VERSION_ABSENT)
            erase(memory, mutation);
        else
            put(memory, &mutation->row);
    }
    pthread_rwlock_unlock(&memory->lock);
    return ST_OK;
}

/* The one view needs no state of its own. */
static struct view *pin(struct engine *engine, bool hold)
{
    (void)hold;
    struct memory *memory = memory_of(engine);
    pthread_rwlock_wrlock(&memory->lock);
    bool taken = memory->pinned;
    memory->pinned = true;
    pthread_rwlock_unlock(&memory->lock);
    return taken ? NULL : (struct view *)memory;
}

static bool resume(struct engine *engine, struct view *view)
{
    (void)view;
    struct memory *memory = memory_of(engine);
    pthread_rwlock_rdlock(&memory->lock);
    bool unchanged = !memory->pasts;
    pthread_rwlock_unlock(&memory->lock);
    return unchanged;
}

static void unpin(struct engine *engine, struct view *view)
{
    (void)view;
    struct memory *memory = memory_of(engine);
    pthread_rwlock_wrlock(&memory->lock);
    memory->pinned = false;
    for (struct past *past; (past = memory->pasts); free(past)) {
        memory->pasts = past->next;
        memory->size -= past->value_size;
        free(past->value);
        past->node->past = NULL;
        if (past->node->version == VERSION_ABSENT) {
            struct node *before[LEVELS];
            find_before(memory, past->node->entry.key, before);
            remove_next(memory, before);
        }
    }
    pthread_rwlock_unlock(&memory->lock);
}

static size_t room(struct engine *engine)
{
    struct memory *memory = memory_of(engine);
    size_t size = memory->size;
    return size < memory->size_limit ? memory->size_limit - size : 0;
}

static void begin(struct reader *reader)
{
    pthread_rwlock_rdlock(&memory_of(reader->engine)->lock);
}

static void end(struct reader *reader)
{
    pthread_rwlock_unlock(&memory_of(reader->engine)->lock);
}

static enum status get(struct reader *reader, struct row *row, bool with_value)
{
    const struct node *node = find(memory_of(reader->engine), row->key);
    row->version = node ? node->version : VERSION_ABSENT;
    if (row->version != VERSION_ABSENT && with_value)
        row->value = arena_copy(&reader->scope->arena, (bytes_t){node->value, node->value_size});
    return ST_OK;
}

static bool add_to_page(const struct reader *reader, struct page *page, const struct node *node)
{
    struct row row = {node->entry.key, {node->value, node->value_size}, node->version};
    const struct past *past = reader->pinned ? node->past : NULL;
    if (past)
        row = (struct row){row.key, {past->value, past->value_size}, past->version};
    return row.version == VERSION_ABSENT || page_add(page, &row);
}

static enum status scan(struct reader *reader, struct cleave_key_range range, struct page *page)
{
    struct node *before[LEVELS];
    find_before(memory_of(reader->engine), page->scan->reverse ? range.end : range.start, before);
    if (page->scan->reverse) {
        const struct node *node = before[0];
        while (bytes_compare(node->entry.key, range.start) >= 0 && add_to_page(reader, page, node))
            node = node->previous;
    } else {
        const struct node *node = before[0]->next[0];
        while (node && bytes_compare(node->entry.key, range.end) < 0 &&
               add_to_page(reader, page, node))
            node = node->next[0];
    }
    return ST_OK;
}

static void close_memory(struct engine *engine)
{
    struct memory *memory = memory_of(engine);
    hash_table_clear(&memory->nodes, free_node);
    pthread_rwlock_destroy(&memory->lock);
    free(memory->head);
    free(memory);
}

struct store *store_open_memory(size_t size_limit)
{
    struct memory *memory = must_malloc(sizeof *memory);
    *memory = (struct memory){
        .engine = {.begin = begin,
                   .end = end,
                   .get = get,
                   .scan = scan,
                   .pin = pin,
                   .resume = resume,
                   .unpin = unpin,
                   .room = room,
                   .no_room = "the in-memory store has reached its size limit",
                   .write = write_rows,
                   .close = close_memory,
                   .is_new = true},
        .lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
        .head = must_calloc(1, node_size(LEVELS, 0)),
        .size_limit = size_limit,
    };
    return store_new(&memory->engine);
}
