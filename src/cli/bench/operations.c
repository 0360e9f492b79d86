#include "cli/bench/operations.h"

#include <sys/param.h>

#include "cli/bench/dataset_json.h"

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

void bench_close_read(struct bench_operation *operation)
{
    if (operation->run->plan->consistent)
        json_put_boolean(&operation->body, "ConsistentRead", true);
    json_close(&operation->body, '}');
}

const struct json *bench_member_list(const struct json *object, const char *name)
{
    const struct json *list = json_get(object, name);
    return list && list->type == JSON_ARRAY ? list : NULL;
}

enum status bench_check_responses(struct scope *scope, struct bench_operation *operation,
                                  const struct json *reply)
{
    const struct json *responses = bench_member_list(reply, "Responses");
    for (size_t i = 0; i < operation->batch_count; i++) {
        const struct json *response = i < json_count(responses) ? &responses->children[i] : NULL;
        TRY(dataset_expect(scope, &operation->run->plan->dataset, json_get(response, "Item"),
                           operation->batch[i]));
    }
    return ST_OK;
}

void bench_keep_position(struct bench_operation *operation, const struct json *position)
{
    operation->position.size = 0;
    if (position)
        json_write_tree(&operation->position, position);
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
