#include "api/dynamodb/read/operations.h"

const struct operation query_operations[] = {
    {"Query", run_query, RIGHT_READ},
    {"Scan", run_scan, RIGHT_READ},
    {"ExecuteStatement", execute_statement, RIGHT_READ},
    {"BatchExecuteStatement", batch_execute_statement, RIGHT_READ},
    {"ExecuteTransaction", execute_transaction, RIGHT_READ},
    {0},
};
