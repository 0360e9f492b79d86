pkg_check_modules(libb2 REQUIRED IMPORTED_TARGET libb2)
add_layer(placement PkgConfig::libxxhash PkgConfig::libcrypto PkgConfig::libb2 PkgConfig::zlib)

# The same sources again, as the library that gets installed.
if(NOT CLEAVE_SANITIZE)
  add_subdirectory(src/placement)
  add_executable(route EXCLUDE_FROM_ALL bench/route.c)
  target_link_libraries(route libcleave_shared)
endif()
