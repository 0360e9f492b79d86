pkg_check_modules(libb2 REQUIRED IMPORTED_TARGET libb2)
add_layer(placement PkgConfig::libxxhash PkgConfig::libcrypto PkgConfig::libb2 PkgConfig::zlib)

# The same sources again, as the library that gets installed.
if(NOT CLEAVE_SANITIZE)
  add_subdirectory(src/placement)
endif()
