#include "workloads/bank.h"

#include "router/transaction/transactions.h"
#include "world/process.h"

enum {
    ACCOUNTS = 5,
    FLAGS = 2,
    OPENING_BALANCE = 10
};

const bytes_t bank_tables[2] = {{"bank0", 5}, {"bank1", 5}};

enum outcome {
    UNDECIDED,
    DONE,
    CANCELLED,
};

struct transfer {
    unsigned from, to;
    uint32_t amount;
    bool empties;
    uint32_t token;
    bool busy; /* a client is trying it now */
    enum outcome outcome;
};

static struct transfer **transfers;
static size_t transfer_count;

/* The accounts, and then the flags, each have a partition key of their own in their table. */
static unsigned key_of(unsigned row)
{
    return row / 2 * SORT_KEYS + row % SORT_KEYS;
}

static bool aim(struct work *work, unsigned row, enum write_kind kind, struct action *out)
{
    struct arena *arena = &work->scope->arena;
    *out = (struct action){
        model_find(work, bank_tables[row % 2]),
        .write = {kind, model_key(arena, key_of(row)), .item = model_item(arena, key_of(row), 0)}};
    return out->table != NULL;
}

/* A transaction may also give up on rows that stay contended. */
static bool succeeded(struct work *work, enum status status)
{
    return model_succeeded(work, status == ST_CONFLICT ? ST_BUSY : status);
}

void bank_open(struct work *observer)
{
    transfers = NULL;
    transfer_count = 0;
    for (size_t i = 0; i < COUNT_OF(bank_tables); i++) {
        const struct table *table;
        struct table_definition definition =
            model_definition(&observer->scope->arena, bank_tables[i]);
        MUST(observer->scope, tables_create(observer, &definition, &table));
    }
    for (unsigned row = 0; row < ACCOUNTS; row++) {
        struct action action;
        aim(observer, row, WRITE_PUT, &action);
        action.write.item = model_item(&observer->scope->arena, key_of(row), OPENING_BALANCE);
        MUST(observer->scope, items_write(observer, action.table, &action.write));
    }
}

static void try_transfer(struct work *work, struct transfer *transfer)
{
    struct scope *scope = work->scope;
    struct action actions[2];
    if (transfer->busy ||
        !aim(work, transfer->from, transfer->empties ? WRITE_DELETE : WRITE_UPDATE, &actions[0]) ||
        !aim(work, transfer->to, WRITE_UPDATE, &actions[1]) || transfer->busy)
        return;
    actions[0].write.condition =
        model_condition(scope, transfer->empties ? "v = :n" : "v > :n", transfer->amount);
    actions[0].write.update = model_update(scope, "ADD v :n", -(int64_t)transfer->amount);
    actions[1].write.update = model_update(scope, "ADD v :n", transfer->amount);
    bytes_t name = {(const char *)&transfer->token, sizeof transfer->token};
    struct request_token token = {name, name, TOKEN_FRESH};

    transfer->busy = true;
    enum status status = transaction_write(work, actions, COUNT_OF(actions), &token);
    transfer->busy = false;
    TRACE("%s: transfer %u of %u from %u to %u: status %d, token %d", process_name(work),
          transfer->token, transfer->amount, transfer->from, transfer->to, status, token.outcome);
    bool fresh = status == ST_CONDITION_FAILED || (status == ST_OK && token.outcome == TOKEN_FRESH);
    if (transfer->outcome == DONE && fresh)
        violation("the token of transfer %u was forgotten", transfer->token);
    if (status == ST_CONDITION_FAILED)
        transfer->outcome = CANCELLED;
    else if (succeeded(work, status))
        transfer->outcome = DONE;
}

static void transfer_some(struct work *work)
{
    unsigned from = roll(ACCOUNTS);
    struct action source;
    struct item item;
    if (!aim(work, from, WRITE_CHECK, &source) ||
        !succeeded(work, items_get(work, source.table, &source.write.key, 1, true, &item)))
        return;
    uint32_t balance = model_value(&work->scope->arena, item);
    if (balance == 0)
        return;
    struct transfer *transfer = ARENA_NEW(&world.scope.arena, struct transfer, 1);
    uint32_t amount = one_in(3) ? balance : 1 + roll(balance);
    *transfer = (struct transfer){from, (from + 1 + roll(ACCOUNTS - 1)) % ACCOUNTS, amount,
                                  amount == balance, .token = transfer_count};
    *ARENA_PUSH(&world.scope.arena, transfers, transfer_count) = transfer;
    try_transfer(work, transfer);
    if (transfer->outcome == UNDECIDED) {
        work_renew(work);
        try_transfer(work, transfer);
    }
}

