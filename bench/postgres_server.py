"""Starts a PostgreSQL server of the benchmark's own."""

import os
import pwd
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

from bench import programs
from bench.harness import run
from bench.processes import Server, free_port, serving

# Durability is left as it comes: fsync, synchronous_commit and full_page_writes are on.
_SETTINGS = (
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "shared_buffers=1GB",
    "max_wal_size=4GB",
)


def postgres_url(port: int, database: str = "postgres") -> str:
    return f"postgresql://cleave@127.0.0.1:{port}/{database}"


def start_postgres(stack: ExitStack, data: Path, *settings: str) -> tuple[Server, int]:
    """Gives the server and its port. It stops with `stack`."""
    # PostgreSQL refuses to run as root.
    user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None
    data.mkdir(0o700)
    if user is not None:
        os.chown(data, user, -1)
    run([programs.postgres("initdb"), "-D", data, "-U", "cleave", "--no-locale", "-N"], user)

    port = free_port()
    flags = [f"--{setting}" for setting in (*_SETTINGS, *settings)]
    server = stack.enter_context(
        serving(
            [programs.postgres("postgres"), "-D", data, "-p", port, *flags],
            data.with_suffix(".log"),
            stop_signal=signal.SIGQUIT,
            user=user,
        )
    )
    probe = [str(programs.postgres("pg_isready")), "--quiet", "--dbname", postgres_url(port)]
    server.wait_until(lambda: subprocess.call(probe) == 0, poll_seconds=0.05)
    return server, port
