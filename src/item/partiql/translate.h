/* translate.h - gives terms their meaning: as values, conditions and an update's actions. */
#pragma once

#include "item/partiql/term.h"

static inline bool term_is_constant(const struct term *term)
{
    return term->kind < TERM_MISSING;
}

/* Explains a fault, followed by the term's place in the statement. Returns ST_INVALID. */
enum status term_refuse(const struct reader *reader, const struct term *term, const char *format,
                        ...) __attribute__((format(printf, 3, 4)));

enum status term_to_value(const struct reader *reader, const struct term *term, struct value *out);
enum status term_to_item(const struct reader *reader, const struct term *term, struct item *out);
enum status term_to_condition(const struct reader *reader, const struct term *term,
                              const struct condition **out);

/* Completes the action of "SET target = term". */
enum status term_to_action(const struct reader *reader, const struct term *term,
                           struct action *action);
