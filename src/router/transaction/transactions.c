#include "router/transaction/transactions.h"

#include "router/edits.h"
#include "router/expiry.h"
#include "router/heat/heat.h"
#include "router/lifecycle.h"

/* A token is an item, which expires, of a hidden table. It is written with the transaction. */
#define TOKEN_DIGEST BYTES("digest")
#define TOKEN_EXPIRY BYTES("expires")
#define TOKEN_KEY BYTES("token")

enum {
    TOKEN_LIFE_S = 600
};

static enum status token_edit(struct work *work, const struct request_token *token,
                              struct edit *out)
{
    struct table_definition definition = {.name = TOKENS_TABLE,
                                          .key = {{{TOKEN_KEY, VALUE_B}}, 1, 1},
                                          .expiry_attribute = TOKEN_EXPIRY};
    *out = (struct edit){
        .row.key = key_encode(&work->scope->arena, &(struct value){VALUE_B, token->token}, 1)};
    return table_require(work, definition.name, &definition, &out->table);
}

static enum status claim_token(struct work *work, struct request_token *token, struct edit *edit)
{
    uint64_t now_s = work_wall_us(work) / SECOND_US;
    struct value now = expiry_time(work->scope, now_s);
    token->outcome = TOKEN_FRESH;
    if (item_exists(edit->before) &&
        !bytes_less(value_find(edit->before.attributes, TOKEN_EXPIRY).payload, now.payload)) {
        bool same =
            bytes_equal(value_find(edit->before.attributes, TOKEN_DIGEST).payload, token->digest);
        token->outcome = same ? TOKEN_REPLAYED : TOKEN_MISMATCHED;
        return same ? ST_OK
                    : fail(work->scope, ST_IN_USE, "The token was used for another request");
    }
    struct buffer attributes = {.arena = &work->scope->arena};
    value_append_entry(&attributes, TOKEN_DIGEST, (struct value){VALUE_B, token->digest});
    value_append_entry(&attributes, TOKEN_EXPIRY, expiry_time(work->scope, now_s + TOKEN_LIFE_S));
    value_append_entry(&attributes, TOKEN_KEY, (struct value){VALUE_B, token->token});
    edit->after = item_of(buffer_bytes(&attributes));
    return ST_OK;
}

/* With room for one more. */
static struct edit *edits_for(struct work *work, const struct action *actions, size_t count)
{
    struct edit *edits = ARENA_NEW(&work->scope->arena, struct edit, count + 1);
    for (size_t i = 0; i < count; i++) {
        edits[i].table = actions[i].table;
        edits[i].row.key = actions[i].write.key;
    }
    return edits;
}

static bool same_versions(const struct edit *a, const struct edit *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (a[i].row.version != b[i].row.version)
            return false;
    }
    return true;
}

static enum status read_again(struct work *work, const struct edit *edits, size_t count)
{
    struct edit *again = arena_alloc(&work->scope->arena, count * sizeof *again);
    memcpy(again, edits, count * sizeof *again);
    TRY(edits_read(work, again, count));
    return same_versions(edits, again, count) ? ST_OK : ST_CONFLICT;
}

static enum status try_write(struct work *work, struct action *actions, size_t count,
                             struct request_token *token)
{
    struct edit *edits = edits_for(work, actions, count);
    size_t total = count + (token != NULL);
    if (token)
        TRY(token_edit(work, token, &edits[count]));
    TRY(edits_read(work, edits, total));
    if (token)
        TRY(claim_token(work, token, &edits[count]));
    bool replayed = token && token->outcome == TOKEN_REPLAYED, stopped = false;
    for (size_t i = 0; i < count; i++) {
        struct action *action = &actions[i];
        action->write.before = action->write.after = edits[i].before;
        action->status =
            replayed ? ST_OK
                     : write_apply(work->scope, action->table, &action->write, edits[i].before);
        action->error = action->status == ST_OK ? NULL : work->scope->error;
        stopped |= action->status != ST_OK;
        edits[i].after = action->write.after;
    }
    if (!stopped)
        return replayed ? ST_OK : edits_commit(work, edits, total);
    /* The request's own first try may have landed between the reads of the token and the items. */
    if (token)
        TRY(read_again(work, &edits[count], 1));
    return fail(work->scope, ST_CONDITION_FAILED, "The transaction was cancelled");
}

static enum status try_read(struct work *work, struct action *actions, size_t count)
{
    struct edit *edits = edits_for(work, actions, count);
    TRY(edits_read(work, edits, count));
    bool any_absent = false;
    for (size_t i = 0; i < count; i++) {
        actions[i].write.before = edits[i].before;
        any_absent |= edits[i].row.version == VERSION_ABSENT;
    }
    if (count == 1)
        return ST_OK;
    /* A version never comes back, but an absence may. */
    return any_absent ? edits_commit(work, edits, count) : read_again(work, edits, count);
}

static enum status run(struct work *work, struct action *actions, size_t count, bool writes,
                       struct request_token *token)
{
    for (size_t i = 0; i < count; i++)
        heat_note(work, actions[i].table, actions[i].write.key, writes ? HEAT_WRITE : HEAT_GET);
    for (unsigned attempt = 0;; attempt++) {
        struct work inner = work_try(work);
        enum status status =
            writes ? try_write(&inner, actions, count, token) : try_read(&inner, actions, count);
        if (status != ST_CONFLICT)
            return work_keep(work, &inner, status);
        work_discard(&inner);
        if (!work_back_off(work, attempt))
            return fail(work->scope, ST_CONFLICT, "Other requests kept changing the items");
    }
}

enum status transaction_write(struct work *work, struct action *actions, size_t count,
                              struct request_token *token)
{
    TRY(grant_check_write(work->scope, work->grant));
    return run(work, actions, count, true, token);
}

enum status transaction_read(struct work *work, struct action *actions, size_t count)
{
    return run(work, actions, count, false, NULL);
}
