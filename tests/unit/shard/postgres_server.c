#include "postgres_server.h"

#include "unit.h"

#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"

enum {
    SERVERS_MAX = 8,
    FIRST_PORT = 5001,
    POLL_US = 5000,
    POLLS_MAX = 12000
};

static struct arena arena;
static struct server servers[SERVERS_MAX];
static size_t server_count;
static char directory[] = "/tmp/cleave-postgres-XXXXXX";
static const char *programs;
static uid_t user;
static gid_t group;

char *text_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(&arena, format, arguments);
    va_end(arguments);
    return text;
}

/* PostgreSQL refuses to run as root. */
static pid_t spawn(const char *command)
{
    char *script = text_of("exec %s >>%s/log 2>&1", command, directory);
    pid_t pid = fork();
    assert_true(pid >= 0);
    if (pid > 0)
        return pid;
    if (getuid() == 0 && (setgroups(0, NULL) != 0 || setgid(group) != 0 || setuid(user) != 0))
        _exit(1);
    if (prctl(PR_SET_PDEATHSIG, SIGQUIT) == 0 && chdir("/") == 0)
        execl("/bin/sh", "sh", "-c", script, (char *)NULL);
    _exit(1);
}

static void show_log(void)
{
    FILE *log = fopen(text_of("%s/log", directory), "r");
    for (char line[512]; log && fgets(line, sizeof line, log);)
        print_error("%s", line);
    if (log)
        fclose(log);
}

static void run(const char *command)
{
    int status;
    waitpid(spawn(command), &status, 0);
    if (status != 0)
        show_log();
    assert_int_equal(status, 0);
}

static void end(struct server *server, int signal)
{
    if (server->pid) {
        kill(server->pid, signal);
        waitpid(server->pid, NULL, 0);
    }
    server->pid = 0;
}

void server_stop(struct server *server)
{
    end(server, SIGINT);
}

void server_crash(struct server *server)
{
    end(server, SIGQUIT);
}

static void clean_up(void)
{
    for (size_t i = 0; i < server_count; i++)
        server_crash(&servers[i]);
    run(text_of("rm -rf %s", directory));
    arena_free(&arena);
}

const char *server_directory(void)
{
    if (programs)
        return directory;
    glob_t found;
    assert_int_equal(glob("/usr/lib/postgresql/*/bin/initdb", 0, NULL, &found), 0);
    const char *initdb = found.gl_pathv[found.gl_pathc - 1];
    programs = text_of("%.*s", (int)(strrchr(initdb, '/') - initdb), initdb);
    globfree(&found);

    assert_non_null(mkdtemp(directory));
    if (getuid() == 0) {
        const struct passwd *owner = getpwnam("postgres");
        assert_non_null(owner);
        user = owner->pw_uid;
        group = owner->pw_gid;
        assert_int_equal(chown(directory, user, group), 0);
    }
    atexit(clean_up);
    return directory;
}

static struct server *add_server(const char *name)
{
    assert_true(server_count < SERVERS_MAX);
    struct server *server = &servers[server_count];
    *server = (struct server){name, text_of("%s/%s", server_directory(), name),
                              FIRST_PORT + (int)server_count++, 0};
    return server;
}

static const char *superuser_options(const struct server *server, const char *database)
{
    return text_of("host=%s port=%d user=postgres dbname=%s options=--synchronous_commit=local",
                   directory, server->port, database);
}

void server_start(struct server *server)
{
    server->pid = spawn(text_of("%s/postgres -D %s -k %s -p %d -h '' --cluster_name=%s"
                                " --wal_retrieve_retry_interval=50ms --autovacuum=off",
                                programs, server->data, directory, server->port, server->name));
    const char *options = superuser_options(server, "postgres");
    for (int polls = 0; PQping(options) != PQPING_OK; polls++) {
        if (polls == POLLS_MAX)
            show_log();
        assert_true(polls < POLLS_MAX);
        usleep(POLL_US);
    }
}

static void administer(const struct server *server, const char *text)
{
    PGconn *connection = server_connect(server, "postgres");
    sql(connection, text);
    PQfinish(connection);
}

struct server *server_new(const char *name)
{
    struct server *server = add_server(name);
    run(text_of("%s/initdb --no-sync -A trust -U postgres -E UTF8 --locale=C -D %s", programs,
                server->data));
    server_start(server);
    administer(server, "CREATE ROLE cleave LOGIN");
    return server;
}

struct server *server_new_standby(const char *name, struct server *primary)
{
    struct server *server = add_server(name);
    run(text_of("%s/pg_basebackup --no-sync -c fast -R -h %s -p %d -U postgres -D %s", programs,
                directory, primary->port, server->data));
    server_start(server);
    return server;
}

void server_set(struct server *server, const char *name, const char *value)
{
    PGconn *connection = server_connect(server, "postgres");
    sql(connection, text_of("ALTER SYSTEM SET %s = '%s'", name, value));
    sql(connection, "SELECT pg_reload_conf()");
    for (int polls = 0; strcmp(sql(connection, text_of("SHOW %s", name)), value) != 0; polls++) {
        assert_true(polls < POLLS_MAX);
        usleep(POLL_US);
    }
    PQfinish(connection);
    /* The postmaster tells its sessions one by one, and takes a new one only after the last. */
    PQfinish(server_connect(server, "postgres"));
}

const char *server_new_database(struct server *server)
{
    static int count;
    const char *name = text_of("shard%d", ++count);
    administer(server, text_of("CREATE DATABASE %s OWNER cleave", name));
    return name;
}

const char *server_address(const struct server *server)
{
    return text_of("%%2Ftmp%%2F%s:%d", strrchr(directory, '/') + 1, server->port);
}

const char *server_url(const struct server *server, const char *database)
{
    return text_of("postgresql://cleave@%s/%s", server_address(server), database);
}

PGconn *server_connect(const struct server *server, const char *database)
{
    PGconn *connection = PQconnectdb(superuser_options(server, database));
    assert_string_equal(PQerrorMessage(connection), "");
    sql(connection, "SET client_min_messages = error");
    return connection;
}

const char *sql(PGconn *connection, const char *text)
{
    PGresult *result = PQexec(connection, text);
    const char *error = text_of("%s", PQerrorMessage(connection));
    const char *field = text_of("%s", PQntuples(result) > 0 ? PQgetvalue(result, 0, 0) : "");
    PQclear(result);
    assert_string_equal(error, "");
    return field;
}
