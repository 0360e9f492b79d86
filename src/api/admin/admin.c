#include "api/admin/admin.h"

const struct operation admin_operations[] = {
    {"Status", admin_status, RIGHT_CLUSTER},
    {"Locate", admin_locate, RIGHT_ADMIN},
    {"CheckRows", admin_check_rows, RIGHT_CLUSTER},
    {"AddShard", admin_add_shard, RIGHT_CLUSTER},
    {"DrainShard", admin_drain_shard, RIGHT_CLUSTER},
    {"Repartition", admin_repartition, RIGHT_ADMIN},
    {"ListMoves", admin_list_moves, RIGHT_ADMIN},
    {"ControlMoves", admin_control_moves, RIGHT_CLUSTER},
    {"CancelMoves", admin_cancel_moves, RIGHT_CLUSTER},
    {0},
};
