/* Lines: two numbers. */
#include "item/number.h"

#include "fuzz.h"

static bool parse(struct scope *scope, bytes_t text, bytes_t *out)
{
    struct buffer payload = {.arena = &scope->arena};
    bool valid = number_from_text(scope, text, &payload) == ST_OK;
    *out = buffer_bytes(&payload);
    return valid;
}

static void check_text(struct scope *scope, bytes_t number)
{
    struct buffer text = {.arena = &scope->arena};
    bytes_t again;
    number_to_text(number, &text);
    bool valid = parse(scope, buffer_bytes(&text), &again);
    assert(valid && bytes_equal(again, number));
}

static int sign(int order)
{
    return (order > 0) - (order < 0);
}

void fuzz_one(struct scope *scope, bytes_t input)
{
    bytes_t first = fuzz_line(scope, &input), a, b, zero, difference, sum;
    struct cleave_decimal decimal;
    (void)cleave_number_decode(first, &decimal);
    if (!parse(scope, first, &a) || !parse(scope, fuzz_line(scope, &input), &b))
        return;
    check_text(scope, a);
    if (number_subtract(scope, a, b, &difference) != ST_OK)
        return;
    check_text(scope, difference);
    parse(scope, BYTES("0"), &zero);
    assert(sign(bytes_compare(a, b)) == sign(bytes_compare(difference, zero)));
    enum status status = number_add(scope, difference, b, &sum);
    assert(status == ST_OK && bytes_equal(sum, a));
}
