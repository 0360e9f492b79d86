#include "item/set.h"

/* Keeps the members that only `a` has and, if `with_b`, all of those of `b`. */
static void merge(bytes_t a, bytes_t b, bool with_b, struct buffer *out)
{
    struct value left = {0}, right = {0};
    bool has_left = value_next(&a, &left), has_right = value_next(&b, &right);
    while (has_left || (has_right && with_b)) {
        int order = !has_right ? -1 : !has_left ? 1 : bytes_compare(left.payload, right.payload);
        if (order < 0 || with_b)
            value_append(out, order < 0 ? left : right);
        if (order <= 0)
            has_left = value_next(&a, &left);
        if (order >= 0)
            has_right = value_next(&b, &right);
    }
}

void set_union(bytes_t a, bytes_t b, struct buffer *out)
{
    merge(a, b, true, out);
}

void set_difference(bytes_t a, bytes_t b, struct buffer *out)
{
    merge(a, b, false, out);
}
