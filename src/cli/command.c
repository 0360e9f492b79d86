#include "cli/command.h"

#include <assert.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/size.h"
#include "cli/text.h"

enum {
    OPTIONS_MAX = 32,
    FIRST_OPTION_CODE = 256,
    HELP_COLUMN = 26
};

enum exit_status command_misused(const struct command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "cleave %s: ", command->name);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, " (see `cleave %s --help`)\n", command->name);
    va_end(arguments);
    return EXIT_USAGE;
}

enum exit_status command_failed(const char *format, ...)
{
    /* It may quote a file, or a server's answer. */
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "cleave: %s\n",
            text_escaped(&arena, bytes_of(arena_vprintf(&arena, format, arguments))));
    va_end(arguments);
    arena_free(&arena);
    return EXIT_FAILED;
}

static void print_help(const struct command *command, const struct command_option *options)
{
    printf("%s\n\nUsage: cleave %s [OPTIONS]%s%s\n\nOptions:\n", command->summary, command->name,
           command->arguments ? " " : "", command->arguments ? command->arguments : "");
    for (const struct command_option *option = options; option->name; option++) {
        int width =
            printf("  --%s %s", option->name, option->placeholder ? option->placeholder : "");
        printf("%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", option->help);
    }
    printf("\n%s", command->details);
}

static void store(const struct command *command, const struct command_option *option,
                  const char *value)
{
    if (option->flag) {
        *option->flag = true;
    } else if (option->text) {
        *option->text = value;
    } else if (option->list) {
        if (option->list->count == COUNT_OF(option->list->values))
            exit(command_misused(command, "--%s can be given at most %zu times", option->name,
                                 option->list->count));
        option->list->values[option->list->count++] = value;
    } else if (option->number) {
        if (!bytes_to_number(bytes_of(value), option->max, option->number) ||
            *option->number < option->min)
            exit(command_misused(
                command, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                option->name, option->min, option->max, value));
    } else if (!size_parse(bytes_of(value), option->max, option->size) ||
               *option->size < option->min) {
        exit(command_misused(command,
                             "--%s takes a size such as 64K, 512M or 2G, from %" PRIu64
                             " to %" PRIu64 " bytes, not '%s'",
                             option->name, option->min, option->max, value));
    }
}

int command_parse(const struct command *command, const struct command_option *options, int argc,
                  char **argv)
{
    struct option known[OPTIONS_MAX + 2] = {{"help", no_argument, NULL, 'h'}};
    for (int i = 0; options[i].name; i++) {
        assert(i < OPTIONS_MAX);
        known[i + 1] =
            (struct option){options[i].name, options[i].flag ? no_argument : required_argument,
                            NULL, FIRST_OPTION_CODE + i};
    }
    for (int code; (code = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (code == 'h') {
            print_help(command, options);
            exit(EXIT_DONE);
        }
        if (code == ':')
            exit(command_misused(command, "%s needs a value", argv[optind - 1]));
        if (code == '?' && optopt > 0 && optopt < FIRST_OPTION_CODE)
            exit(command_misused(
                command, "unknown option -%c; put -- before a value that starts with -", optopt));
        if (code == '?')
            exit(command_misused(command, "unknown option %s", argv[optind - 1]));
        store(command, &options[code - FIRST_OPTION_CODE], optarg);
    }
    if (!command->arguments && optind < argc)
        exit(command_misused(command, "unexpected argument '%s'", argv[optind]));
    return optind;
}
