#include <stdio.h>

#include "cli/admin/remote.h"

enum {
    KEY_WIDTH_MAX = 60
};

/* Keys are users' text, so control characters are shown as escapes. */
static void append_shown(struct buffer *out, bytes_t text)
{
    size_t size = LEAST(text.size, KEY_WIDTH_MAX);
    while (size < text.size && (text.data[size] & 0xc0) == 0x80)
        size++;
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        bool is_c1 = byte == 0xc2 && i + 1 < size && (unsigned char)text.data[i + 1] < 0xa0;
        if (is_c1)
            byte = (unsigned char)text.data[++i];
        if (is_c1 || byte < ' ' || byte == 0x7f)
            buffer_printf(out, "\\x%02x", byte);
        else
            buffer_append_byte(out, (char)byte);
    }
    buffer_append(out, size < text.size ? BYTES("...") : BYTES(""));
}

static const char *key_shown(struct arena *arena, const struct json *entry)
{
    struct buffer out = {.arena = arena};
    append_shown(&out, json_text(json_get(entry, "key")));
    if (json_get(entry, "sort_key")) {
        buffer_append(&out, BYTES(" / "));
        append_shown(&out, json_text(json_get(entry, "sort_key")));
    }
    return buffer_text(&out);
}

static const char *table_shown(struct arena *arena, const struct json *entry)
{
    return json_get(entry, "index")
               ? arena_printf(arena, "%s/%s", text_at(entry, "table"), text_at(entry, "index"))
               : text_at(entry, "table");
}

static double share_of(const struct json *entry)
{
    const struct json *share = json_get(entry, "share");
    return share && share->type == JSON_REAL ? share->real : (double)json_unsigned(share);
}

static void print_keys(struct arena *arena, const struct json *keys)
{
    int table_width = (int)strlen("TABLE"), key_width = (int)strlen("KEY");
    FOR_EACH_JSON(entry, keys) {
        table_width = GREATEST(table_width, (int)strlen(table_shown(arena, entry)));
        key_width = GREATEST(key_width, (int)strlen(key_shown(arena, entry)));
    }
    if (json_count(keys) == 0) {
        puts("Nothing is hot.");
        return;
    }
    printf("%-*s  %-13s  %-*s  %6s  %10s  REMEDY\n", table_width, "TABLE", "KIND", key_width, "KEY",
           "SHARE", "PER SECOND");
    FOR_EACH_JSON(entry, keys)
        printf("%-*s  %-13s  %-*s  %5.1f%%  %10llu  %s: %s\n", table_width,
               table_shown(arena, entry), text_at(entry, "kind"), key_width,
               key_shown(arena, entry), 100 * share_of(entry), number_at(entry, "per_second"),
               text_at(entry, "remedy"), text_at(entry, "why"));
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
    if (command_parse(command, options, argc, argv) != argc)
        return command_misused(command, "it takes only options, such as --off");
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
