/* contract_probe.h - calls a shard from a test's own stack, running a loop until the calls end. */
#pragma once

#include "runtime/event_loop.h"
#include "shard/shard.h"

/* For one thread. What it returns lasts until probe_forget or probe_close. */
struct probe {
    struct loop *loop;
    struct shard *shard; /* the caller opens it, on `loop` */
    struct scope scope;
};

/* The stamp that tests use unless they are about stamps. */
#define STAMP ((struct stamp){1, 1})

#define ALL_KEYS ((struct cleave_key_range){BYTES(""), BYTES("\xff\xff\xff\xff")})

#define PUT_IF(stamp_, key, value, version, expected_) \
    ((struct change){.stamp = (stamp_),                \
                     .action = CHANGE_PUT,             \
                     .expected = (expected_),          \
                     .row = {key, value, version}})
#define PUT(stamp, key, value, version) PUT_IF(stamp, key, value, version, VERSION_ANY)
#define DELETE_IF(stamp_, key_, expected_) \
    ((struct change){                      \
        .stamp = (stamp_), .action = CHANGE_DELETE, .expected = (expected_), .row.key = (key_)})
#define CHECK(stamp_, key_, expected_) \
    ((struct change){                  \
        .stamp = (stamp_), .action = CHANGE_CHECK, .expected = (expected_), .row.key = (key_)})

/* The two arguments that a list of changes takes. */
#define CHANGES(...) \
    (struct change[]){__VA_ARGS__}, sizeof((struct change[]){__VA_ARGS__}) / sizeof(struct change)

/* Closes the shard and the loop. */
void probe_close(struct probe *probe);
void probe_forget(struct probe *probe);

/* These make calls, and start none. */
struct shard_call *call_get(struct probe *probe, struct stamp stamp, const bytes_t *keys,
                            size_t count);
struct shard_call *call_scan(struct probe *probe, struct stamp stamp, struct shard_scan scan);
struct shard_call *call_commit(struct probe *probe, const struct change *changes, size_t count);
struct shard_call *call_fence(struct probe *probe, struct stamp stamp, bytes_t payload);
struct shard_call *call_drop(struct probe *probe, uint64_t table);

/* Starts them all, then waits for them all. */
void probe_run_together(struct probe *probe, struct shard_call **calls, size_t count);
enum status probe_run(struct probe *probe, struct shard_call *call);

enum status probe_commit(struct probe *probe, const struct change *changes, size_t count);

/* These assert that the call succeeds. */
struct row probe_get(struct probe *probe, struct stamp stamp, bytes_t key);
struct shard_scan probe_scan(struct probe *probe, struct stamp stamp, struct shard_scan scan);
void probe_fence(struct probe *probe, struct stamp stamp);
void probe_drop(struct probe *probe, uint64_t table);

/* Keys that sort as their numbers do. */
bytes_t probe_key(struct probe *probe, size_t number);

/* The same bytes for the same seed. They do not compress. */
bytes_t probe_noise(struct probe *probe, uint64_t seed, size_t size);

/* A scan with no limits. */
struct shard_scan scan_of(struct cleave_key_range range, enum scan_detail detail);

void assert_row(struct row row, bytes_t value, uint64_t version);
