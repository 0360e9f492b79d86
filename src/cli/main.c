#include <signal.h>
#include <stdio.h>

#include "cli/command.h"

static const struct command *const commands[] = {
    &serve_command,  &init_command,        &status_command,  &locate_command, &check_command,
    &shard_command,  &repartition_command, &move_command,    &hot_command,    &salt_command,
    &unsalt_command, &backup_command,      &restore_command, &bench_command,  &hash_command,
    &plan_command,   &sql_command,         &import_command,  &export_command,
};

static void print_help(FILE *to)
{
    fputs("Cleave is a partitioned data store that speaks the DynamoDB API.\n\n"
          "Usage: cleave COMMAND [OPTIONS]\n\nCommands:\n",
          to);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(to, "  %-13s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`cleave COMMAND --help` explains one. `cleave --version` prints the version.\n"
          "Exit status: 0 done, 1 failed, 2 wrong usage.\n",
          to);
}

static enum exit_status run(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    const char *name = argv[1];
    if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
        print_help(stdout);
        return EXIT_DONE;
    }
    if (!strcmp(name, "--version")) {
        puts("cleave " CLEAVE_VERSION);
        return EXIT_DONE;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (!strcmp(name, commands[i]->name))
            return commands[i]->run(commands[i], argc - 1, argv + 1);
    }
    command_failed("unknown command '%s' (see `cleave --help`)", name);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    /* A closed socket or a full file is an error to report, not a reason to die. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    enum exit_status status = run(argc, argv);
    if (status == EXIT_DONE && (fflush(stdout) != 0 || ferror(stdout)))
        return command_failed("cannot write to standard output");
    return status;
}
