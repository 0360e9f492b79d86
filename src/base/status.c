#include "base/status.h"

void scope_explain(struct scope *scope, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    scope->error = arena_vprintf(&scope->arena, format, arguments);
    va_end(arguments);
}

static void free_child(void *child)
{
    arena_free(&((struct scope *)child)->arena);
}

struct scope *scope_child(struct scope *parent)
{
    struct scope *child = ARENA_NEW(&parent->arena, struct scope, 1);
    arena_on_free(&parent->arena, free_child, child);
    return child;
}
