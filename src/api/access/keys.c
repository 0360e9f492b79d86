#include "api/access/keys.h"

#include <stdlib.h>

#include "base/text.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

enum setting {
    KEY_ID,
    SECRET,
    ACCESS,
    TABLES,
};

/* The rest are for AWS's tools, which may read the same file. Any other name is refused, since a
 * misspelt `access` or `tables` would leave a key with more rights than was meant. */
static const char *const setting_names[] = {
    [KEY_ID] = "aws_access_key_id",
    [SECRET] = "aws_secret_access_key",
    [ACCESS] = "access",
    [TABLES] = "tables",
    "aws_session_token",
    "aws_security_token",
    "aws_account_id",
    "region",
    "output",
    "endpoint_url",
    "ca_bundle",
};

struct reader {
    struct scope *scope;
    struct keys *keys;
    unsigned settings_seen; /* in the last profile, a bit for each */
};

static bool is_made_of(const char *text, const char *characters)
{
    return *text && text[strspn(text, characters)] == 0;
}

static enum status read_access(struct scope *scope, bytes_t value, struct grant *grant)
{
    if (bytes_equal_folded(value, BYTES("read")))
        grant->right = RIGHT_READ;
    else if (bytes_equal_folded(value, BYTES("write")))
        grant->right = RIGHT_WRITE;
    else if (bytes_equal_folded(value, BYTES("admin")))
        grant->right = RIGHT_ADMIN;
    else
        return fail(scope, ST_INVALID, "access must be read, write or admin");
    return ST_OK;
}

static enum status read_tables(struct scope *scope, bytes_t value, struct grant *grant)
{
    grant->all_tables = false;
    for (bytes_t piece; bytes_cut(&value, ',', &piece);) {
        const char *pattern = arena_copy(&scope->arena, bytes_trim(piece)).data;
        if (!is_made_of(pattern, LETTERS_AND_DIGITS "_.-*?"))
            return fail(scope, ST_INVALID,
                        "tables takes names separated by commas, which may have * and ? in them");
        *ARENA_PUSH(&scope->arena, grant->patterns, grant->pattern_count) = pattern;
        grant->all_tables |= strcmp(pattern, "*") == 0;
    }
    return ST_OK;
}

static enum status read_setting(struct reader *reader, bytes_t name, bytes_t value)
{
    struct scope *scope = reader->scope;
    if (reader->keys->count == 0)
        return fail(scope, ST_INVALID, "a [profile] must come first");
    size_t setting = 0;
    while (setting < COUNT_OF(setting_names) &&
           !bytes_equal_folded(name, bytes_of(setting_names[setting])))
        setting++;
    if (setting == COUNT_OF(setting_names))
        return fail(scope, ST_INVALID,
                    "unknown setting; a profile takes aws_access_key_id, aws_secret_access_key, "
                    "access and tables");
    if (reader->settings_seen & 1U << setting)
        return fail(scope, ST_INVALID, "the profile already has %s", setting_names[setting]);
    reader->settings_seen |= 1U << setting;

    struct key *key = &reader->keys->list[reader->keys->count - 1];
    switch (setting) {
    case KEY_ID:
        key->id = arena_copy(&scope->arena, value);
        return is_made_of(key->id.data, LETTERS_AND_DIGITS "_.-@+")
                   ? ST_OK
                   : fail(scope, ST_INVALID, "a key's id is made of letters, digits and _.-@+");
    case SECRET:
        key->secret = value;
        return ST_OK;
    case ACCESS:
        return read_access(scope, value, &key->grant);
    case TABLES:
        return read_tables(scope, value, &key->grant);
    default:
        return ST_OK;
    }
}

static enum status open_profile(struct reader *reader, bytes_t line)
{
    struct keys *keys = reader->keys;
    bytes_t name, rest = bytes_skip(line, 1);
    if (!memchr(line.data, ']', line.size) || !bytes_cut(&rest, ']', &name) || name.size == 0)
        return fail(reader->scope, ST_INVALID, "a profile starts with its [name]");
    *ARENA_PUSH(keys->arena, keys->list, keys->count) = (struct key){
        .grant = {arena_copy(keys->arena, bytes_trim(name)).data, RIGHT_WRITE, .all_tables = true}};
    reader->settings_seen = 0;
    rest = bytes_trim(rest);
    if (rest.size > 0 && rest.data[0] != '#' && rest.data[0] != ';')
        return fail(reader->scope, ST_INVALID, "a profile's [name] has a line of its own");
    return ST_OK;
}

static enum status read_line(struct reader *reader, bytes_t line)
{
    if (line.size == 0 || line.data[0] == '#' || line.data[0] == ';')
        return ST_OK;
    if (memchr(line.data, 0, line.size))
        return fail(reader->scope, ST_INVALID, "it is not UTF-8 text");
    if (line.data[0] == '[')
        return open_profile(reader, line);
    bytes_t name;
    if (!memchr(line.data, '=', line.size) || !bytes_cut(&line, '=', &name))
        return fail(reader->scope, ST_INVALID, "expected [profile] or name = value");
    return read_setting(reader, bytes_trim(name), bytes_trim(line));
}

static enum status finish(struct scope *scope, struct keys *keys)
{
    if (keys->count == 0)
        return fail(scope, ST_INVALID, "it has no profile");
    qsort(keys->list, keys->count, sizeof *keys->list, bytes_order);
    for (size_t i = 0; i < keys->count; i++) {
        struct key *key = &keys->list[i];
        if (key->id.size == 0 || key->secret.size == 0)
            return fail(scope, ST_INVALID, "[%s] has no %s", key->grant.name,
                        setting_names[key->id.size ? SECRET : KEY_ID]);
        if (i > 0 && bytes_equal(key->id, key[-1].id))
            return fail(scope, ST_INVALID, "[%s] and [%s] have the same aws_access_key_id",
                        key[-1].grant.name, key->grant.name);
        if (key->grant.right == RIGHT_ADMIN && key->grant.all_tables)
            key->grant.right = RIGHT_CLUSTER;
    }
    return ST_OK;
}

enum status keys_parse(struct scope *scope, bytes_t text, struct keys *out)
{
    *out = (struct keys){.arena = &scope->arena};
    struct reader reader = {.scope = scope, .keys = out};
    bytes_t byte_order_mark = BYTES("\xef\xbb\xbf");
    if (bytes_has_prefix(text, byte_order_mark))
        text = bytes_skip(text, byte_order_mark.size);
    size_t number = 1;
    for (bytes_t line; bytes_cut(&text, '\n', &line); number++) {
        if (read_line(&reader, bytes_trim(line)) != ST_OK)
            return fail(scope, ST_INVALID, "line %zu: %s", number, scope->error);
    }
    return finish(scope, out);
}

struct key *keys_find(const struct keys *keys, bytes_t id)
{
    return bsearch(&id, keys->list, keys->count, sizeof *keys->list, bytes_order);
}
