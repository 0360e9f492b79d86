#include "api/admin/admin.h"

const struct operation admin_operations[] = {
    {0},
};
