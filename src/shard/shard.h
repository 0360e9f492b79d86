/* shard.h - an ordered key-value store that knows nothing of items.
 *
 * S1. Each call is atomic and linearizable, and so is the fence check that goes with it.
 * S2. A commit that ends ST_OK is durable, and no read shows a commit that is not yet durable.
 * S3. For each table, a shard keeps a fence: the oldest map version that it accepts, with a
 * payload. A call stamped with an older version, or for a table with no fence, ends ST_STALE_MAP.
 * S4. Calls made together share a round trip and a sync. One's refusal fails no other.
 * S5. A call that ends ST_UNKNOWN may have taken effect, or may yet. After any other failure it
 *     has not and never will.
 * S6. A shard serves nothing until its guard has admitted it.
 */
#pragma once

#include "base/status.h"
#include "cleave/key.h"
#include "runtime/task.h"

/* The table that needs no fence, and its row that says which shard this is. */
#define SHARD_SYSTEM_TABLE UINT64_C(0)
#define SHARD_IDENTITY_KEY BYTES("identity")

/* From this id up, tables are the catalog's. Like the system table, they take rows when a shard has
 * no room for others, because deleting a table starts with a write to the catalog. */
#define SHARD_CATALOG_TABLES (UINT64_C(1) << 62)

/* Row versions. Every other value is a real one. */
#define VERSION_ABSENT UINT64_C(0)
#define VERSION_ANY UINT64_MAX

/* The fence of a dropped table. Table ids and all other map versions are below it. */
#define FENCE_DROPPED ((uint64_t)INT64_MAX)

/* Keys have from 1 to SHARD_KEY_SIZE_MAX bytes of any value, and sort as unsigned bytes. */
enum {
    SHARD_KEY_SIZE_MAX = 2 * CLEAVE_KEY_SIZE_MAX
};

struct stamp {
    uint64_t table;
    uint64_t map_version;
};

struct row {
    bytes_t key;
    bytes_t value;
    uint64_t version;
};

struct shard_get {
    struct row *rows; /* the caller sets the keys, which may repeat; the shard sets the rest */
    size_t count;
};

enum scan_detail {
    SCAN_ROWS,
    SCAN_KEYS,   /* no values */
    SCAN_TOTALS, /* only `count`, `size` and `last_key` */
};

struct shard_scan {
    struct cleave_key_range range; /* empty if it does not start before its end */
    bool reverse;
    enum scan_detail detail;
    size_t row_limit;  /* at least 1 */
    size_t size_limit; /* it stops after the row that reaches this */
    bool shared; /* others are scanning the same rows, so it may stop where their batches did */
    /* Results. */
    struct row *rows;
    size_t count;
    size_t size;      /* of the keys and values; for SCAN_KEYS, of the keys */
    bytes_t last_key; /* if count > 0 */
    bool more;        /* it stopped early, after at least one row; rows may or may not remain */
};

enum change_action {
    CHANGE_CHECK,
    CHANGE_PUT,
    CHANGE_DELETE,
};

struct change {
    struct stamp stamp;
    enum change_action action;
    uint64_t expected;     /* the row's version, VERSION_ABSENT or VERSION_ANY; else ST_CONFLICT */
    struct row row;        /* a put uses the value and the version too */
    struct shard *sibling; /* the row's shard, if it is not the call's */
};

struct shard_commit {
    const struct change *changes; /* no two have one shard, table and key */
    size_t count;
    /* A promise that lets a shard skip work: if the checks pass, then nobody else is writing the
     * keys of the VERSION_ANY changes, and those of them that are put are absent. */
    bool bulk;
};

enum shard_call_kind {
    SHARD_GET,
    SHARD_SCAN,
    SHARD_COMMIT, /* its changes carry the stamps */
    SHARD_FENCE,  /* sets the fence to the stamp; ST_STALE_MAP if it is higher, ST_OK if equal */
    SHARD_DROP,   /* sets the fence to FENCE_DROPPED, and deletes all or some of the rows */
};

struct fence {
    struct stamp stamp; /* the version is 0 if the table has no fence */
    bytes_t payload;
};

struct shard_call {
    struct shard *shard;
    /* Takes the results and the error. Another thread may use it until the call ends, so calls that
     * run together have one each. */
    struct scope *scope;
    uint64_t deadline_us; /* a shard that cannot be reached ends the call by then */
    enum shard_call_kind kind;
    struct stamp stamp;
    union {
        struct shard_get get;
        struct shard_scan scan;
        struct shard_commit commit;
        bytes_t fence_payload;
        bool rows_remain; /* after SHARD_DROP: call it again */
    };

    enum status status;
    struct fence refusal; /* with ST_STALE_MAP */

    struct task *task;
    bool ended;
    struct message ending;
    struct shard_call *next; /* for the shard's own queue */
};

/* Decides whether a shard is the one that was meant. It is shown the value of the identity row,
 * empty if there is none, before the first call and after each new connection. If it refuses, calls
 * end ST_UNAVAILABLE with its reason, and later ones ask again. */
struct shard_guard {
    enum status (*admit)(struct shard_guard *guard, struct scope *scope, bytes_t identity);
};

/* One loop's handle on a shard. */
struct shard {
    /* Leads to one shard_call_end or shard_call_post, perhaps before it returns. */
    void (*submit)(struct shard *shard, struct shard_call *call);
    /* No call is outstanding. */
    void (*close)(struct shard *shard);
    /* Shards with one engine, unless it is NULL, are siblings: a commit may span them. */
    const void *engine;
    /* See snapshot.h. NULL if it has none. */
    struct snapshot *(*snapshot)(struct shard *shard);
};

/* The task must wait for each call that it starts. */
void shard_start(struct task *task, struct shard_call *call);
enum status shard_wait(struct shard_call *call);

/* Starts the call and waits for it. */
enum status shard_run(struct task *task, struct shard_call *call);

/* For implementations: the first on the thread of the call's loop, the second on any. */
void shard_call_end(struct shard_call *call, enum status status);
void shard_call_post(struct shard_call *call, enum status status);
