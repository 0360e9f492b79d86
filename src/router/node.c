#include "router/node.h"

#include "router/heat/heat.h"
#include "router/write_queue.h"

void node_init(struct node *node)
{
    node->write_queues = write_queues_new();
    node->heat = heat_new();
}

void node_destroy(struct node *node)
{
    write_queues_free(node->write_queues);
    heat_free(node->heat);
}

void node_log(struct node *node, const char *format, ...)
{
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    node->log(arena_vprintf(&arena, format, arguments));
    va_end(arguments);
    arena_free(&arena);
}
