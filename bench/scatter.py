"""The latency of scatter/gather on 1 to 32 PostgreSQL shards, with and without one slow shard.

The shards are databases of one server. The first is reached through a relay, which can hold back
each of its answers. A range of partition keys asks every shard; one partition key asks one.
"""

import argparse
import socket
import threading
import time
from contextlib import ExitStack, suppress

from bench import dynamodb_servers as servers
from bench import harness, programs
from bench.harness import progress, run
from bench.load import System, Table
from bench.postgres_server import postgres_url, start_postgres
from bench.report import Cell, print_table

SHARD_COUNTS = (1, 2, 4, 8, 16, 32)
SLOW_MS = 5
# Each gives 100 rows.
WORKLOADS = {"range": Table("spread", 20_000, 1), "query": Table("grouped", 20_000, 100)}


class SlowRelay:
    """Passes connections on to a local port, and delays what comes back."""

    def __init__(self, stack: ExitStack, target_port: int) -> None:
        self.delay_seconds = 0.0
        self._target_port = target_port
        self._listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.port: int = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                server = socket.create_connection(("127.0.0.1", self._target_port))
                for ends in (client, server, False), (server, client, True):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source: socket.socket, sink: socket.socket, delays: bool) -> None:
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError):
            while data := source.recv(1 << 20):
                if delays and self.delay_seconds:
                    time.sleep(self.delay_seconds)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


def latencies(system: System, relay: SlowRelay, workload: str, operations: int) -> list[Cell]:
    figures: list[Cell] = []
    for delay_ms in 0, SLOW_MS:
        relay.delay_seconds = delay_ms / 1000
        options = ("--connections", 1, "--operations", operations)
        latency = system.drive(WORKLOADS[workload], workload, *options)["latency_ms"]
        figures += [latency["p50"], latency["p99"]]
    relay.delay_seconds = 0
    return figures


def benchmark(options: argparse.Namespace) -> None:
    operations = 200 if options.quick else 1000
    print(f"{operations:,} reads of 100 rows, one at a time. The slow shard adds {SLOW_MS} ms.")
    rows: dict[str, list[list[Cell]]] = {workload: [] for workload in WORKLOADS}
    with ExitStack() as stack:
        home = stack.enter_context(harness.scratch_directory(options))
        _, port = start_postgres(stack, home / "postgres", "max_connections=1000")
        relay = SlowRelay(stack, port)
        first = postgres_url(relay.port)
        run([options.cleave, "init", first])
        router = stack.enter_context(servers.router(options, home / "router.log", "--join", first))
        client = [*servers.client(options, router), "--tags", "cleave:partitioning=hash"]
        system = System("Cleave", [router.server], client)
        for table in WORKLOADS.values():
            system.load(table)
        for count in range(1, SHARD_COUNTS[-1] + 1):
            if count > 1:
                name = f"s{count}"
                run([programs.postgres("createdb"), "--maintenance-db", postgres_url(port), name])
                url = postgres_url(port, name)
                run([options.cleave, "shard", "add", name, url, "--endpoint", router.url])
            if count not in SHARD_COUNTS:
                continue
            progress(f"{count} shards")
            for workload, results in rows.items():
                results.append([str(count), *latencies(system, relay, workload, operations)])
    for workload, title in ("range", "Shards, all asked"), ("query", "Shards, one asked"):
        heading = [title, "p50 ms", "p99 ms", "One slow: p50 ms", "One slow: p99 ms"]
        print_table(heading, rows[workload])


if __name__ == "__main__":
    harness.main(benchmark, harness.new_parser(__doc__).parse_args())
