"""What reads across partition keys cost on embedded shards: rows read, and server CPU."""

import argparse
import json
import os
import random
import statistics
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from bench import dynamodb_servers as servers
from bench import harness
from bench.embedded_cleave import EmbeddedCleave
from bench.load import Cost, System, Table, cost_of
from bench.processes import settled_cpu_seconds
from bench.report import Cell, Targets, print_table

SEGMENTS = 16
SCANS = 2
TURNS = 7
# More than the default cache of scanned rows holds, so that one scan does not serve the next.
SCANNED_ITEMS = 500_000


@contextmanager
def cleave(options: argparse.Namespace, shards: int) -> Iterator[tuple[System, str]]:
    with (
        harness.scratch_directory(options) as home,
        servers.embedded_router(options, home, "--shards", shards) as router,
    ):
        client = servers.ranging_client(options, router)
        yield System(f"Cleave, {shards} shards", [router.server], client), router.url


def rows_read(url: str, statement: str) -> int:
    headers = {"X-Amz-Target": "DynamoDB_20120810.ExecuteStatement"}
    headers["Content-Type"] = "application/x-amz-json-1.0"
    request = urllib.request.Request(url, json.dumps({"Statement": statement}).encode(), headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return int(response.headers["x-cleave-rows-read"])


def first_rows_of_ranges(options: argparse.Namespace, targets: Targets) -> None:
    rng = random.Random(1)
    rows: list[list[Cell]] = []
    with cleave(options, 8) as (system, url):
        for partition_items in 1, 10, 30, 100, 1000:
            table = Table(f"rows{partition_items}", 100_000, partition_items)
            system.load(table)
            starts = (
                rng.randrange(table.items // partition_items - 100 // partition_items)
                for _ in range(501)
            )
            counts = [
                rows_read(
                    url, f"SELECT * FROM {table.name} WHERE pk >= 'user{start:010}' LIMIT 100"
                )
                for start in starts
            ]
            median = statistics.median(counts)
            rows.append([f"{partition_items:,}", median, statistics.quantiles(counts, n=100)[98]])
            targets.at_most(f"Rows read for 100, {partition_items:,} to a key", median, 200)
        print_table(["Rows to a partition key", "Rows read for 100: median", "p99"], rows)
        statements = [
            "SELECT * FROM rows1000 WHERE sk >= 990",
            "SELECT * FROM rows1000 ORDER BY sk DESC LIMIT 10",
        ]
        print_table(
            ["100 partition keys of 1,000 rows", "Rows read"],
            ([f"`{statement}`", rows_read(url, statement)] for statement in statements),
        )


def set_cached(directory: Path, cached: bool) -> None:
    """Has the kernel keep a database's files in memory, or forget them."""
    for path in directory.rglob("*.sst"):
        with suppress(FileNotFoundError), path.open("rb") as file:
            while cached and file.read(1 << 20):
                pass
            if not cached:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def range_alone(cleave: EmbeddedCleave, table: Table, cached: bool) -> Cost:
    """Few enough reads that they bring little of a forgotten table back."""
    set_cached(cleave.home, cached)
    pace = ("--connections", 1, "--operations", 5000 if cached else 1000)
    return cost_of(*cleave.system.run_once(table, "range", *pace, "--seed", random.getrandbits(32)))


def growth(options: argparse.Namespace, targets: Targets) -> None:
    """The tables take turns, so that the machine's moods fall on both."""
    tables = [Table("items", n, 1) for n in (100_000, 1_000_000 if options.quick else 10_000_000)]
    rows: list[list[Cell]] = []
    with ExitStack() as stack:
        pairs = [(EmbeddedCleave(options, stack, "--shards", 8), table) for table in tables]
        for server, table in pairs:
            server.load(table)
            settled_cpu_seconds(server.system.servers)
            set_cached(server.home, True)
            server.system.drive(table, "range", "--duration", 3)
        for cached in True, False:
            turns = [[range_alone(*pair, cached) for pair in pairs] for _ in range(TURNS)]
            small, large = (
                sorted(costs, key=lambda cost: cost.p50_ms)[TURNS // 2]
                for costs in zip(*turns, strict=True)
            )
            files = "in the kernel's cache" if cached else "on the disk only"
            for table, cost in zip(tables, (small, large), strict=True):
                rows.append([f"{table.items:,}", files, cost.server_cpu_us, 1000 * cost.p50_ms])
            ratio = large.p50_ms / small.p50_ms
            targets.at_most(f"A range's time, large table over small, files {files}", ratio, 1.5)
    print_table(["Rows in the table", "Its files", "Server CPU, µs", "p50, µs"], rows)


def scan_cpu_us(system: System, table: Table, segments: int) -> float:
    """For each row, in pages of a megabyte."""
    before = settled_cpu_seconds(system.servers)
    for _ in range(SCANS):
        system.drive(table, "scan", "--connections", segments, "--rows", 10_000)
    return 1e6 * (settled_cpu_seconds(system.servers) - before) / (SCANS * table.items)


def segments(options: argparse.Namespace, targets: Targets) -> None:
    rows: list[list[Cell]] = []
    for shards in 4, 1:
        for partition_items in 1, 10, 100:
            with cleave(options, shards) as (system, _):
                table = Table("items", SCANNED_ITEMS, partition_items)
                system.load(table)
                plain, split = (scan_cpu_us(system, table, count) for count in (1, SEGMENTS))
            case = f"{shards}, {partition_items} to a key"
            rows.append([case, plain, split])
            targets.at_most(f"{SEGMENTS} segments over one: shards {case}", split / plain, 4)
    print_table(["Shards and rows", "Scan: CPU µs a row", f"In {SEGMENTS} segments"], rows)


PARTS = {"ranges": first_rows_of_ranges, "growth": growth, "segments": segments}


def benchmark(options: argparse.Namespace) -> None:
    targets = Targets()
    for part in [options.only] if options.only else PARTS:
        PARTS[part](options, targets)
    targets.print()


if __name__ == "__main__":
    parser = harness.new_parser(__doc__)
    parser.add_argument("--only", choices=PARTS, help="run one part")
    harness.main(benchmark, parser.parse_args())
