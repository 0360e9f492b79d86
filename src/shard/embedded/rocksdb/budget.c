#include "shard/embedded/rocksdb/budget.h"

#include <assert.h>
#include <stdlib.h>

#include "base/memory.h"

/* jemalloc reads this. Freed pages go back within a second, and none is rounded up to a huge one.
 */
const char *malloc_conf = "dirty_decay_ms:1000,thp:never";

enum {
    SET_ASIDE_SIZE = 48 << 20
};

struct store_budget *store_budget_new(size_t size)
{
    size -= LEAST(SET_ASIDE_SIZE, size / 2);
    struct store_budget *budget = must_malloc(sizeof *budget);
    *budget = (struct store_budget){
        .size = size,
        .blocks = rocksdb_cache_create_lru(size / 4),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    return budget;
}

void store_budget_free(struct store_budget *budget)
{
    assert(budget->member_count == 0);
    rocksdb_cache_destroy(budget->blocks);
    free(budget);
}

struct share budget_share(const struct store_budget *budget, size_t member_count)
{
    size_t part = budget->size / member_count / 32;
    return (struct share){
        .write_buffer_size = 2 * part, .rows_size = 7 * part, .runs_size = 6 * part};
}

static void divide(struct store_budget *budget)
{
    for (struct budget_member *member = LIST_FIRST(&budget->members); member;
         member = LIST_NEXT(member, link))
        member->resize(member, budget_share(budget, budget->member_count));
}

void budget_join(struct store_budget *budget, struct budget_member *member)
{
    pthread_mutex_lock(&budget->lock);
    LIST_INSERT_HEAD(&budget->members, member, link);
    budget->member_count++;
    divide(budget);
    pthread_mutex_unlock(&budget->lock);
}

void budget_leave(struct store_budget *budget, struct budget_member *member)
{
    pthread_mutex_lock(&budget->lock);
    LIST_REMOVE(member, link);
    budget->member_count--;
    divide(budget);
    pthread_mutex_unlock(&budget->lock);
}
