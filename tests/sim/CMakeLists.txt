file(GLOB world CONFIGURE_DEPENDS world/*.c)
add_library(sim_world STATIC ${world})
target_include_directories(sim_world PUBLIC .)
target_link_libraries(sim_world PUBLIC jobs)

file(GLOB sources CONFIGURE_DEPENDS *.c workloads/*.c)
add_executable(sim ${sources})
target_link_libraries(sim sim_world)

add_executable(sim_scale scale/main.c)
target_link_libraries(sim_scale sim_world)

# NAME runs a quick batch. NAME_long, for the mutants, runs only with `ctest -C long`.
function(add_seeds name quick long)
  add_test(NAME ${name} COMMAND sim run 1 ${quick} ${ARGN})
  add_test(NAME ${name}_long COMMAND sim run 1 ${long} ${ARGN} CONFIGURATIONS long)
  # So that the seed is named.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT ASAN_OPTIONS=abort_on_error=1)
endfunction()
add_seeds(sim 400 12000)
add_seeds(sim_redefinitions 20 2000 redefinitions)
add_seeds(sim_takeovers 20 2000 takeovers)
add_seeds(sim_relays 20 2000 relays)
add_test(NAME sim_replay COMMAND sim replay 1 10)

file(GLOB cooling CONFIGURE_DEPENDS cooling/*.c)
add_executable(sim_cooling ${cooling})
target_link_libraries(sim_cooling sim_world)
add_test(NAME sim_cooling COMMAND sim_cooling 1 1)

file(GLOB stories CONFIGURE_DEPENDS stories/*.c)
add_executable(sim_stories ${stories})
target_link_libraries(sim_stories sim_world)
add_test(NAME sim_stories COMMAND sim_stories)
