file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(sim ${sources})
target_link_libraries(sim jobs)

add_test(NAME sim COMMAND sim run 1 200)
add_test(NAME sim_replay COMMAND sim replay 1 10)
set_tests_properties(sim sim_replay PROPERTIES ENVIRONMENT ASAN_OPTIONS=abort_on_error=1)
