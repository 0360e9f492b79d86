# Linked statically, RocksDB needs no symbols looked up at start, and its thread-local counters
# cost an instruction instead of a call.
find_library(ROCKSDB librocksdb.a REQUIRED)
add_layer(shard runtime ${ROCKSDB} snappy z bz2 lz4 zstd stdc++ PkgConfig::libpq
          PkgConfig::libssl)
# See src/shard/embedded/rocksdb/page_cache.h.
target_link_options(shard PUBLIC LINKER:--wrap=pread,--wrap=readahead,--undefined=page_cache_enter)

# Threads take turns to fill the caches, which leaves glibc's arenas a third larger than what they
# hold. The sanitizers bring allocators of their own.
if(NOT CLEAVE_SANITIZE AND NOT CLEAVE_SANITIZE_THREADS)
  find_library(JEMALLOC jemalloc REQUIRED)
  target_link_libraries(shard PUBLIC ${JEMALLOC})
endif()
