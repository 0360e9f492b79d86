/* engine.h - what holds a store's rows: one ordered map from stored keys to versioned values.
 *
 * E1. A reader sees the rows as they were when it began: whole writes, and only durable ones.
 * E2. Any number of threads read. One at a time writes, and has no reader open meanwhile.
 * E3. No key in an erased range is read or written again, so an engine may forget it lazily.
 */
#pragma once

#include "base/hash_table.h"
#include "shard/embedded/page.h"

/* What a read gives when it would have to block, and may not. It never leaves the store. */
#define ST_WOULD_BLOCK ST_BUSY

struct reader {
    struct engine *engine;
    struct scope *scope; /* takes the results and the error */
    bool may_block;
    const struct hash_table *pending; /* mutations that point reads see too, or NULL */
    struct view *view;                /* the engine's */
    bool pinned;                      /* the caller has set `view`, and only scans */
};

/* One key's next state. */
struct mutation {
    struct hash_entry pending;
    struct mutation *next;
    struct row row;    /* VERSION_ABSENT deletes */
    bytes_t erase_end; /* if not empty, every key from the row's up to this one goes */
    bool cold;         /* not worth caching */
};

struct engine {
    void (*begin)(struct reader *reader);
    void (*end)(struct reader *reader);
    /* Sets the version for the row's key and, if it is present and `with_value`, the value. */
    enum status (*get)(struct reader *reader, struct row *row, bool with_value);
    /* The range is not empty. */
    enum status (*scan)(struct reader *reader, struct cleave_key_range range, struct page *page);

    /* Keeps the rows as they now are; NULL if it can keep no more. With `hold`, an engine whose
     * writes block keeps them from showing until `resume`, which tells whether none has. */
    struct view *(*pin)(struct engine *engine, bool hold);
    bool (*resume)(struct engine *engine, struct view *view);
    void (*unpin)(struct engine *engine, struct view *view);

    /* How many more bytes of users' rows it takes. The catalog, fences and deletes always may try,
     * because they are how room is made. */
    size_t (*room)(struct engine *engine);
    const char *no_room; /* the error for a commit that needs more */

    /* All or nothing. Fails with ST_UNAVAILABLE or ST_UNKNOWN. */
    enum status (*write)(struct engine *engine, struct scope *scope, const struct mutation *first);

    /* Comes before each write, and may repair what made the last one fail. Or NULL. */
    void (*mend)(struct engine *engine);

    enum status (*seal)(struct engine *engine, struct scope *scope); /* or NULL */
    void (*close)(struct engine *engine);
    bool is_new;
    bool writes_block;
};

/* Takes over the engine. */
struct store *store_new(struct engine *engine);
