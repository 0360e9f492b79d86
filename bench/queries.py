"""What reads across partition keys cost on embedded shards: rows read, and server CPU."""

import argparse
import json
import random
import statistics
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager

from bench import dynamodb_servers as servers
from bench import harness
from bench.load import Pace, System, Table
from bench.processes import settled_cpu_seconds
from bench.report import Cell, Targets, print_table

SEGMENTS = 16
SCANS = 2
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


def growth(options: argparse.Namespace, targets: Targets) -> None:
    rows: list[list[Cell]] = []
    times = []
    for items in 100_000, 1_000_000 if options.quick else 10_000_000:
        with cleave(options, 8) as (system, _):
            table = Table("items", items, 1)
            system.load(table)
            cost = system.measure(table, "range", Pace.chosen(options))
            alone = system.drive(table, "range", "--connections", 1, "--operations", 5000)
        times.append(alone["latency_ms"]["p50"])
        rows.append([f"{items:,}", cost.server_cpu_us, 1000 * times[-1]])
    print_table(["Rows in the table", "100 rows of a range: server CPU µs", "p50 alone, µs"], rows)
    targets.at_most("A range's time, the large table over the small", times[1] / times[0], 1.5)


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
