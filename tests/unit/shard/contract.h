/* contract.h - the tests that every kind of shard passes. */
#pragma once

#include "contract_probe.h"

/* Provides one shard at a time. */
struct shard_factory {
    /* Before each test: from now on, `open` leads to an empty shard. */
    void (*create)(void);
    /* Another handle on that shard. Called from several threads, each with its own event loop. */
    struct shard *(*open)(struct loop *loop, struct shard_guard *guard);
    /* Stops and starts what holds the shard. No handle is open. May be NULL. */
    void (*restart)(void);
    /* After each test. No handle is open. May be NULL. */
    void (*destroy)(void);
};

/* Returns how many tests failed. */
int contract_run(const char *name, const struct shard_factory *tested);

/* For the suite's own files. A test's state is a probe, whose shard has a fence at STAMP. */
struct probe contract_open(struct shard_guard *guard);
void contract_restart(struct probe *probe);

void contract_matches_a_model(void **state);
void contract_opposite_absence_checks_never_both_pass(void **state);
void contract_reads_see_whole_commits_in_order(void **state);
void contract_no_stale_write_follows_a_fence(void **state);
void contract_a_snapshot_outlasts_every_change(void **state);
void contract_a_hold_lapses_and_says_so(void **state);
