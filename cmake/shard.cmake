# Linked statically, RocksDB needs no symbols looked up at start, and its thread-local counters
# cost an instruction instead of a call.
find_library(ROCKSDB librocksdb.a REQUIRED)
add_layer(shard runtime ${ROCKSDB} snappy z bz2 lz4 zstd stdc++ PkgConfig::libpq
          PkgConfig::libssl)
