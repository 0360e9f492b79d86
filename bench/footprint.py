"""How soon Cleave is ready, how little it idles in, and its peak memory with a large table."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from bench import dynamodb_servers as servers
from bench import harness
from bench.load import System, Table
from bench.processes import disk_bytes
from bench.report import Cell, Targets, print_table

MB = 1e6
MIB = 2**20

Starter = Callable[[], AbstractContextManager[servers.Endpoint]]


@contextmanager
def new_router(options: argparse.Namespace) -> Iterator[servers.Endpoint]:
    with harness.scratch_directory(options) as home, servers.embedded_router(options, home) as ours:
        yield ours


def measure_start(options: argparse.Namespace, name: str, start: Starter) -> tuple[float, float]:
    """The median milliseconds until ready, and megabytes resident a second later."""
    harness.progress(f"{name}: starting")
    ready_ms, idle_mb = [], []
    for _ in range(1 if options.quick else 5):
        with start() as endpoint:
            time.sleep(1)
            ready_ms.append(1000 * endpoint.ready_seconds)
            idle_mb.append(endpoint.server.memory_bytes("VmRSS") / MB)
    return statistics.median(ready_ms), statistics.median(idle_mb)


def measure_starts(options: argparse.Namespace, targets: Targets) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    with harness.scratch_directory(options) as home:
        with servers.embedded_router(options, home):
            pass
        starters: dict[str, Starter] = {
            "Cleave, new directory": partial(new_router, options),
            "Cleave, reopened": partial(servers.embedded_router, options, home),
        }
        for name, start in starters.items():
            ready_ms, idle_mb = measure_start(options, name, start)
            targets.at_most(f"{name}: ms until ready", ready_ms, 50)
            targets.at_most(f"{name}: MB when idle", idle_mb, 30)
            rows.append([name, ready_ms, idle_mb])
    for peer in servers.installed_peers(options):
        start = partial(servers.peer_server, options, peer)
        rows.append([peer.name, *measure_start(options, peer.name, start)])
    return rows


def measure_peaks(options: argparse.Namespace, start: Starter, table: Table) -> list[list[Cell]]:
    seconds = ("--duration", 1 if options.quick else 20)
    phases = {"load": (), "get": seconds, "query": seconds, "put": seconds}
    rows: list[list[Cell]] = []
    with start() as endpoint:
        system = System("Cleave", [endpoint.server], servers.client(options, endpoint))
        for workload, limits in (phases | {"scan": ("--connections", 4, "--rows", 1000)}).items():
            harness.progress(f"Cleave: {workload} on {table.items:,} items")
            tally = system.drive(table, workload, *limits)
            peak_mib = endpoint.server.memory_bytes("VmHWM") / MIB
            rows.append([workload, tally["items_per_second"], tally["latency_ms"]["p99"], peak_mib])
    return rows


def benchmark(options: argparse.Namespace) -> None:
    table = Table("items", options.items or (200_000 if options.quick else 10_000_000), 100)
    targets = Targets()
    starts = measure_starts(options, targets)
    with harness.scratch_directory(options) as home:
        limit = f"{options.max_memory}M"
        start = partial(servers.embedded_router, options, home, "--max-memory", limit)
        peaks = measure_peaks(options, start, table)
        name = f"Cleave, reopened with {table.items:,} items"
        starts.append([name, *measure_start(options, name, start)])
        on_disk = disk_bytes(home / "data")

    print_table(["Server", "Ready ms", "Idle MB"], starts)
    print(f"\n{table.items:,} items of 300 bytes under --max-memory {limit}, ", end="")
    print(f"{on_disk / MB:,.0f} MB on disk.")
    print_table(["Workload", "Items per second", "p99 ms", "Peak MiB so far"], peaks)
    targets.at_most("Peak MiB resident", float(peaks[-1][-1]), options.max_memory)
    targets.print()


if __name__ == "__main__":
    parser = harness.new_parser(__doc__)
    parser.add_argument("--items", type=int, help="in the large table (default ten million)")
    parser.add_argument(
        "--max-memory", type=int, default=256, metavar="MIB", help="(default %(default)s)"
    )
    harness.main(benchmark, parser.parse_args())
