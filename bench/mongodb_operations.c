#include "mongodb_operations.h"

#include <inttypes.h>
#include <sys/param.h>

#include "cli/bench/operations.h"

enum {
    ID_BYTES = DATASET_KEY_BYTES + 1 + DECIMAL_DIGITS_MAX,
    LOAD_BATCH = 1000,
    LOAD_BYTES_MAX = 8 << 20
};

static const char *id_of(const struct dataset *dataset, uint64_t item, char id[ID_BYTES])
{
    dataset_partition_key(dataset, item, id);
    sprintf(id + DATASET_KEY_BYTES, "/%09" PRIu64, dataset_sort_key(dataset, item));
    return id;
}

static void append_shard_key(bson_t *to, const struct dataset *dataset, uint64_t item)
{
    char room[DATASET_KEY_BYTES];
    if (dataset->partition_items > 1)
        bson_append_utf8(to, "pk", -1, dataset_partition_key(dataset, item, room).data,
                         sizeof room);
}

static bson_t *new_key(const struct dataset *dataset, uint64_t item)
{
    char id[ID_BYTES];
    bson_t *key = bson_new();
    BSON_APPEND_UTF8(key, "_id", id_of(dataset, item, id));
    append_shard_key(key, dataset, item);
    return key;
}

static void append_new_fields(struct mongodb_worker *worker, bson_t *to, uint64_t item)
{
    uint64_t stamp = dataset_new_stamp(&worker->random);
    bytes_t fill = dataset_fill(worker->dataset, item, stamp);
    BSON_APPEND_INT32(to, "stamp", (int32_t)stamp);
    bson_append_utf8(to, "fill", -1, fill.data, (int)fill.size);
}

static bson_t *new_item(struct mongodb_worker *worker, uint64_t item)
{
    bson_t *document = new_key(worker->dataset, item);
    append_new_fields(worker, document, item);
    return document;
}

static int64_t number_in(const bson_t *document, const char *name)
{
    bson_iter_t field;
    return bson_iter_init_find(&field, document, name) ? bson_iter_as_int64(&field) : 0;
}

static bytes_t text_in(const bson_t *document, const char *name)
{
    bson_iter_t field;
    bool found = bson_iter_init_find(&field, document, name) && BSON_ITER_HOLDS_UTF8(&field);
    return bytes_of(found ? bson_iter_utf8(&field, NULL) : "");
}

static bool is_item(const struct dataset *dataset, const bson_t *document, uint64_t item)
{
    char id[ID_BYTES];
    return bytes_equal(text_in(document, "_id"), bytes_of(id_of(dataset, item, id))) &&
           bytes_equal(text_in(document, "fill"),
                       dataset_fill(dataset, item, (uint64_t)number_in(document, "stamp")));
}

static int64_t wrong_item(struct mongodb_worker *worker, uint64_t item)
{
    bson_set_error(&worker->error, 0, 0, "item %" PRIu64 " is missing or wrong", item);
    return -1;
}

static uint64_t choose_item(struct mongodb_worker *worker)
{
    return random_below(&worker->random, worker->dataset->items);
}

/* Takes `filter` and `options`, which must find the `rows` `items`, in order. Gives the last one's
 * counter. */
static int64_t read_items(struct mongodb_worker *worker, bson_t *filter, bson_t *options,
                          const uint64_t *items, uint64_t rows, int64_t *counter)
{
    mongoc_cursor_t *cursor =
        mongoc_collection_find_with_opts(worker->collection, filter, options, NULL);
    uint64_t found = 0;
    const bson_t *document;
    while (mongoc_cursor_next(cursor, &document) && found < rows &&
           is_item(worker->dataset, document, items[found])) {
        found++;
        if (counter)
            *counter = number_in(document, BENCH_COUNTER);
    }
    bool failed = mongoc_cursor_error(cursor, &worker->error);
    mongoc_cursor_destroy(cursor);
    bson_destroy(options);
    bson_destroy(filter);
    if (failed)
        return -1;
    return found == rows ? (int64_t)rows : wrong_item(worker, items[found]);
}

