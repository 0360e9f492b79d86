#include "base/status.h"

void scope_explain(struct scope *scope, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    scope->error = arena_vprintf(&scope->arena, format, arguments);
    va_end(arguments);
}
