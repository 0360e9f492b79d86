/* mixed.c - some of everything, in fixed shares, on a table that keeps its size. */
#include "cli/bench/operations.h"

static const struct {
    const struct bench_operation_kind *kind;
    unsigned percent;
} shares[] = {
    {&bench_get, 40},      {&bench_put, 10},        {&bench_update, 10},
    {&bench_churn, 10},    {&bench_query, 10},      {&bench_index_query, 5},
    {&bench_batch_get, 5}, {&bench_transaction, 5}, {&bench_transaction_get, 5},
};

static void begin_mixed(struct bench_operation *operation)
{
    size_t chosen = 0;
    for (uint64_t draw = random_below(&operation->run->random, 100);
         draw >= shares[chosen].percent;)
        draw -= shares[chosen++].percent;
    operation->kind = shares[chosen].kind;
    operation->kind->begin(operation);
}

const struct bench_operation_kind bench_mixed = {begin_mixed, NULL};
