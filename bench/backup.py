"""How fast a large table is backed up and restored, and how long writes wait."""

import argparse
import json
import resource
import time
from pathlib import Path

from bench import dynamodb_servers as servers
from bench import harness
from bench.load import System, Table
from bench.processes import settled_cpu_seconds
from bench.report import Cell, Targets, print_table

MIB = 2**20
PAUSE_ROUNDS = 10


def command(options: argparse.Namespace, ours: servers.Endpoint, *words: str | Path) -> str:
    return harness.run([options.cleave, *words, "--json", "--endpoint", ours.url])


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(
    options: argparse.Namespace, ours: servers.Endpoint, verb: str, path: Path
) -> list[Cell]:
    harness.progress(verb)
    server_before, client_before = settled_cpu_seconds([ours.server]), children_cpu_seconds()
    started = time.monotonic()
    rows = json.loads(command(options, ours, verb, path))["rows"]
    seconds, client = time.monotonic() - started, children_cpu_seconds() - client_before
    server = settled_cpu_seconds([ours.server]) - server_before
    peak_mib = ours.server.memory_bytes("VmHWM") / MIB
    return [verb, rows / seconds, 1e6 * server / rows, 1e6 * client / rows, peak_mib]


def longest_pause_ms(options: argparse.Namespace, home: Path) -> float:
    """With one engine there is no pause, so two of the shards have directories of their own."""
    table = Table("items", 20_000, 100)
    with servers.embedded_router(options, home) as ours:
        for name in "a", "b":
            command(options, ours, "shard", "add", name, home / name)
        system = System("Cleave", [ours.server], servers.client(options, ours))
        system.load(table)
        with system.writing(table, 1000):
            backups = [command(options, ours, "backup", home / f"{n}") for n in range(PAUSE_ROUNDS)]
    return max(float(json.loads(backup)["pause_ms"]) for backup in backups)


def benchmark(options: argparse.Namespace) -> None:
    table = Table("items", options.items or (200_000 if options.quick else 10_000_000), 100)
    limit = ("--max-memory", "256M")
    with harness.scratch_directory(options) as home, harness.scratch_directory(options) as other:
        with servers.embedded_router(options, home) as ours:
            System("Cleave", [ours.server], servers.client(options, ours)).load(table)
        with servers.embedded_router(options, home, *limit) as ours:
            rows = [measure(options, ours, "backup", home / "backup")]
        with servers.embedded_router(options, other, *limit) as ours:
            rows.append(measure(options, ours, "restore", home / "backup"))
    with harness.scratch_directory(options) as home:
        pause_ms = longest_pause_ms(options, home)

    print(f"{table.items:,} items of 300 bytes on four embedded shards, under {' '.join(limit)}.")
    print_table(
        ["Command", "Items per second", "Server µs", "Client µs", "Server's peak MiB"], rows
    )
    targets = Targets()
    targets.at_least("Backup: items per second", float(rows[0][1]), 400_000)
    targets.at_most(f"Longest pause of {PAUSE_ROUNDS} backups under 64 writers, ms", pause_ms, 100)
    targets.print()


if __name__ == "__main__":
    parser = harness.new_parser(__doc__)
    parser.add_argument("--items", type=int, help="in the table (default ten million)")
    harness.main(benchmark, parser.parse_args())
