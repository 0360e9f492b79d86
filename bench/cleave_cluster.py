"""Cleave's routers on PostgreSQL shards, each shard a server of its own."""

import argparse
import json
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

from bench import dynamodb_servers
from bench.harness import run, scratch_directory
from bench.load import System, Table
from bench.postgres_server import postgres_url, start_postgres
from bench.processes import Server
from bench.sharded import SHARDS, Move


class CleaveCluster:
    """Everything that it starts stops with `stack`. `settings` are PostgreSQL's."""

    def __init__(
        self,
        options: argparse.Namespace,
        stack: ExitStack,
        routers: int = 1,
        shards: int = SHARDS,
        settings: Sequence[str] = (),
    ) -> None:
        self._options = options
        self._stack = stack
        self._settings = settings
        self.home = stack.enter_context(scratch_directory(options))
        self.shards: list[Server] = []
        self.routers: list[dynamodb_servers.Endpoint] = []

        self._first_url = self._start_postgres()
        run([options.cleave, "init", self._first_url])
        self._router_stack = stack.enter_context(ExitStack())
        self.restart(routers)
        self.grow_to(shards)

    @property
    def system(self) -> System:
        servers = [*self.shards, *(router.server for router in self.routers)]
        return System(
            "Cleave", servers, dynamodb_servers.ranging_client(self._options, *self.routers)
        )

    def restart(self, routers: int = 1) -> None:
        """Stops the routers, and starts that many."""
        self._router_stack.close()
        self.routers = [
            self._router_stack.enter_context(
                dynamodb_servers.router(
                    self._options, self.home / f"router{i}.log", "--join", self._first_url
                )
            )
            for i in range(routers)
        ]

    def grow_to(self, shards: int) -> None:
        while len(self.shards) < shards:
            self._prepare_shard()()

    def load(self, table: Table) -> None:
        self.system.load(table)

    def prepare_growth(self, table: Table) -> Move:
        return self._prepare_shard()

    def drain(self) -> int:
        """Undoes the growth."""
        return self._move("drain", f"s{len(self.shards)}")

    def _prepare_shard(self) -> Move:
        url = self._start_postgres()
        return partial(self._move, "add", f"s{len(self.shards)}", url)

    def _move(self, *arguments: str) -> int:
        command = [
            self._options.cleave,
            "shard",
            *arguments,
            "--json",
            "--endpoint",
            self.routers[0].url,
        ]
        return int(json.loads(run(command))["rows_moved"])

    def _start_postgres(self) -> str:
        data = self.home / f"s{len(self.shards) + 1}"
        server, port = start_postgres(self._stack, data, *self._settings)
        self.shards.append(server)
        return postgres_url(port)
