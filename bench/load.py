"""Drives a running system with `cleave bench` or one of its twins, and measures what that costs."""

import argparse
import json
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bench.harness import Argument, Failure, progress, run, words
from bench.processes import Server, settled_cpu_seconds

CONNECTIONS = 64

# One workload of `cleave bench --json`.
Tally = dict[str, Any]


@dataclass(frozen=True)
class Table:
    name: str
    items: int
    partition_items: int
    indexes: bool = False
    stream: bool = False
    item_bytes: int = 300


@dataclass(frozen=True)
class Pace:
    """A warm-up, then `rounds` runs of `seconds`. The one of median cost is reported."""

    warm_up_seconds: int
    seconds: int
    rounds: int

    @staticmethod
    def chosen(options: argparse.Namespace) -> "Pace":
        if options.seconds:
            return Pace(2, options.seconds, 1)
        return Pace(1, 1, 1) if options.quick else Pace(3, 5, 3)

    def __str__(self) -> str:
        if self.rounds == 1:
            return f"one run of {self.seconds} s, after {self.warm_up_seconds} s"
        return f"the median of {self.rounds} × {self.seconds} s, after {self.warm_up_seconds} s"


@dataclass(frozen=True)
class Cost:
    server_cpu_us: float
    client_cpu_us: float
    per_second: float
    p50_ms: float
    p99_ms: float


@dataclass(frozen=True)
class System:
    name: str
    servers: Sequence[Server]
    client: Sequence[Argument]

    def command(self, table: Table, workload: str, *options: Argument) -> list[Argument]:
        return [
            *self.client,
            *("--table", table.name, "--items", table.items),
            *("--partition-items", table.partition_items, "--connections", CONNECTIONS),
            *("--item-size", table.item_bytes),
            *(["--stream"] if table.stream else []),
            *(["--indexes"] if table.indexes else []),
            *options,
            workload,
        ]

    def drive(self, table: Table, workload: str, *options: Argument) -> Tally:
        return only_tally(run(self.command(table, workload, *options)))

    def load(self, table: Table) -> Tally:
        progress(f"{self.name}: loading {table.items:,} items")
        # A batch of the largest items has 10 MB.
        connections = 2 if table.item_bytes > 10_000 else CONNECTIONS
        return self.drive(table, "load", "--connections", connections)

    def run_once(self, table: Table, workload: str, *options: Argument) -> tuple[Tally, float]:
        """Also gives the servers' CPU seconds."""
        # Records reach a stream after their writes, in turns.
        quiet_seconds = 0.6 if table.stream else 0
        used = settled_cpu_seconds(self.servers, quiet_seconds)
        tally = self.drive(table, workload, *options)
        return tally, settled_cpu_seconds(self.servers, quiet_seconds) - used

    def measure(self, table: Table, workload: str, pace: Pace) -> Cost:
        progress(f"{self.name}: {workload}")
        self.drive(table, workload, "--duration", pace.warm_up_seconds)
        costs = [
            cost_of(*self.run_once(table, workload, "--duration", pace.seconds))
            for _ in range(pace.rounds)
        ]
        return sorted(costs, key=lambda cost: cost.server_cpu_us)[len(costs) // 2]

    @contextmanager
    def writing(self, table: Table, interval_ms: int) -> Iterator[Tally]:
        """Puts items until the block ends, and then fills in the tally, with its timeline."""
        command = self.command(table, "put", "--duration", 86400, "--timeline", interval_ms)
        tally: Tally = {}
        with subprocess.Popen(
            words(command), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as writers:
            try:
                yield tally
            finally:
                writers.send_signal(signal.SIGINT)
                output, errors = writers.communicate()
        if writers.returncode != 0:
            raise Failure(f"writes to {self.name} failed: {errors.strip()}")
        tally.update(only_tally(output))


def only_tally(output: str) -> Tally:
    tallies: list[Tally] = json.loads(output)["workloads"]
    (tally,) = tallies
    return tally


def cost_of(tally: Tally, server_cpu_seconds: float) -> Cost:
    return Cost(
        server_cpu_us=1e6 * server_cpu_seconds / tally["operations"],
        client_cpu_us=1e6 * tally["client_cpu_seconds"] / tally["operations"],
        per_second=tally["operations_per_second"],
        p50_ms=tally["latency_ms"]["p50"],
        p99_ms=tally["latency_ms"]["p99"],
    )
