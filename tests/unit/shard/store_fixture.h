/* store_fixture.h - a store in a temporary directory. */
#pragma once

#include <limits.h>

#include "contract_probe.h"
#include "shard/embedded/store.h"

struct fixture {
    char path[PATH_MAX];
    struct store_budget *budget; /* NULL if the store is in memory */
    struct store *store;         /* NULL while it is closed */
};

/* Makes an empty directory, and opens no store. */
void fixture_prepare(struct fixture *fixture, size_t budget_size);

/* Makes a sealed store. */
void fixture_create(struct fixture *fixture, size_t budget_size);

void fixture_open(struct fixture *fixture);
void fixture_close(struct fixture *fixture);
void fixture_restart(struct fixture *fixture);
void fixture_destroy(struct fixture *fixture);

struct probe fixture_probe(struct fixture *fixture, uint32_t shard);

/* Row `number` of the table at STAMP has that number's key, version `number + 1`, and noise. */
enum {
    FIXTURE_VALUE_SIZE = 1000
};

struct shard_call *fixture_put_call(struct probe *probe, size_t first, size_t count);

/* Puts rows from `first` up to `end`, and forgets the probe's results. */
void fixture_fill(struct probe *probe, size_t first, size_t end);

/* Asserts that the table starts with exactly those rows. */
void fixture_check(struct probe *probe, size_t count);

/* Copies the open store's files to a prepared fixture, as a crash would leave them. */
void fixture_copy(const struct fixture *fixture, struct fixture *copy);

/* The path of the last file whose name matches the pattern, or NULL. Valid until the next call. */
const char *fixture_find(const struct fixture *fixture, const char *pattern);

/* Of the files whose names match. */
size_t fixture_size(const struct fixture *fixture, const char *pattern);
