add_executable(floor floor.c)
target_link_libraries(floor PkgConfig::libmicrohttpd PkgConfig::libuv)

add_executable(storage_floor storage_floor.c bare_postgres.c bare_rocksdb.c)
target_link_libraries(storage_floor cli)

# The benchmarks that need it say so if it is missing.
pkg_check_modules(libmongoc QUIET IMPORTED_TARGET libmongoc-1.0)
if(libmongoc_FOUND)
  add_executable(mongodb_client mongodb_client.c mongodb_operations.c)
  target_link_libraries(mongodb_client cli PkgConfig::libmongoc)
endif()
