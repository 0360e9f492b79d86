#include "cli/bench/operations.h"

#include <sys/param.h>

struct buffer *bench_begin_request(struct bench_operation *operation, const char *action)
{
    operation->action = action;
    operation->body.size = 0;
    json_open(&operation->body, '{');
    return &operation->body;
}

struct buffer *bench_begin_table_request(struct bench_operation *operation, const char *action)
{
    struct buffer *out = bench_begin_request(operation, action);
    json_put_text(out, "TableName", operation->run->plan->table);
    return out;
}

bool bench_resend_unprocessed(struct bench_operation *operation, const char *action,
                              const struct json *reply, const char *member)
{
    const struct json *unprocessed = json_get(reply, member);
    if (!json_get(unprocessed, operation->run->plan->table))
        return false;
    struct buffer *out = bench_begin_request(operation, action);
    json_write_name(out, BYTES("RequestItems"));
    json_write_tree(out, unprocessed);
    json_close(out, '}');
    return true;
}

uint64_t bench_choose_item(struct bench_operation *operation)
{
    return key_chooser_next(&operation->run->keys, operation->run->readable);
}

static bool in_batch(const struct bench_operation *operation, uint64_t item)
{
    for (size_t i = 0; i < operation->batch_count; i++) {
        if (operation->batch[i] == item)
            return true;
    }
    return false;
}

void bench_choose_batch(struct bench_operation *operation, size_t max)
{
    const struct bench_run *run = operation->run;
    operation->items = MIN(MIN(max, run->plan->rows), run->readable);
    for (operation->batch_count = 0; operation->batch_count < operation->items;) {
        uint64_t item = bench_choose_item(operation);
        while (in_batch(operation, item))
            item = (item + 1) % run->readable;
        operation->batch[operation->batch_count++] = item;
    }
}
