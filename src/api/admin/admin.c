#include "api/admin/admin.h"

#include "api/console/operations.h"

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
    {"Hot", admin_hot, RIGHT_READ},
    {"SetCooling", admin_set_cooling, RIGHT_CLUSTER},
    {"Salt", admin_salt, RIGHT_ADMIN},
    {"Unsalt", admin_unsalt, RIGHT_ADMIN},
    {"Overview", admin_status, RIGHT_READ},
    {"DescribeMap", console_describe_map, RIGHT_READ},
    {0},
};