static bool read_rows(struct work *work, unsigned first, unsigned count, struct action *out)
{
    for (unsigned i = 0; i < count; i++) {
        if (!aim(work, first + i, WRITE_CHECK, &out[i]))
            return false;
    }
    return succeeded(work, transaction_read(work, out, count));
}

static void inspect_flags(struct work *work)
{
    struct action flags[FLAGS];
    if (read_rows(work, ACCOUNTS, FLAGS, flags) && item_exists(flags[0].write.before) &&
        item_exists(flags[1].write.before))
        violation("two transactions each found the other's flag absent");
}

static bool set_flag(struct work *work, unsigned flag, bool raises)
{
    struct action actions[2];
    if (!aim(work, ACCOUNTS + flag, raises ? WRITE_PUT : WRITE_DELETE, &actions[0]) ||
        !aim(work, ACCOUNTS + !flag, raises ? WRITE_CHECK : WRITE_DELETE, &actions[1]))
        return false;
    if (raises)
        actions[1].write.condition = model_condition(work->scope, "attribute_not_exists(v)", 0);
    enum status status = transaction_write(work, actions, COUNT_OF(actions), NULL);
    return status != ST_CONDITION_FAILED && succeeded(work, status);
}

/* Clients wait for the same moment, so that they race. */
static void race_for_flag(struct work *work)
{
    uint64_t period_us = 3 * world.climate.think_us;
    task_sleep(work->task, period_us - world.now_us % period_us);
    work_renew(work);
    if (!set_flag(work, roll(FLAGS), true))
        return;
    work_renew(work);
    inspect_flags(work);
    work_renew(work);
    (void)set_flag(work, 0, false);
}

static bool read_balances(struct work *work, int64_t balances[ACCOUNTS])
{
    struct action accounts[ACCOUNTS];
    if (!read_rows(work, 0, ACCOUNTS, accounts))
        return false;
    int total = 0;
    for (unsigned i = 0; i < ACCOUNTS; i++)
        total += balances[i] = model_value(&work->scope->arena, accounts[i].write.before);
    if (total != ACCOUNTS * OPENING_BALANCE)
        violation("%s found a total of %d in a transactional read", process_name(work), total);
    return true;
}

void bank_step(struct work *work)
{
    int64_t balances[ACCOUNTS];
    uint64_t choice = roll(12);
    struct transfer *old = transfer_count > 0 ? transfers[roll(transfer_count)] : NULL;
    if (choice < 4)
        transfer_some(work);
    else if (choice < 5 && old && old->outcome != CANCELLED)
        try_transfer(work, old);
    else if (choice < 8)
        (void)read_balances(work, balances);
    else if (choice < 11)
        race_for_flag(work);
    else
        (void)set_flag(work, 0, false);
}

void bank_check(struct work *observer)
{
    int64_t expected[ACCOUNTS], balances[ACCOUNTS];
    for (unsigned i = 0; i < ACCOUNTS; i++)
        expected[i] = OPENING_BALANCE;
    for (size_t i = 0; i < transfer_count; i++) {
        struct transfer *transfer = transfers[i];
        for (bool again = transfer->outcome != CANCELLED; again; work_renew(observer)) {
            try_transfer(observer, transfer);
            again = transfer->outcome == UNDECIDED;
        }
        expected[transfer->from] -= transfer->outcome == DONE ? transfer->amount : 0;
        expected[transfer->to] += transfer->outcome == DONE ? transfer->amount : 0;
    }
    while (!read_balances(observer, balances))
        work_renew(observer);
    if (memcmp(expected, balances, sizeof expected) != 0)
        violation("the balances are not what the transfers add up to");
    inspect_flags(observer);
}
