cmake_minimum_required(VERSION 3.25)
project(cleave VERSION 0.1.0 LANGUAGES C CXX)

option(CLEAVE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CLEAVE_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(CLEAVE_TESTS "Build the unit tests" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE CLEAVE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Werror -g)
if(CLEAVE_SANITIZE)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
elseif(CLEAVE_SANITIZE_THREADS)
  add_compile_options(-O1 -fsanitize=thread -Wno-maybe-uninitialized)
  add_link_options(-fsanitize=thread)
else()
  # No NDEBUG: assertions ship.
  add_compile_options(-O2)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON CACHE BOOL "Optimise across files")
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
foreach(library libxxhash simdjson libcrypto libssl libuv libmicrohttpd libdeflate zlib libcurl
                libpq)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()
# Newer shared builds of Boost.Context hide the fcontext symbols.
find_library(BOOST_CONTEXT libboost_context.a REQUIRED)

# One library for each folder of src/. A layer links only to those declared before it.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.c src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC include src)
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

include(cmake/placement.cmake)
add_layer(base PkgConfig::simdjson PkgConfig::libcrypto PkgConfig::libxxhash m)
add_layer(item base placement)
add_layer(runtime base PkgConfig::libuv ${BOOST_CONTEXT} Threads::Threads)
include(cmake/shard.cmake)
add_layer(router shard item)
add_layer(jobs router)
include(cmake/api.cmake)
add_layer(cli api PkgConfig::libcurl PkgConfig::libssl PkgConfig::zlib csv)

add_executable(cleave src/cli/main.c)
target_link_libraries(cleave cli)
include(cmake/install.cmake)

add_subdirectory(bench EXCLUDE_FROM_ALL)

if(CLEAVE_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
