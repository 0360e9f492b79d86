#include "api/dynamodb/read/operations.h"

const struct operation query_operations[] = {
    {0},
};