static int64_t read_page(struct mongodb_worker *worker, bson_t *filter, uint64_t first)
{
    uint64_t items[BENCH_BATCH_GET_MAX] = {0};
    for (uint64_t i = 0; i < worker->rows; i++)
        items[i] = first + i;
    bson_t *options = BCON_NEW("sort", "{", "_id", BCON_INT32(1), "}", "hint", "{", "_id",
                               BCON_INT32(1), "}", "limit", BCON_INT64(worker->rows));
    return read_items(worker, filter, options, items, worker->rows, NULL);
}

static int64_t get(struct mongodb_worker *worker)
{
    uint64_t item = choose_item(worker);
    /* With no options, a read by _id skips the query planner. */
    return read_items(worker, new_key(worker->dataset, item), bson_new(), &item, 1, NULL);
}

static int64_t query(struct mongodb_worker *worker)
{
    const struct dataset *dataset = worker->dataset;
    uint64_t first = dataset_query_start(dataset, choose_item(worker), worker->rows);
    char id[ID_BYTES];
    bson_t *filter = BCON_NEW("_id", "{", "$gte", BCON_UTF8(id_of(dataset, first, id)), "}");
    append_shard_key(filter, dataset, first);
    return read_page(worker, filter, first);
}

static int64_t range(struct mongodb_worker *worker)
{
    const struct dataset *dataset = worker->dataset;
    uint64_t first = dataset_range_start(dataset, choose_item(worker), worker->rows);
    char id[ID_BYTES];
    bson_t *filter = BCON_NEW("_id", "{", "$gte", BCON_UTF8(id_of(dataset, first, id)), "}");
    return read_page(worker, filter, first);
}

typedef bool writer(mongoc_collection_t *collection, const bson_t *key, const bson_t *change,
                    const bson_t *options, bson_t *reply, bson_error_t *error);

/* Takes `change`. */
static int64_t write_item(struct mongodb_worker *worker, writer *write_one, uint64_t item,
                          bson_t *change)
{
    bson_t *key = new_key(worker->dataset, item), reply;
    bool done = write_one(worker->collection, key, change, NULL, &reply, &worker->error);
    bool found = number_in(&reply, "matchedCount") == 1;
    bson_destroy(&reply);
    bson_destroy(key);
    bson_destroy(change);
    if (!done)
        return -1;
    return found ? 1 : wrong_item(worker, item);
}

static int64_t put(struct mongodb_worker *worker)
{
    uint64_t item = choose_item(worker);
    return write_item(worker, mongoc_collection_replace_one, item, new_item(worker, item));
}

static int64_t update(struct mongodb_worker *worker)
{
    uint64_t item = choose_item(worker);
    bson_t *change = bson_new(), fields;
    BSON_APPEND_DOCUMENT_BEGIN(change, "$set", &fields);
    append_new_fields(worker, &fields, item);
    bson_append_document_end(change, &fields);
    return write_item(worker, mongoc_collection_update_one, item, change);
}

static uint64_t next_item_after_dataset(struct mongodb_worker *worker)
{
    return worker->dataset->items + atomic_fetch_add(worker->cursor, 1);
}

static int64_t insert(struct mongodb_worker *worker)
{
    bson_t *document = new_item(worker, next_item_after_dataset(worker));
    bool done =
        mongoc_collection_insert_one(worker->collection, document, NULL, NULL, &worker->error);
    bson_destroy(document);
    return done ? 1 : -1;
}

static int64_t delete_inserted(struct mongodb_worker *worker)
{
    uint64_t item = next_item_after_dataset(worker);
    bson_t *key = new_key(worker->dataset, item), reply;
    bool done = mongoc_collection_delete_one(worker->collection, key, NULL, &reply, &worker->error);
    bool found = number_in(&reply, "deletedCount") == 1;
    bson_destroy(&reply);
    bson_destroy(key);
    if (!done)
        return -1;
    return found ? 1 : wrong_item(worker, item);
}

/* The `i`th of `count` different items, in key order. */
static uint64_t choose_batch_item(struct mongodb_worker *worker, uint64_t i, uint64_t count)
{
    uint64_t stride = worker->dataset->items / count;
    return i * stride + random_below(&worker->random, stride);
}

