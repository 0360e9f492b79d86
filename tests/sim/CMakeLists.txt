file(GLOB world CONFIGURE_DEPENDS world/*.c)
add_library(sim_world STATIC ${world})
target_include_directories(sim_world PUBLIC .)
target_link_libraries(sim_world PUBLIC jobs)

file(GLOB sources CONFIGURE_DEPENDS *.c workloads/*.c)
add_executable(sim ${sources})
target_link_libraries(sim sim_world)

add_executable(sim_scale scale/main.c)
target_link_libraries(sim_scale sim_world)

add_test(NAME sim COMMAND sim run 1 200)
add_test(NAME sim_replay COMMAND sim replay 1 10)
# Only with `ctest -C long`.
add_test(NAME sim_long COMMAND sim run 1 10000 CONFIGURATIONS long)
set_tests_properties(sim sim_replay sim_long PROPERTIES ENVIRONMENT ASAN_OPTIONS=abort_on_error=1)

file(GLOB cooling CONFIGURE_DEPENDS cooling/*.c)
add_executable(sim_cooling ${cooling})
target_link_libraries(sim_cooling sim_world)
add_test(NAME sim_cooling COMMAND sim_cooling 1 1)
