#include "cli/bulk/pages.h"

#include "base/base64.h"

static void ask(struct pages *pages, bytes_t start)
{
    struct buffer request = target_request(pages->target, courier_reset(pages->courier));
    json_put_string(&request, "start", start);
    courier_send(pages->courier, "ExportItems", request);
}

void pages_open(struct pages *pages, struct remote *remote, struct target *target, bytes_t start)
{
    struct arena *arena = &remote->scope.arena;
    *pages = (struct pages){
        target, courier_new(arena, remote->endpoint), {.arena = arena}, {.arena = arena}};
    ask(pages, start);
}

enum status pages_next(struct scope *scope, struct pages *pages)
{
    const struct json *reply;
    TRY(courier_wait(scope, pages->courier, &reply));
    pages->target->number = number_at(reply, "table_number");
    /* The reply's memory is taken over, so that the next call can start before it is decoded. */
    struct arena taken = pages->courier->scope.arena;
    pages->courier->scope.arena = (struct arena){0};
    buffer_set(&pages->next, json_text(json_get(reply, "next")));
    if (pages->next.size > 0)
        ask(pages, buffer_bytes(&pages->next));
    pages->items.size = 0;
    bool decoded = base64_decode(&pages->items, json_text(json_get(reply, "items")));
    arena_free(&taken);
    return decoded ? ST_OK : fail(scope, ST_DAMAGED, "the router's answer cannot be read");
}
