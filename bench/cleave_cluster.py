"""Cleave's routers on PostgreSQL shards, each shard a server of its own."""

import argparse
import json
import os
import pwd
import signal
import subprocess
from contextlib import ExitStack
from functools import partial

from bench import dynamodb_servers, programs
from bench.harness import run, scratch_directory
from bench.load import System, Table
from bench.processes import Server, free_port, serving
from bench.sharded import SHARDS, Move

# Durability is left as it comes: fsync, synchronous_commit and full_page_writes are on.
_SETTINGS = (
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "shared_buffers=1GB",
    "max_wal_size=4GB",
)
_NEW_SHARD = f"s{SHARDS + 1}"


class CleaveCluster:
    """Everything that it starts stops with `stack`."""

    def __init__(self, options: argparse.Namespace, stack: ExitStack, routers: int = 1) -> None:
        self._options = options
        self._stack = stack
        self._home = stack.enter_context(scratch_directory(options))
        self._servers: list[Server] = []

        first, *others = [self._start_postgres(f"s{i + 1}") for i in range(SHARDS)]
        run([options.cleave, "init", first])
        endpoints = [
            stack.enter_context(
                dynamodb_servers.router(options, self._home / f"router{i}.log", "--join", first)
            )
            for i in range(routers)
        ]
        self._url = endpoints[0].url
        self._servers += [endpoint.server for endpoint in endpoints]
        for number, url in enumerate(others, start=2):
            self._move("add", f"s{number}", url)
        # The tag lets a query span partition keys.
        client = [
            *dynamodb_servers.client(options, *endpoints),
            "--tags",
            "cleave:partitioning=hash",
        ]
        self.system = System("Cleave", self._servers, client)

    def load(self, table: Table) -> None:
        self.system.load(table)

    def prepare_growth(self, table: Table) -> Move:
        return partial(self._move, "add", _NEW_SHARD, self._start_postgres(_NEW_SHARD))

    def drain(self) -> int:
        """Undoes the growth."""
        return self._move("drain", _NEW_SHARD)

    def _move(self, *arguments: str) -> int:
        command = [self._options.cleave, "shard", *arguments, "--json", "--endpoint", self._url]
        return int(json.loads(run(command))["rows_moved"])

    def _start_postgres(self, name: str) -> str:
        # PostgreSQL refuses to run as root.
        user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None
        data = self._home / name
        data.mkdir(0o700)
        if user is not None:
            os.chown(data, user, -1)
        run([programs.postgres("initdb"), "-D", data, "-U", "cleave", "--no-locale", "-N"], user)

        port = free_port()
        settings = [f"--{setting}" for setting in _SETTINGS]
        server = self._stack.enter_context(
            serving(
                [programs.postgres("postgres"), "-D", data, "-p", port, *settings],
                self._home / f"{name}.log",
                stop_signal=signal.SIGQUIT,
                user=user,
            )
        )
        url = f"postgresql://cleave@127.0.0.1:{port}/postgres"
        probe = [str(programs.postgres("pg_isready")), "--quiet", "--dbname", url]
        server.wait_until(lambda: subprocess.call(probe) == 0, poll_seconds=0.05)
        self._servers.append(server)
        return url
