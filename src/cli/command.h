/* command.h - what every command shares: its entry, its options, its help and its exit status. */
#pragma once

#include "base/status.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2
};

struct command {
    const char *name;
    const char *summary;   /* one line, for `cleave --help` */
    const char *arguments; /* what follows the options in the usage line, or NULL */
    const char *details;   /* paragraphs and examples that end `cleave NAME --help` */
    /* argv[0] is the command's name. */
    enum exit_status (*run)(const struct command *command, int argc, char **argv);
};

/* The values of an option that may be given several times. */
struct command_list {
    const char *values[8];
    size_t count;
};

/* Exactly one of `flag`, `text`, `list`, `number` and `size` is set, and points to the default. */
struct command_option {
    const char *name;        /* without the dashes */
    const char *placeholder; /* names its value in the help; NULL for a flag */
    const char *help;
    bool *flag;
    const char **text;
    struct command_list *list;
    uint64_t *number;
    uint64_t *size;    /* bytes, written with an optional K, M or G */
    uint64_t min, max; /* of a number or size */
};

/* Reads the options, which end with a zeroed one, and returns the index in `argv` of the first of
 * the other arguments, which it moves to the end. Prints the help, or what is wrong, and exits if
 * the command should not run. */
int command_parse(const struct command *command, const struct command_option *options, int argc,
                  char **argv);

/* These print one line to standard error. */
enum exit_status command_misused(const struct command *command, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
enum exit_status command_failed(const char *format, ...) __attribute__((format(printf, 1, 2)));

extern const struct command serve_command;
extern const struct command init_command;
extern const struct command status_command;
extern const struct command locate_command;
extern const struct command check_command;
extern const struct command shard_command;
extern const struct command repartition_command;
extern const struct command move_command;
extern const struct command hot_command;
extern const struct command salt_command;
extern const struct command unsalt_command;
extern const struct command backup_command;
extern const struct command restore_command;
extern const struct command bench_command;
extern const struct command hash_command;
extern const struct command plan_command;
extern const struct command sql_command;
extern const struct command import_command;
extern const struct command export_command;
