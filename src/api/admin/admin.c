#include "api/admin/admin.h"

#include "api/admin/backup.h"

const struct operation admin_operations[] = {
    {"Status", admin_status, RIGHT_CLUSTER},
    {"Locate", admin_locate, RIGHT_ADMIN},
    {"CheckRows", admin_check_rows, RIGHT_CLUSTER},
    {"AddShard", admin_add_shard, RIGHT_CLUSTER},
    {"DrainShard", admin_drain_shard, RIGHT_CLUSTER},
    {"ForgetShard", admin_forget_shard, RIGHT_CLUSTER},
    {"Repartition", admin_repartition, RIGHT_ADMIN},
    {"ListMoves", admin_list_moves, RIGHT_ADMIN},
    {"ControlMoves", admin_control_moves, RIGHT_CLUSTER},
    {"CancelMoves", admin_cancel_moves, RIGHT_CLUSTER},
    {"ImportItems", admin_import_items, RIGHT_WRITE},
    {"ExportItems", admin_export_items, RIGHT_READ},
    {"BeginBackup", admin_begin_backup, RIGHT_CLUSTER},
    {"ReadBackup", admin_read_backup, RIGHT_CLUSTER},
    {"EndBackup", admin_end_backup, RIGHT_CLUSTER},
    {"BeginRestore", admin_begin_restore, RIGHT_CLUSTER},
    {"RestoreTable", admin_restore_table, RIGHT_CLUSTER},
    {"RestoreRows", admin_restore_rows, RIGHT_CLUSTER},
    {"FinishRestore", admin_finish_restore, RIGHT_CLUSTER},
    {"AbandonRestore", admin_abandon_restore, RIGHT_CLUSTER},
    {"Hot", admin_hot, RIGHT_READ},
    {"SetCooling", admin_set_cooling, RIGHT_CLUSTER},
    {"Salt", admin_salt, RIGHT_ADMIN},
    {"Unsalt", admin_unsalt, RIGHT_ADMIN},
    {"Overview", admin_status, RIGHT_READ},
    {"DescribeMap", admin_describe_map, RIGHT_READ},
    {0},
};
