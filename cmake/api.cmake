pkg_check_modules(gnutls REQUIRED IMPORTED_TARGET gnutls)
add_layer(api jobs PkgConfig::libmicrohttpd PkgConfig::libdeflate PkgConfig::gnutls)

# The console's files become string literals, so that the binary needs nothing beside it.
file(GLOB console_files CONFIGURE_DEPENDS src/api/console/web/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${console_files})
set(console_entries "")
foreach(path ${console_files})
  get_filename_component(name ${path} NAME)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND console_entries "FILE_ENTRY(\"${name}\", \"${escaped}\")\n")
endforeach()
file(CONFIGURE OUTPUT generated/console_files.inc CONTENT "${console_entries}" @ONLY)
set_source_files_properties(src/api/console/pages.c PROPERTIES
                            INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)
