"""PostgreSQL servers of a test's own, from Debian's package, as root or not.

with Postgres() as server:
    cleave("init", server.url(server.create_database()))
"""

import atexit
import itertools
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import quote

PROGRAMS = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
PATIENCE_S = 60

# PostgreSQL refuses to run as root.
AS_OWNER = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.getuid() == 0 else {}

numbers = itertools.count(1)


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, cwd="/", **AS_OWNER)
    assert result.returncode == 0, result.stderr
    return result.stdout


def wait_until(condition, explain):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.01)


@contextmanager
def paused(pid, children=tuple):
    """Stops a process and its children for a while, as if their machine hung."""
    os.kill(pid, signal.SIGSTOP)
    stopped = list(children())
    try:
        for child in stopped:
            os.kill(child, signal.SIGSTOP)
        yield
    finally:
        for each in [*stopped, pid]:
            os.kill(each, signal.SIGCONT)


@cache
def home():
    """The private directory of every server's files and socket."""
    path = Path(tempfile.mkdtemp(prefix="cleave-postgres-", dir="/tmp"))
    if AS_OWNER:
        shutil.chown(path, AS_OWNER["user"], AS_OWNER["group"])
    atexit.register(shutil.rmtree, path)
    return path


@cache
def template():
    """A fresh data directory: copying one is much quicker than making one."""
    path = home() / "template"
    options = ["--no-sync", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--locale=C"]
    run(PROGRAMS / "initdb", *options, "--wal-segsize=1", "-D", path)
    return path


def url_of(servers, database):
    """A URL for the role `cleave`, which is no superuser. With several servers, it fails over."""
    hosts = ",".join(f"{quote(str(home()), safe='')}:{server.port}" for server in servers)
    return f"postgresql://cleave@{hosts}/{database}"


class Postgres:
    """A running server, on a Unix socket. `settings` are those of postgresql.conf."""

    def __init__(self, primary=None, **settings):
        number = next(numbers)
        self.name, self.port = f"server{number}", 5000 + number
        self.data, self.log_path = home() / self.name, home() / f"{self.name}.log"
        self.settings = {"wal_retrieve_retry_interval": "50ms", **settings}
        self.process = None
        if primary:
            options = ["--no-sync", "-c", "fast", "-R", "-D", self.data]
            run(PROGRAMS / "pg_basebackup", *primary._address(), *options)
        else:
            run("cp", "-a", template(), self.data)
        atexit.register(self.kill)
        self.start()
        if not primary:
            self.sql("CREATE ROLE cleave LOGIN")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.data)

    def _address(self):
        return ["-h", home(), "-p", str(self.port), "-U", "postgres"]

    def start(self):
        """Also starts it again after `stop` or `kill`, at the same address."""
        assert self.process is None
        settings = {"cluster_name": self.name, "listen_addresses": "", **self.settings}
        command = [PROGRAMS / "postgres", "-D", self.data, "-k", home(), "-p", str(self.port)]
        command += [f"--{name}={value}" for name, value in settings.items()]
        with self.log_path.open("a") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, cwd="/", **AS_OWNER)
        wait_until(self._is_ready, self.log)

    def _is_ready(self):
        assert self.process.poll() is None, self.log()
        return subprocess.run([PROGRAMS / "pg_isready", "-q", *self._address()]).returncode == 0

    def _end(self, signal_number):
        process, self.process = self.process, None
        if process:
            process.send_signal(signal_number)
            process.wait(PATIENCE_S)

    def stop(self):
        self._end(signal.SIGINT)

    def kill(self):
        """As in a crash: nothing is flushed, and the next start recovers from the log."""
        self._end(signal.SIGQUIT)

    def restart(self):
        self.stop()
        self.start()

    def paused(self):
        children = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children")
        return paused(self.process.pid, lambda: map(int, children.read_text().split()))

    def log(self):
        return self.log_path.read_text()

    def sql(self, statement, database="postgres"):
        """Runs it as the superuser, waiting for no standby. Returns what `psql -At` prints."""
        options = ["-XAtq", "-d", database, "-c", "SET synchronous_commit = local", "-c", statement]
        return run(PROGRAMS / "psql", *self._address(), *options).strip()

    def set(self, name, value):
        """Changes a setting by a reload. `value` is spelt as SHOW spells it."""
        self.sql(f"ALTER SYSTEM SET {name} = '{value}'")
        self.sql("SELECT pg_reload_conf()")
        wait_until(lambda: self.sql(f"SHOW {name}") == value, self.log)

    def require_password(self, password):
        """Of the role `cleave`."""
        self.sql(f"ALTER ROLE cleave PASSWORD '{password}'")
        rules = "local all cleave scram-sha-256\nlocal all all trust\n"
        (self.data / "pg_hba.conf").write_text(rules)
        self.restart()

    def create_database(self, original="template1"):
        """Returns the name of a new one: empty, or a copy of one that nobody is using."""
        name = f"shard{next(numbers)}"
        self.sql(f"CREATE DATABASE {name} OWNER cleave TEMPLATE {original}")
        return name

    def swap_databases(self, first, second):
        """Each takes the other's name, and loses its connections."""
        users = f"FROM pg_stat_activity WHERE datname IN ('{first}', '{second}')"
        for name in (first, second):
            self.sql(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        wait_until(lambda: not self.sql(f"SELECT pg_terminate_backend(pid) {users}"), self.log)
        self.sql(
            f"ALTER DATABASE {first} RENAME TO swapped; ALTER DATABASE {second} RENAME TO {first};"
            f"ALTER DATABASE swapped RENAME TO {second};"
            f"ALTER DATABASE {first} ALLOW_CONNECTIONS true;"
            f"ALTER DATABASE {second} ALLOW_CONNECTIONS true"
        )

    def url(self, database):
        return url_of([self], database)
