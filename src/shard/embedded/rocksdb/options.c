#include "shard/embedded/rocksdb/database.h"

enum {
    LOG_NOTHING = 6, /* RocksDB's NUM_INFO_LOG_LEVELS, which the C API does not name */
    /* A scan that meets more deleted and overwritten rows than this in a row leaves the loop. */
    INLINE_SKIPS_MAX = 4096,
};

static void set_table_options(rocksdb_options_t *options, rocksdb_cache_t *blocks)
{
    rocksdb_block_based_table_options_t *table = rocksdb_block_based_options_create();
    rocksdb_block_based_options_set_format_version(table, 5);
    rocksdb_block_based_options_set_block_size(table, 8 << 10);
    rocksdb_block_based_options_set_checksum(table, 4 /* XXH3 */);
    rocksdb_block_based_options_set_filter_policy(table,
                                                  rocksdb_filterpolicy_create_bloom_full(10));
    /* Indexes and filters grow with the data, so they are cached, in small pieces. */
    rocksdb_block_based_options_set_block_cache(table, blocks);
    rocksdb_block_based_options_set_cache_index_and_filter_blocks(table, true);
    rocksdb_block_based_options_set_index_type(
        table, rocksdb_block_based_table_index_type_two_level_index_search);
    rocksdb_block_based_options_set_partition_filters(table, true);
    rocksdb_options_set_block_based_table_factory(options, table);
    rocksdb_block_based_options_destroy(table);
}

rocksdb_options_t *options_new(rocksdb_cache_t *blocks, size_t write_buffer_size)
{
    rocksdb_options_t *options = rocksdb_options_create();
    set_table_options(options, blocks);
    rocksdb_options_set_compression(options, rocksdb_lz4_compression);

    rocksdb_options_set_write_buffer_size(options, write_buffer_size);
    rocksdb_options_set_max_write_buffer_number(options, 2);
    rocksdb_options_set_allow_concurrent_memtable_write(options, false);
    rocksdb_options_set_memtable_whole_key_filtering(options, true);
    rocksdb_options_set_memtable_prefix_bloom_size_ratio(options, 0.02);
    rocksdb_options_set_level_compaction_dynamic_level_bytes(options, true);
    /* Files that are mostly tombstones, as a move leaves them, would slow every scan. */
    rocksdb_options_add_compact_on_deletion_collector_factory(options, 32768, 16384);

    /* A torn end of the log is dropped. recovery.c makes sure that nothing else was. */
    rocksdb_options_set_wal_recovery_mode(options, rocksdb_point_in_time_recovery);
    /* Or the last reader of an obsolete file would delete it, on an event loop. */
    rocksdb_options_set_avoid_unnecessary_blocking_io(options, true);
    rocksdb_options_set_max_file_opening_threads(options, 1);

    /* RocksDB 7.8 aborts if it logs a line after one that a full disk refused. Its errors reach us
     * through the calls that fail. */
    rocksdb_options_set_info_log_level(options, LOG_NOTHING);
    rocksdb_options_set_keep_log_file_num(options, 1);
    rocksdb_options_set_max_manifest_file_size(options, 16 << 20);
    rocksdb_options_set_manifest_preallocation_size(options, 64 << 10);
    rocksdb_options_set_stats_dump_period_sec(options, 0);
    rocksdb_options_set_stats_persist_period_sec(options, 0);
    return options;
}

rocksdb_readoptions_t *read_options_new(const rocksdb_snapshot_t *snapshot, bool may_block)
{
    rocksdb_readoptions_t *options = rocksdb_readoptions_create();
    rocksdb_readoptions_set_snapshot(options, snapshot);
    /* E3 allows this, and RocksDB before 8.6 needs it: an iterator that minds range deletions
     * silently skips the rest of a level if it cannot read the next file's first block, and one
     * that may not block often cannot. */
    rocksdb_readoptions_set_ignore_range_deletions(options, true);
    if (!may_block)
        rocksdb_readoptions_set_max_skippable_internal_keys(options, INLINE_SKIPS_MAX);
    return options;
}
