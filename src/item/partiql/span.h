/* span.h - the values that a condition leaves to one key attribute. */
#pragma once

#include "item/expression.h"

enum {
    SPAN_TERMS_MAX = 3
};

enum bound_kind {
    BOUND_NONE,
    BOUND_CLOSED,
    BOUND_OPEN,
};

struct bound {
    enum bound_kind kind;
    bytes_t payload;
};

/* A zeroed span holds every value. Any other holds values of one type. */
struct span {
    enum value_type type;
    bytes_t prefix;
    struct bound lower, upper;
};

struct span span_of_term(const struct key_term *term);

/* Whether it is just one value. */
bool span_is_point(const struct span *span);

/* Narrows `span` to what `other` holds too. False if it can tell that nothing is left. */
bool span_narrow(struct span *span, const struct span *other);

/* An order in which equal spans are neighbours, and points ascend. */
int span_order(const struct span *a, const struct span *b);

/* Returns how many terms it wrote. */
size_t span_to_terms(const struct span *span, bytes_t name, struct key_term out[SPAN_TERMS_MAX]);
