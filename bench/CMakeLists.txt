add_executable(floor floor.c)
target_link_libraries(floor PkgConfig::libmicrohttpd PkgConfig::libuv)

# Only bench.cluster needs it, and says so if it is missing.
pkg_check_modules(libmongoc QUIET IMPORTED_TARGET libmongoc-1.0)
if(libmongoc_FOUND)
  add_executable(mongodb_client mongodb_client.c mongodb_operations.c)
  target_link_libraries(mongodb_client cli PkgConfig::libmongoc)
endif()
