#include "unit.h"

#include "base/bytes.h"
#include "base/random.h"

uint32_t ours(uint32_t crc, const void *data,
              size_t size) __asm__("__wrap__ZN7rocksdb6crc32c6ExtendEjPKcm");
uint32_t theirs(uint32_t crc, const void *data,
                size_t size) __asm__("__real__ZN7rocksdb6crc32c6ExtendEjPKcm");

static void the_checksum_is_rocksdbs_own(UNUSED_STATE)
{
    static uint64_t noise[1 << 13];
    struct random random = {1};
    for (size_t i = 0; i < COUNT_OF(noise); i++)
        noise[i] = random_next(&random);
    assert_int_equal(ours(0, "123456789", 9), 0xe3069283);
    for (size_t size = 0; size < sizeof noise - 8; size += 1 + size / 100) {
        const char *data = (const char *)noise + size % 8;
        uint32_t before = (uint32_t)random_next(&random);
        assert_int_equal(ours(before, data, size), theirs(before, data, size));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_checksum_is_rocksdbs_own)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