static int64_t batch_write(struct mongodb_worker *worker)
{
    uint64_t count = MIN(worker->rows, BENCH_BATCH_WRITE_MAX);
    bson_t *options = BCON_NEW("ordered", BCON_BOOL(false)), reply;
    mongoc_bulk_operation_t *batch =
        mongoc_collection_create_bulk_operation_with_opts(worker->collection, options);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t item = choose_batch_item(worker, i, count);
        bson_t *key = new_key(worker->dataset, item), *document = new_item(worker, item);
        mongoc_bulk_operation_replace_one(batch, key, document, false);
        bson_destroy(key);
        bson_destroy(document);
    }
    bool done = mongoc_bulk_operation_execute(batch, &reply, &worker->error);
    bool found = number_in(&reply, "nMatched") == (int64_t)count;
    bson_destroy(&reply);
    bson_destroy(options);
    mongoc_bulk_operation_destroy(batch);
    if (done && !found)
        bson_set_error(&worker->error, 0, 0, "an item of a batch is missing");
    return done && found ? (int64_t)count : -1;
}

/* Needs a collection that is sharded by _id. Without that index, a clustered collection is scanned
 * from the least _id to the greatest. */
static int64_t batch_get(struct mongodb_worker *worker)
{
    uint64_t items[BENCH_BATCH_GET_MAX] = {0};
    bson_t *ids = bson_new();
    for (uint64_t i = 0; i < worker->rows; i++) {
        char id[ID_BYTES], place[DECIMAL_DIGITS_MAX + 1];
        items[i] = choose_batch_item(worker, i, worker->rows);
        snprintf(place, sizeof place, "%" PRIu64, i);
        BSON_APPEND_UTF8(ids, place, id_of(worker->dataset, items[i], id));
    }
    bson_t *filter = BCON_NEW("_id", "{", "$in", BCON_ARRAY(ids), "}");
    bson_destroy(ids);
    bson_t *options = BCON_NEW("sort", "{", "_id", BCON_INT32(1), "}", "hint", "{", "_id",
                               BCON_UTF8("hashed"), "}");
    return read_items(worker, filter, options, items, worker->rows, NULL);
}

static int64_t increment(struct mongodb_worker *worker)
{
    return write_item(worker, mongoc_collection_update_one, BENCH_COUNTER_ITEM,
                      BCON_NEW("$inc", "{", BENCH_COUNTER, BCON_INT64(1), "}"));
}

static int64_t load(struct mongodb_worker *worker)
{
    size_t most = MIN(LOAD_BATCH, LOAD_BYTES_MAX / worker->dataset->item_bytes);
    uint64_t first = atomic_fetch_add(worker->cursor, most);
    if (first >= worker->dataset->items)
        return 0;
    size_t count = MIN(most, worker->dataset->items - first);
    bson_t *batch[LOAD_BATCH], *options = BCON_NEW("ordered", BCON_BOOL(false));
    for (size_t i = 0; i < count; i++)
        batch[i] = new_item(worker, first + i);
    bool done = mongoc_collection_insert_many(worker->collection, (const bson_t **)batch, count,
                                              options, NULL, &worker->error);
    for (size_t i = 0; i < count; i++)
        bson_destroy(batch[i]);
    bson_destroy(options);
    return done ? (int64_t)count : -1;
}

int64_t mongodb_read_counter(struct mongodb_worker *worker)
{
    int64_t counter = 0;
    bson_t *key = new_key(worker->dataset, BENCH_COUNTER_ITEM);
    return read_items(worker, key, bson_new(), &(uint64_t){BENCH_COUNTER_ITEM}, 1, &counter) < 0
               ? -1
               : counter;
}

mongodb_operation *mongodb_find_operation(const char *name)
{
    static const struct {
        const char *name;
        mongodb_operation *operation;
    } workloads[] = {
        {"load", load},
        {"get", get},
        {"put", put},
        {"increment", increment},
        {"query", query},
        {"range", range},
        {"update", update},
        {"insert", insert},
        {"delete", delete_inserted},
        {"batch-get", batch_get},
        {"batch-write", batch_write},
    };
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        if (strcmp(name, workloads[i].name) == 0)
            return workloads[i].operation;
    }
    return NULL;
}
