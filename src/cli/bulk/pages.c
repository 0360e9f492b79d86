#include "cli/bulk/pages.h"

#include <stdlib.h>

#include "base/base64.h"
#include "base/hash_table.h"
#include "cli/progress.h"
#include "cli/rows/records.h"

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

struct names {
    struct arena *arena;
    struct hash_table seen;
    bytes_t *list;
    size_t count;
};

static void note(struct names *names, bytes_t name)
{
    if (names->count > RECORD_FIELDS_MAX || hash_table_find(&names->seen, name))
        return;
    name = *ARENA_PUSH(names->arena, names->list, names->count) = arena_copy(names->arena, name);
    hash_table_add(&names->seen, ARENA_NEW(names->arena, struct hash_entry, 1), name);
}

static enum status note_all(struct scope *scope, struct pages *pages, bool whole,
                            struct names *names, struct progress *progress)
{
    uint64_t count = 0;
    do {
        TRY(pages_next(scope, pages));
        bytes_t items = buffer_bytes(&pages->items), attributes, name;
        for (struct value value; leb128_take_sized(&items, &attributes); count++) {
            while (value_next_entry(&attributes, &name, &value))
                note(names, name);
        }
        if (names->count > RECORD_FIELDS_MAX)
            return fail(scope, ST_INVALID,
                        "the items have over %d different attributes; choose some with --columns, "
                        "or export JSON",
                        RECORD_FIELDS_MAX);
        progress_update(progress, count, target_fraction(pages->target, count));
    } while (whole && pages->next.size > 0);
    return ST_OK;
}

enum status pages_list_names(struct remote *remote, struct target *target, bool whole,
                             bytes_t **out, size_t *count)
{
    struct names names = {.arena = &remote->scope.arena};
    for (size_t i = 0; i < target->key.count; i++)
        note(&names, target->key.attributes[i].name);
    struct pages pages;
    pages_open(&pages, remote, target, BYTES(""));
    struct progress progress = progress_start("Listing columns", "items");
    enum status status = note_all(&remote->scope, &pages, whole, &names, &progress);
    progress_clear(&progress);
    hash_table_clear(&names.seen, NULL);
    qsort(names.list + target->key.count, names.count - target->key.count, sizeof *names.list,
          bytes_order);
    *out = names.list;
    *count = names.count;
    return status;
}
