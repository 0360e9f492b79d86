"""Cleave on four embedded shards, in the shape that CleaveCluster has."""

import argparse
from contextlib import ExitStack

from bench import dynamodb_servers
from bench.harness import Argument, scratch_directory
from bench.load import System, Table


class EmbeddedCleave:
    """It stops with `stack`. `arguments` are those of `cleave serve`."""

    def __init__(self, options: argparse.Namespace, stack: ExitStack, *arguments: Argument) -> None:
        self._options = options
        self._arguments = arguments
        self.home = stack.enter_context(scratch_directory(options))
        self._router_stack = stack.enter_context(ExitStack())
        self.restart()

    @property
    def system(self) -> System:
        client = dynamodb_servers.ranging_client(self._options, *self.routers)
        return System("Cleave", [self.routers[0].server], client)

    def restart(self) -> None:
        self._router_stack.close()
        router = dynamodb_servers.embedded_router(self._options, self.home, *self._arguments)
        self.routers = [self._router_stack.enter_context(router)]

    def load(self, table: Table) -> None:
        self.system.load(table)
