# Linked statically, RocksDB needs no symbols looked up at start, and its thread-local counters
# cost an instruction instead of a call.
find_library(ROCKSDB librocksdb.a REQUIRED)
add_layer(shard runtime ${ROCKSDB} snappy z bz2 lz4 zstd isal stdc++ PkgConfig::libpq
          PkgConfig::libssl)

# Calls of RocksDB's that go to page_cache.c and checksum.c instead. The linker meets those files
# before it meets the calls, and would leave them out.
foreach(symbol pread readahead _ZN7rocksdb6crc32c6ExtendEjPKcm)
  target_link_options(shard PUBLIC LINKER:--wrap=${symbol},--undefined=__wrap_${symbol})
endforeach()

# Threads take turns to fill the caches, which leaves glibc's arenas a third larger than what they
# hold. The sanitizers bring allocators of their own.
if(NOT CLEAVE_SANITIZE AND NOT CLEAVE_SANITIZE_THREADS)
  find_library(JEMALLOC jemalloc REQUIRED)
  target_link_libraries(shard PUBLIC ${JEMALLOC})
endif()
