/* streams.h - reads the changes that were made to a table's items.
 *
 * A change is committed with its item, as a row of the table's outbox. The relay moves those rows,
 * in each item's order, to the stream's log. The log has a fixed number of shards, chosen by the
 * partition key, and numbers the records of each from 1 with no gaps. A stream can be read for 24
 * hours after it is disabled, or its table is deleted.
 */
#pragma once

#include "item/item.h"
#include "router/table.h"
#include "router/work.h"

#define STREAM_RETENTION_US (24 * 3600 * SECOND_US)

struct stream_name {
    bytes_t table;
    bytes_t label;
};

/* The streams of the table, or of all that the work may see if it is empty. They ascend by table
 * and then label, but for the order of "a" and "a-b". */
enum status streams_list(struct work *work, bytes_t table, const struct stream_name **out,
                         size_t *count);

/* Gives the stream's log, or ST_NOT_FOUND. Its definition has the `stream` (with `closed_us` set
 * once no record can follow), the `owner` and the `owner_key`. With `fresh`, it asks the catalog;
 * otherwise `closed_us` may lag. */
enum status streams_find(struct work *work, struct stream_name name, bool fresh,
                         const struct table **log);

struct stream_bounds {
    uint64_t first; /* the oldest record that is kept */
    uint64_t next;  /* the number that the next record will get */
};

/* With `latest`, it first relays what has been committed, so that `next` is past all that. */
enum status stream_bounds(struct work *work, const struct table *log, uint32_t shard, bool latest,
                          struct stream_bounds *out);

enum stream_event {
    STREAM_INSERT,
    STREAM_MODIFY,
    STREAM_REMOVE,
};

struct stream_record {
    enum stream_event event;
    bool expired; /* the item was removed because its time to live ran out */
    uint64_t created_us;
    struct item keys;
    struct item before; /* these two are absent unless the view has them */
    struct item after;
};

struct stream_page {
    const struct stream_record *records; /* numbered from `from` */
    size_t count;
    bool trimmed; /* record `from` is no longer kept, and the page is empty */
    bool ended;   /* no record will ever follow these */
};

/* Reads up to `limit` records, and stops after the one that reaches 1 MB. */
enum status stream_read(struct work *work, const struct table *log, uint32_t shard, uint64_t from,
                        size_t limit, struct stream_page *out);
