#include <stdio.h>

#include "cli/remote.h"
#include "cli/text.h"

static const char *key_shown(struct arena *arena, const struct json *entry)
{
    const char *key = text_printable(arena, json_text(json_get(entry, "key")));
    const struct json *sort = json_get(entry, "sort_key");
    return sort ? arena_printf(arena, "%s / %s", key, text_printable(arena, json_text(sort))) : key;
}

static const char *table_shown(struct arena *arena, const struct json *entry)
{
    return json_get(entry, "index")
               ? arena_printf(arena, "%s/%s", text_at(entry, "table"), text_at(entry, "index"))
               : text_at(entry, "table");
}

static void print_keys(struct arena *arena, const struct json *keys)
{
    int table_width = (int)strlen("TABLE"), key_width = (int)strlen("KEY");
    FOR_EACH_JSON(entry, keys) {
        table_width = GREATEST(table_width, (int)strlen(table_shown(arena, entry)));
        key_width = GREATEST(key_width, (int)text_width(bytes_of(key_shown(arena, entry))));
    }
    if (json_count(keys) == 0) {
        puts("Nothing is hot.");
        return;
    }
    printf("%-*s  %-13s  %-*s  %6s  %10s  REMEDY\n", table_width, "TABLE", "KIND", key_width, "KEY",
           "SHARE", "PER SECOND");
    FOR_EACH_JSON(entry, keys) {
        const char *key = key_shown(arena, entry);
        printf("%-*s  %-13s  %s%*s  %5.1f%%  %10llu  %s: %s\n", table_width,
               table_shown(arena, entry), text_at(entry, "kind"), key,
               key_width - (int)text_width(bytes_of(key)), "", 100 * real_at(entry, "share"),
               number_at(entry, "per_second"), text_at(entry, "remedy"), text_at(entry, "why"));
    }
}

static void print_reply(struct arena *arena, const struct json *reply)
{
    const struct json *salts = json_get(reply, "salts"), *splits = json_get(reply, "splits");
    print_keys(arena, json_get(reply, "keys"));
    if (json_count(salts) + json_count(splits) > 0)
        putchar('\n');
    FOR_EACH_JSON(salt, salts)
        printf("Salted%s in %s: %s\n", json_true(json_get(salt, "manual")) ? " by hand" : "",
               table_shown(arena, salt), key_shown(arena, salt));
    FOR_EACH_JSON(split, splits)
        printf("Lent to %s in %s: %s\n", text_at(split, "shard"), table_shown(arena, split),
               key_shown(arena, split));
    if (!json_true(json_get(reply, "cooling")))
        puts("Automatic salting and splitting are off; `cleave hot --on` turns them on.");
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    struct remote remote = {0};
    bool on = false, off = false;
    const struct command_option options[] = {
        {"off", NULL, "stop salting and splitting by load; what is in place stays", .flag = &off},
        {"on", NULL, "start again", .flag = &on},
        REMOTE_OPTIONS(&remote),
        {0},
    };
    command_parse(command, options, argc, argv);
    if (on && off)
        return command_misused(command, "give --on or --off, not both");
    struct buffer request = remote_object(&remote);
    if (on || off)
        json_put_boolean(&request, "cooling", on);
    const struct json *reply;
    enum status status = remote_call(&remote, on || off ? "SetCooling" : "Hot", &request, &reply);
    if (status == ST_OK && remote.json)
        remote_print_tree(&remote, reply);
    else if (status == ST_OK)
        print_reply(&remote.scope.arena, reply);
    return remote_finish(&remote, status);
}

const struct command hot_command = {
    .name = "hot",
    .summary = "Show hot keys and ranges, and what was done about each",
    .details = "It shows the last few seconds of client traffic, through every router. A share is\n"
               "of its table's traffic.\n\n"
               "Examples:\n"
               "  cleave hot\n"
               "  cleave hot --off\n",
    .run = run,
};
