pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# LAYER/NAME_test.c becomes the program LAYER_NAME_test, linked to that layer. The folder's other
# sources are helpers that its tests share.
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
foreach(test ${tests})
  get_filename_component(layer ${test} DIRECTORY)
  get_filename_component(name ${test} NAME_WE)
  file(GLOB helpers CONFIGURE_DEPENDS ${layer}/*.c)
  list(FILTER helpers EXCLUDE REGEX "_test\\.c$")
  add_executable(${layer}_${name} ${test})
  if(helpers AND NOT TARGET ${layer}_helpers)
    add_library(${layer}_helpers OBJECT ${helpers})
    target_include_directories(${layer}_helpers PRIVATE .)
    target_link_libraries(${layer}_helpers ${layer} PkgConfig::cmocka)
  endif()
  target_include_directories(${layer}_${name} PRIVATE .)
  target_link_libraries(${layer}_${name} ${layer} PkgConfig::cmocka
                        $<TARGET_NAME_IF_EXISTS:${layer}_helpers>)
  add_test(NAME ${layer}_${name} COMMAND ${layer}_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()

add_subdirectory(../sim sim)
add_subdirectory(../fuzz fuzz)
