/* unit.h - cmocka, with the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* cmocka's short name would hide the project's function. */
#undef fail
#undef fail_msg

#define UNUSED_STATE void **state __attribute__((unused))

#define assert_bytes_equal(actual, expected)                               \
    do {                                                                   \
        struct cleave_bytes actual_ = (actual);                            \
        struct cleave_bytes expected_ = (expected);                        \
        assert_int_equal(actual_.size, expected_.size);                    \
        assert_memory_equal(actual_.data, expected_.data, expected_.size); \
    } while (0)
