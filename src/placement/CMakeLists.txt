# libcleave. It also builds alone, with none of the server's dependencies: cmake -S src/placement
cmake_minimum_required(VERSION 3.25)
project(libcleave VERSION 0.1.0 LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Installed objects must link with any compiler.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
set(root ${CMAKE_CURRENT_SOURCE_DIR}/../..)
set(requires libcrypto libb2 zlib)
list(JOIN requires " " requires_text)

find_package(PkgConfig REQUIRED)
pkg_check_modules(cleave_requires REQUIRED IMPORTED_TARGET ${requires})
pkg_check_modules(cleave_xxhash REQUIRED libxxhash)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(libcleave_objects OBJECT ${sources})
set_target_properties(libcleave_objects PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON)
target_compile_options(libcleave_objects PRIVATE -O2 -UNDEBUG -fno-semantic-interposition)
target_include_directories(libcleave_objects PRIVATE ${root}/include ${root}/src
                           ${cleave_requires_INCLUDE_DIRS} ${cleave_xxhash_INCLUDE_DIRS})

foreach(kind shared static)
  string(TOUPPER ${kind} type)
  add_library(libcleave_${kind} ${type} $<TARGET_OBJECTS:libcleave_objects>)
  set_target_properties(libcleave_${kind} PROPERTIES OUTPUT_NAME cleave EXPORT_NAME ${kind}
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  target_include_directories(libcleave_${kind} INTERFACE $<BUILD_INTERFACE:${root}/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(libcleave_${kind} PRIVATE PkgConfig::cleave_requires)
endforeach()
target_link_options(libcleave_shared PRIVATE -Wl,-Bsymbolic-functions)

# Both descriptions find the prefix from where they lie, so `cmake --install --prefix` works.
file(RELATIVE_PATH includedir_from_libdir ${CMAKE_INSTALL_FULL_LIBDIR}
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${root}/cmake/cleave.pc.in cleave.pc @ONLY)
configure_file(${root}/cmake/cleave-config.cmake.in cleave-config.cmake @ONLY)
write_basic_package_version_file(cleave-config-version.cmake COMPATIBILITY SameMinorVersion)

install(TARGETS libcleave_shared libcleave_static EXPORT cleave-targets)
install(DIRECTORY ${root}/include/cleave TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/cleave.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(EXPORT cleave-targets NAMESPACE cleave:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/cleave)
install(FILES ${PROJECT_BINARY_DIR}/cleave-config.cmake
              ${PROJECT_BINARY_DIR}/cleave-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/cleave)
