"""Every operation, on embedded and PostgreSQL shards, beside the best peer and the floor.

The base case has 100,000 cached items of 300 bytes, pages of 100 and 64 connections. Each other
case changes one thing, and has the core operations only, unless --every-operation is given. Of
400 KB items there are 200, in pages of two, for 16 connections.

The floor is an empty HTTP reply plus bare RocksDB or PostgreSQL. The peers of embedded shards are
dynalite and Dynoxide, in memory; that of PostgreSQL shards is MongoDB. They are left out of the
two cases that outgrow the cache, which they would take too long to load, and of 1,000 segments.

Parts: base, one (connection), many (256), small and big (items), uncached, large (ten million
items), tables (a thousand), commands. The two largest cases end by deleting their table.
With --results and a bare --only, it measures nothing and prints what the file holds.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench import dynamodb_servers as servers
from bench import harness, mongodb_cluster
from bench.cleave_cluster import CleaveCluster
from bench.embedded_cleave import EmbeddedCleave
from bench.load import System
from bench.matrix import commands, tables
from bench.matrix.floor import Floor, postgres_settings
from bench.matrix.plan import BASE, CASES, EMBEDDED, OPERATIONS, POSTGRES, Case, Operation
from bench.matrix.results import CLEAVE, FLOOR, Results
from bench.matrix.runner import Runner
from bench.report import Cell, print_table

PARTS = [*(case.name for case in CASES), "tables", "commands"]
PEERS = ["dynalite", "dynoxide", "mongodb"]
SERVERS = ["cleave", "floor", *PEERS]


def _peer_has(peer: servers.Peer, operation: Operation) -> bool:
    needs = "stream" if operation.table == "streamed" else operation.workload
    return not peer.lacks(needs) and operation.segments <= 16


def _mongodb_has(operation: Operation) -> bool:
    plain = operation.table in ("plain", "spread")
    return plain and operation.workload in mongodb_cluster.WORKLOADS


class Matrix:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._servers = set(options.servers) - set(PEERS if options.alone else [])
        self._seconds = options.seconds or (1 if options.quick else 2)
        self.results = Results(options.results)
        self.failures: list[str] = []

    @contextmanager
    def _going_on(self, what: str) -> Iterator[None]:
        """One failure does not cost the rest of a long run."""
        try:
            yield
        except harness.Missing as missing:
            print(f"Left out: {missing}", flush=True)
        except harness.Failure as failure:
            print(f"FAILED: {what}: {failure}", flush=True)
            self.failures.append(what)

    def _sized(self, case: Case) -> Case:
        shrinks = self._options.quick and case.items >= 100_000
        return (
            replace(case, items=case.items // (100 if case.cache_mib else 10)) if shrinks else case
        )

    def _operations(self, case: Case) -> list[Operation]:
        every = case.name == BASE or self._options.every_operation
        if named := self._options.operation:
            return [
                it for it in OPERATIONS if it.workload in named and (every or it.table == "plain")
            ]
        scans = case.name == "uncached"
        return [it for it in OPERATIONS if every or it.core or (scans and it.segments)]

    def _start_cleave(self, stack: ExitStack, shards: str, case: Case = CASES[0]) -> tables.Cleave:
        if shards == POSTGRES:
            return CleaveCluster(self._options, stack, settings=postgres_settings(case))
        if not case.cache_mib:
            return EmbeddedCleave(self._options, stack)
        # The server sets aside half of its memory, up to 48 MiB.
        memory_mib = case.cache_mib + min(case.cache_mib, 48)
        return EmbeddedCleave(self._options, stack, "--max-memory", f"{memory_mib}M")

    def _embedded_peers(self) -> Iterator[tuple[servers.Peer, System, str]]:
        for peer in servers.installed_peers(self._options):
            on_disk = peer.storage != "in memory"
            if on_disk == self._options.peers_on_disk and peer.product.lower() in self._servers:
                with servers.peer_server(self._options, peer) as it:
                    client = servers.client(self._options, it)
                    yield peer, System(peer.name, [it.server], client), it.url

    def _measure(
        self,
        shards: str,
        cases: Sequence[Case],
        runner: Runner,
        has: Callable[[Operation], bool] = lambda _: True,
    ) -> None:
        name = runner.system.name
        for case in cases:
            for operation in filter(has, self._operations(case)):
                with self._going_on(f"{name}, {shards}, {case.name}, {operation.title}"):
                    cost = runner.measure(case, operation)
                    self.results.add(shards, case.name, operation.title, name, cost)

    def _measure_cleave(self, shards: str, cases: Sequence[Case]) -> None:
        with self._going_on(f"{CLEAVE}, {shards}"), ExitStack() as stack:
            cleave = self._start_cleave(stack, shards, cases[0])
            runner = Runner(cleave.system, cleave.load, self._seconds)
            self._measure(shards, cases, runner)
            if cases[0].cache_mib and not self._options.operation:
                tables.time_deletion(cleave, runner.table(cases[0]))

    def _measure_floor(self, shards: str, case: Case) -> None:
        with self._going_on(f"{FLOOR}, {shards}, {case.name}"), ExitStack() as stack:
            floor = Floor(self._options, stack, shards, case)
            for operation in self._operations(case):
                self.results.add(shards, case.name, operation.title, FLOOR, floor.cost(operation))

    def _measure_peers(self, shards: str, cases: Sequence[Case]) -> None:
        if shards == EMBEDDED:
            for peer, system, _ in self._embedded_peers():
                runner = Runner(system, system.load, self._seconds)
                self._measure(shards, cases, runner, partial(_peer_has, peer))
        elif "mongodb" in self._servers:
            self._measure_mongodb(cases)

    def _measure_mongodb(self, cases: Sequence[Case]) -> None:
        with self._going_on("MongoDB"), ExitStack() as stack:
            mongodb = mongodb_cluster.MongoCluster(self._options, stack)
            # Its batches of gets are far cheaper where it can shard by _id.
            runner = Runner(mongodb.system, mongodb.load, self._seconds, {"batch-get": "spread"})
            self._measure(POSTGRES, cases, runner, _mongodb_has)

    def measure_cases(self, shards: str) -> None:
        cases = [self._sized(case) for case in CASES if case.name in self._options.only]
        cached = [case for case in cases if not case.cache_mib]
        if "cleave" in self._servers:
            for group in filter(None, [cached, *([case] for case in cases if case.cache_mib)]):
                self._measure_cleave(shards, group)
        if "floor" in self._servers:
            for case in cases:
                self._measure_floor(shards, case)
        if cached:
            self._measure_peers(shards, cached)

    def measure_tables(self, shards: str) -> None:
        count = 100 if self._options.quick else 1000
        print(f"\n{count:,} tables on {shards} shards, one call at a time.")
        with self._going_on(f"tables, {shards}"):
            with ExitStack() as stack:
                timings = {CLEAVE: tables.time_cleave(self._start_cleave(stack, shards), count)}
            if shards == EMBEDDED:
                for peer, system, url in self._embedded_peers():
                    with self._going_on(f"tables, {peer.name}"):
                        timings[peer.product] = tables.time_peer(system, url, count)
            tables.print_timings(timings)

    def measure_commands(self) -> None:
        table = self._sized(CASES[0]).table()
        times = {}
        for shards in self._options.shards:
            with self._going_on(f"commands, {shards}"), ExitStack() as stack:
                cleave = self._start_cleave(stack, shards)
                times[shards] = commands.time_commands(self._options, cleave, table)
        print(f"\nMilliseconds for each command, with a table of {table.items:,} items.")
        names = next(iter(times.values()), {})
        rows: list[list[Cell]] = [
            [f"`{name}`", *(it[name] for it in times.values())] for name in names
        ]
        print_table(["Command", *times], rows)


def benchmark(options: argparse.Namespace) -> None:
    matrix = Matrix(options)
    for shards in options.shards:
        matrix.measure_cases(shards)
        if "tables" in options.only:
            matrix.measure_tables(shards)
    if "commands" in options.only:
        matrix.measure_commands()
    matrix.results.print()
    if matrix.failures:
        raise harness.Failure(f"these failed: {'; '.join(matrix.failures)}")


if __name__ == "__main__":
    parser = harness.new_parser(__doc__)
    add = parser.add_argument
    add("--only", nargs="*", choices=PARTS, default=PARTS, metavar="PART", help="run these parts")
    both = [EMBEDDED, POSTGRES]
    add("--shards", nargs="+", choices=both, default=both, help="on this kind of shard")
    add("--servers", nargs="+", choices=SERVERS, default=SERVERS, help="measure only these")
    workloads = sorted({operation.workload for operation in OPERATIONS})
    add("--operation", nargs="+", choices=workloads, metavar="WORKLOAD", help="and only these")
    add("--peers-on-disk", action="store_true", help="and not in memory, their cheaper way")
    add("--every-operation", action="store_true", help="in every case")
    add(
        "--results",
        type=Path,
        metavar="FILE",
        help="keep figures here, and rank them with those of earlier runs",
    )
    harness.main(benchmark, parser.parse_args())
