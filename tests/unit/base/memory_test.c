/* Arenas, buffers, scopes and hash tables. */
#include "unit.h"

#include "base/buffer.h"
#include "base/hash_table.h"
#include "base/random.h"
#include "base/status.h"

static void pieces_are_aligned_and_apart(UNUSED_STATE)
{
    struct arena arena = {0};
    struct random random = {1};
    bytes_t pieces[200];
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        size_t size = random_below(&random, i % 10 ? 100 : 50000);
        pieces[i] = (bytes_t){memset(arena_alloc(&arena, size), (int)i, size), size};
        assert_int_equal((uintptr_t)pieces[i].data % ARENA_ALIGNMENT, 0);
    }
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        for (size_t j = 0; j < pieces[i].size; j++)
            assert_int_equal((uint8_t)pieces[i].data[j], i);
    }
    arena_free(&arena);
}

static void arrays_and_buffers_keep_their_contents(UNUSED_STATE)
{
    struct arena arena = {0};
    struct buffer text = {.arena = &arena};
    size_t *numbers = NULL, count = 0;
    for (size_t i = 0; i < 20000; i++) {
        *ARENA_PUSH(&arena, numbers, count) = i;
        buffer_printf(&text, "%05zu", i);
    }
    assert_int_equal(strlen(buffer_text(&text)), 5 * count);
    for (size_t i = 0; i < count; i++) {
        uint64_t written;
        assert_true(bytes_to_number((bytes_t){text.data + 5 * i, 5}, UINT64_MAX, &written));
        assert_true(numbers[i] == i && written == i);
    }
    arena_free(&arena);
}

static void double_it(void *number)
{
    *(int *)number *= 2;
}

static void add_one(void *number)
{
    ++*(int *)number;
}

static void cleanups_run_once_and_latest_first(UNUSED_STATE)
{
    struct scope scope = {0};
    int number = 1;
    arena_on_free(&scope.arena, double_it, &number);
    arena_on_free(&scope_child(&scope)->arena, add_one, &number);
    struct arena *early = arena_child(&scope.arena);
    arena_on_free(early, add_one, &number);
    arena_free(early);
    assert_int_equal(fail(&scope, ST_BUSY, "%d so far", number), ST_BUSY);
    assert_string_equal(scope.error, "2 so far");
    arena_free(&scope.arena);
    assert_int_equal(number, 6);
}

static void hash_tables_agree_with_an_array(UNUSED_STATE)
{
    static struct {
        struct hash_entry entry;
        char room[DECIMAL_DIGITS_MAX];
        bool present;
    } slots[500];
    struct hash_table table = {0};
    struct random random = {2};
    for (int round = 0; round < 10000; round++) {
        size_t i = random_below(&random, COUNT_OF(slots));
        bytes_t key = bytes_of_number(i, slots[i].room);
        assert_ptr_equal(hash_table_find(&table, key), slots[i].present ? &slots[i].entry : NULL);
        if (slots[i].present)
            hash_table_remove(&table, &slots[i].entry);
        else
            hash_table_add(&table, &slots[i].entry, key);
        slots[i].present = !slots[i].present;
    }
    hash_table_clear(&table, NULL);
    assert_null(hash_table_find(&table, BYTES("1")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_are_aligned_and_apart),
        cmocka_unit_test(arrays_and_buffers_keep_their_contents),
        cmocka_unit_test(cleanups_run_once_and_latest_first),
        cmocka_unit_test(hash_tables_agree_with_an_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
