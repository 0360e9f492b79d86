#include <stdio.h>

#include "api/dynamodb/operations.h"
#include "cli/remote.h"
#include "cli/sql/plain_json.h"
#include "cli/sql/sheet.h"
#include "item/partiql.h"
#include "item/utf8.h"

enum format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_DYNAMODB_JSON,
};

static const char *const format_names[] = {"table", "csv", "json", "dynamodb-json"};

struct sql {
    struct remote remote;
    enum format format;
    struct buffer request; /* an open object, without NextToken */
    struct sheet *sheet;   /* or NULL, for JSON */
    bytes_t table;
    bool writes;
    size_t item_count;
};

static void build_request(struct sql *sql, char **arguments, int count)
{
    struct buffer *request = &sql->request;
    *request = remote_object(&sql->remote);
    json_put_text(request, "Statement", arguments[0]);
    json_put_boolean(request, "CleaveExtensions", true);
    if (count == 1)
        return;
    json_put_open(request, "Parameters", '[');
    for (int i = 1; i < count; i++) {
        json_open(request, '{');
        json_put_text(request, "S", arguments[i]);
        json_close(request, '}');
    }
    json_close(request, ']');
}

/* Items come back with their attributes sorted, so only the statement has the columns' order. */
static enum status read_statement(struct sql *sql)
{
    struct scope *scope = &sql->remote.scope;
    const struct json *request;
    struct partiql_statement statement;
    TRY(json_parse(scope, bytes_of(arena_printf(&scope->arena, "%s}", buffer_text(&sql->request))),
                   &request));
    TRY(partiql_parse(scope, json_text(json_get(request, "Statement")),
                      json_get(request, "Parameters"), &statement));
    sql->table = statement.table;
    sql->writes = statement.verb != PARTIQL_SELECT;
    for (size_t i = 0; sql->sheet && statement.explain == PARTIQL_RUN && i < statement.column_count;
         i++)
        TRY(sheet_name_column(sql->sheet, statement.columns[i].name));
    return ST_OK;
}

static void print_json_item(const struct sql *sql, struct arena *arena, const struct json *item)
{
    struct buffer text = {.arena = arena};
    if (sql->format == FORMAT_JSON)
        plain_item_write(&text, item);
    else
        json_write_tree(&text, item);
    printf("%s\n%s", sql->item_count == 0 ? "{\"items\":[" : ",", buffer_text(&text));
}

/* Replaces `token` with the next page's, or with nothing. */
static enum status read_page(struct sql *sql, struct scope *scope, struct buffer *token)
{
    struct buffer body = {.arena = &scope->arena};
    buffer_append(&body, buffer_bytes(&sql->request));
    if (token->size > 0)
        json_put_string(&body, "NextToken", buffer_bytes(token));
    json_close(&body, '}');
    const struct json *reply;
    enum status status =
        client_call(scope, sql->remote.client, DYNAMODB_TARGET_PREFIX "ExecuteStatement",
                    buffer_bytes(&body), &reply);
    if (status == ST_NOT_FOUND)
        return fail(&sql->remote.scope, status, "there is no table named %.*s",
                    BYTES_ARG(sql->table));
    if (status != ST_OK)
        return fail(&sql->remote.scope, status, "%s", scope->error);
    const struct json *items = json_get(reply, "Items");
    FOR_EACH_JSON(item, items) {
        if (sql->sheet)
            TRY(sheet_add(sql->sheet, item));
        else
            print_json_item(sql, &scope->arena, item);
        sql->item_count++;
    }
    buffer_set(token, json_text(json_get(reply, "NextToken")));
    return ST_OK;
}

static enum status print_end(const struct sql *sql)
{
    if (sql->format == FORMAT_CSV)
        return sheet_print_csv(sql->sheet);
    if (sql->format != FORMAT_TABLE)
        printf("%s],\"count\":%zu}\n", sql->item_count == 0 ? "{\"items\":[" : "\n",
               sql->item_count);
    else if (sql->writes && sql->item_count == 0)
        puts("done");
    else
        return sheet_print_table(sql->sheet);
    return ST_OK;
}

static enum status execute(struct sql *sql)
{
    struct scope *scope = &sql->remote.scope, *page_scope = scope_child(scope);
    if (sql->format == FORMAT_TABLE || sql->format == FORMAT_CSV)
        TRY(sheet_open(scope, &sql->sheet));
    TRY(read_statement(sql));
    sql->remote.client = client_open(scope, sql->remote.endpoint);
    if (!sql->remote.client)
        return ST_INVALID;
    /* A sort reads all of its input before it answers. */
    client_set_timeout(sql->remote.client, 0);
    struct buffer token = {.arena = &scope->arena};
    do {
        arena_free(&page_scope->arena);
        TRY(read_page(sql, page_scope, &token));
    } while (token.size > 0 && !ferror(stdout));
    return print_end(sql);
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    struct sql sql = {0};
    const char *format = NULL;
    bool csv = false;
    const struct command_option options[] = {
        REMOTE_OPTIONS(&sql.remote),
        {"csv", NULL, "print CSV", .flag = &csv},
        {"format", "NAME", "table (the default), csv, json or dynamodb-json", .text = &format},
        {0}};
    int first = command_parse(command, options, argc, argv);
    if (first == argc)
        return command_misused(command, "give a statement, in quotes");
    if (csv + sql.remote.json + (format != NULL) > 1)
        return command_misused(command, "give only one of --format, --csv and --json");
    if (!format)
        format = csv ? "csv" : sql.remote.json ? "json" : "table";
    int chosen = bytes_index(bytes_of(format), format_names, COUNT_OF(format_names));
    if (chosen < 0)
        return command_misused(command, "--format is table, csv, json or dynamodb-json");
    sql.format = (enum format)chosen;
    for (int i = first; i < argc; i++) {
        if (!utf8_valid(bytes_of(argv[i])))
            return command_misused(command, "the statement and its values must be UTF-8");
    }
    build_request(&sql, argv + first, argc - first);
    return remote_finish(&sql.remote, execute(&sql));
}

const struct command sql_command = {
    .name = "sql",
    .summary = "Run a PartiQL statement, with Cleave's extensions, on any table",
    .arguments = "STATEMENT [TEXT...]",
    .details =
        "Each TEXT is the string for one ? in the statement. A table cuts long values short; CSV\n"
        "and JSON give them whole. In CSV, text that a spreadsheet would run as a formula gets an\n"
        "apostrophe before it. Only dynamodb-json keeps the types of sets and binary values.\n\n"
        "Examples:\n"
        "  cleave sql \"SELECT * FROM feed WHERE author BETWEEN 'a' AND 'c' LIMIT 20\"\n"
        "  cleave sql --csv 'SELECT sensor, t FROM readings ORDER BY t DESC LIMIT 10'\n"
        "  cleave sql 'EXPLAIN ANALYZE SELECT * FROM feed WHERE author = ?' \"$name\"\n",
    .run = run,
};
