"""The least that an operation could cost: an empty HTTP reply, and the bare storage calls."""

import argparse
import json
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from bench import dynamodb_servers as servers
from bench import harness, programs
from bench.load import Cost, System, Table, Tally, cost_of
from bench.matrix.plan import EMBEDDED, Case, Operation
from bench.postgres_server import postgres_url, start_postgres
from bench.processes import Server, settled_cpu_seconds
from bench.sharded import SHARDS


class Floor:
    """For one case. Everything that it starts stops with `stack`."""

    def __init__(
        self, options: argparse.Namespace, stack: ExitStack, shards: str, case: Case
    ) -> None:
        self._case = case
        self._row_costs: dict[tuple[str, int], float] = {}
        self._table = case.table()
        home = stack.enter_context(harness.scratch_directory(options))
        self._reply_us = _empty_reply_us(options, home, case)

        client: list[harness.Argument] = [programs.helper(options, "storage_floor")]
        postgres: list[Server] = []
        if shards == EMBEDDED:
            client += ["--rocksdb", home / "bare", "--memory", f"{case.cache_mib or 464}M"]
        else:
            # It stands for one shard, with that shard's share of the rows and of the cache.
            server, port = start_postgres(stack, home / "bare", *postgres_settings(case))
            postgres.append(server)
            client += ["--postgres", postgres_url(port)]
            self._table = replace(self._table, items=max(100, case.items // SHARDS))
        self._storage = System("The floor", postgres, client)
        self._storage.load(self._table)

    def cost(self, operation: Operation) -> Cost:
        cpu_us = self._reply_us
        rows = {"get": operation.reads, "query": operation.walks, "put": operation.writes}
        for workload, count in rows.items():
            if count := self._case.rows_of(count):
                together = 1 if workload == "query" else max(count, self._case.connections)
                cpu_us += count * self._row_us(workload, together)
        return Cost(cpu_us, 0, 0, 0, 0)

    def _row_us(self, workload: str, together: int) -> float:
        if (workload, together) not in self._row_costs:
            arguments = ("--connections", together, "--rows", self._case.rows)
            # Twice in one process: the first time fills RocksDB's cache.
            command = self._storage.command(self._table, workload, *arguments, workload)
            used = settled_cpu_seconds(self._storage.servers)
            tallies: list[Tally] = json.loads(harness.run(command))["workloads"]
            server = settled_cpu_seconds(self._storage.servers) - used
            seconds = server / sum(tally["items"] for tally in tallies)
            seconds += tallies[-1]["client_cpu_seconds"] / tallies[-1]["items"]
            self._row_costs[workload, together] = 1e6 * seconds
        return self._row_costs[workload, together]


def postgres_settings(case: Case) -> list[str]:
    return [f"shared_buffers={case.cache_mib // SHARDS}MB"] if case.cache_mib else []


def _empty_reply_us(options: argparse.Namespace, home: Path, case: Case) -> float:
    with servers.floor(options, home) as endpoint:
        system = System("HTTP", [endpoint.server], servers.client(options, endpoint))
        arguments = ("--no-setup", "--connections", case.connections, "--duration", 1)
        measured = system.run_once(Table("none", 100, 1), "get-missing", *arguments)
    return cost_of(*measured).server_cpu_us
