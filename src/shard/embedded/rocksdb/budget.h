/* budget.h - divides the memory that a process gives to its directories.
 *
 * 48 MiB, but no more than half, is set aside for the program and its requests. Of what is left:
 *
 *   25%    RocksDB's block cache, which holds the index and filter blocks too
 *   12.5%  write buffers, two to a directory
 *   22%    cached rows
 *   19%    cached runs
 *
 * The rest is for compactions and for what the allocator cannot reuse. All the directories use one
 * block cache, and have equal shares of the others. Nothing is taken before it is needed.
 */
#pragma once

#include <pthread.h>
#include <rocksdb/c.h>
#include <sys/queue.h>

#include "shard/embedded/store.h"

struct share {
    size_t write_buffer_size;
    size_t rows_size;
    size_t runs_size;
};

struct budget_member {
    void (*resize)(struct budget_member *member, struct share share);
    LIST_ENTRY(budget_member) link;
};

struct store_budget {
    size_t size;
    rocksdb_cache_t *blocks;
    pthread_mutex_t lock;
    LIST_HEAD(, budget_member) members;
    size_t member_count;
};

struct share budget_share(const struct store_budget *budget, size_t member_count);

/* Each resizes all the members that there then are. */
void budget_join(struct store_budget *budget, struct budget_member *member);
void budget_leave(struct store_budget *budget, struct budget_member *member);
