"""Cleave's routers on PostgreSQL shards, each shard a server of its own."""

import argparse
import json
from contextlib import ExitStack
from functools import partial

from bench import dynamodb_servers
from bench.harness import run, scratch_directory
from bench.load import System, Table
from bench.postgres_server import postgres_url, start_postgres
from bench.processes import Server
from bench.sharded import SHARDS, Move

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
        server, port = start_postgres(self._stack, self._home / name)
        self._servers.append(server)
        return postgres_url(port)
