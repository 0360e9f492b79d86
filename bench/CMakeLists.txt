add_executable(floor floor.c)
target_link_libraries(floor PkgConfig::libmicrohttpd)
