#include "item/partiql/span.h"

struct span span_of_term(const struct key_term *term)
{
    struct span span = {.type = term->value.type};
    struct bound closed = {BOUND_CLOSED, term->value.payload}, open = {BOUND_OPEN, closed.payload};
    switch (term->comparison) {
    case KEY_EQUAL:
        span.lower = span.upper = closed;
        break;
    case KEY_LESS:
    case KEY_LESS_OR_EQUAL:
        span.upper = term->comparison == KEY_LESS ? open : closed;
        break;
    case KEY_GREATER:
    case KEY_GREATER_OR_EQUAL:
        span.lower = term->comparison == KEY_GREATER ? open : closed;
        break;
    case KEY_BETWEEN:
        span.lower = closed;
        span.upper = (struct bound){BOUND_CLOSED, term->upper.payload};
        break;
    case KEY_BEGINS_WITH:
        span.prefix = term->value.payload;
        break;
    }
    return span;
}

static bool is_closed(const struct span *span)
{
    return span->lower.kind == BOUND_CLOSED && span->upper.kind == BOUND_CLOSED;
}

bool span_is_point(const struct span *span)
{
    return is_closed(span) && bytes_equal(span->lower.payload, span->upper.payload);
}

static int bound_order(struct bound a, struct bound b)
{
    int order = bytes_compare(a.payload, b.payload);
    return order ? order : (int)a.kind - (int)b.kind;
}

static struct bound tighter(struct bound a, struct bound b, bool lower)
{
    if (a.kind == BOUND_NONE || b.kind == BOUND_NONE)
        return a.kind == BOUND_NONE ? b : a;
    int order = bytes_compare(a.payload, b.payload);
    if (order == 0)
        return a.kind == BOUND_OPEN ? a : b;
    return (order > 0) == lower ? a : b;
}

bool span_narrow(struct span *span, const struct span *other)
{
    if (other->type == VALUE_NONE)
        return true;
    if (span->type != VALUE_NONE && span->type != other->type)
        return false;
    span->type = other->type;
    if (bytes_has_prefix(other->prefix, span->prefix))
        span->prefix = other->prefix;
    else if (!bytes_has_prefix(span->prefix, other->prefix))
        return false;
    span->lower = tighter(span->lower, other->lower, true);
    span->upper = tighter(span->upper, other->upper, false);
    if (span_is_point(span)) {
        bool fits = bytes_has_prefix(span->lower.payload, span->prefix);
        span->prefix = (bytes_t){0};
        return fits;
    }
    return span->lower.kind == BOUND_NONE || span->upper.kind == BOUND_NONE ||
           bytes_compare(span->lower.payload, span->upper.payload) < 0;
}

int span_order(const struct span *a, const struct span *b)
{
    int order = (int)a->type - (int)b->type;
    order = order ? order : bytes_compare(a->prefix, b->prefix);
    order = order ? order : bound_order(a->lower, b->lower);
    return order ? order : bound_order(a->upper, b->upper);
}

size_t span_to_terms(const struct span *span, bytes_t name, struct key_term out[SPAN_TERMS_MAX])
{
    struct value lower = {span->type, span->lower.payload},
                 upper = {span->type, span->upper.payload};
    struct value none = {VALUE_NONE};
    struct key_term *term = out;
    bool unbounded = span->lower.kind == BOUND_NONE && span->upper.kind == BOUND_NONE;
    /* An empty prefix still asks for its type. */
    if (span->prefix.size > 0 || (unbounded && span->type != VALUE_NONE))
        *term++ = (struct key_term){name, KEY_BEGINS_WITH, {span->type, span->prefix}, none};
    if (span_is_point(span)) {
        *term++ = (struct key_term){name, KEY_EQUAL, lower, none};
    } else if (is_closed(span)) {
        *term++ = (struct key_term){name, KEY_BETWEEN, lower, upper};
    } else {
        enum key_operator above =
            span->lower.kind == BOUND_OPEN ? KEY_GREATER : KEY_GREATER_OR_EQUAL;
        enum key_operator below = span->upper.kind == BOUND_OPEN ? KEY_LESS : KEY_LESS_OR_EQUAL;
        if (span->lower.kind != BOUND_NONE)
            *term++ = (struct key_term){name, above, lower, none};
        if (span->upper.kind != BOUND_NONE)
            *term++ = (struct key_term){name, below, upper, none};
    }
    return (size_t)(term - out);
}
