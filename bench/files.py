"""How fast `cleave plan`, `import` and `export` go through files, and in how much memory."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import dynamodb_servers as servers
from bench import harness
from bench.harness import Argument
from bench.processes import settled_cpu_seconds
from bench.report import Cell, Targets, print_table

GENERATOR = Path(__file__).resolve().parents[1] / "examples/sample_data.py"
SAMPLE_ROWS = 200_000


@dataclass
class Usage:
    seconds: float
    cpu_seconds: float
    peak_mib: float


def measure(command: Sequence[Argument], stdin: int | None = None) -> Usage:
    harness.progress(" ".join(harness.words(command[1:])))
    started = time.monotonic()
    process = subprocess.Popen(harness.words(command), stdin=stdin, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise harness.Failure(f"`cleave {command[1]}` failed")
    return Usage(
        time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    )


def write_orders(path: Path, rows: int, form: str) -> Path:
    """Copies of the generator's sample, which is slow to make. Each has customers of its own."""
    sample = path.with_name(f"sample.{form}")
    with sample.open("w") as file:
        generator = [sys.executable, str(GENERATOR), f"--rows={SAMPLE_ROWS}", f"--format={form}"]
        subprocess.run(generator, stdout=file, check=True)
    with path.open("wb") as out:
        for copy in range(rows // SAMPLE_ROWS):
            # In pieces, since a child's peak memory starts at this process's.
            with sample.open("rb") as source:
                if form == "csv" and copy > 0:
                    source.readline()
                while piece := source.read(1 << 20) + source.readline():
                    out.write(piece.replace(b"customer-", b"c%d-" % copy))
    return path


def plan(options: argparse.Namespace, home: Path, targets: Targets) -> None:
    rows, many = (SAMPLE_ROWS, 10**6) if options.quick else (5 * 10**6, 10**8)
    results = []
    for form in "csv", "jsonl", "dynamodb":
        path = write_orders(home / "orders", rows, form)
        usage = measure([options.cleave, "plan", path, "--key", "customer", "--sort", "order_id"])
        results.append((f"orders, {form}", rows, usage))
    with subprocess.Popen(["seq", "0", str(many)], stdout=subprocess.PIPE) as numbers:
        assert numbers.stdout
        usage = measure([options.cleave, "plan", "--key", "0:S"], numbers.stdout.fileno())
        results.append(("distinct keys, from a pipe", many, usage))
    print_table(
        ["Input", "Rows", "Million rows a second", "CPU µs a row", "Peak MiB"],
        (
            [name, n, n / 1e6 / u.seconds, 1e6 * u.cpu_seconds / n, u.peak_mib]
            for name, n, u in results
        ),
    )
    targets.at_least("Plan: million CSV rows a second", rows / 1e6 / results[0][2].seconds, 2)
    targets.at_most(f"Plan: MiB for {many:,} rows", usage.peak_mib, 953)


def transfer(options: argparse.Namespace, home: Path, targets: Targets) -> None:
    items = options.items or (SAMPLE_ROWS if options.quick else 10**7)
    orders = write_orders(home / "orders", items, "csv")
    items -= items % SAMPLE_ROWS
    steps: list[tuple[str, int, list[Argument]]] = [
        ("import CSV", 150_000, ["import", orders, "--key", "customer", "--sort", "order_id"]),
        ("export JSON Lines", 400_000, ["export", home / "out.jsonl"]),
        ("export S3 layout", 400_000, ["export", home / "out"]),
        ("export CSV", 400_000, ["export", home / "out.csv"]),
    ]
    rows: list[list[Cell]] = []
    with servers.embedded_router(options, home, "--max-memory", "256M") as ours:
        for name, target, (verb, *rest) in steps:
            before = settled_cpu_seconds([ours.server])
            usage = measure([options.cleave, verb, "orders", *rest, "--endpoint", ours.url])
            server_us = 1e6 * (settled_cpu_seconds([ours.server]) - before) / items
            server_mib = ours.server.memory_bytes("VmHWM") / 2**20
            rate, client_us = items / usage.seconds, 1e6 * usage.cpu_seconds / items
            rows.append([name, rate, server_us, client_us, server_mib, usage.peak_mib])
            targets.at_least(f"{name}: items a second", rate, target)
    print(f"\n{items:,} items of about 100 bytes on four embedded shards, under --max-memory 256M.")
    print_table(
        ["Command", "Items a second", "Server µs", "Client µs", "Server MiB", "Client MiB"], rows
    )


def benchmark(options: argparse.Namespace) -> None:
    targets = Targets()
    for part in plan, transfer:
        if options.only in (None, part.__name__):
            with harness.scratch_directory(options) as home:
                os.environ["XDG_STATE_HOME"] = str(home)
                part(options, home, targets)
    targets.print()


if __name__ == "__main__":
    parser = harness.new_parser(__doc__)
    parser.add_argument("--only", choices=["plan", "transfer"], help="measure one part")
    parser.add_argument("--items", type=int, help="to import and export (default ten million)")
    harness.main(benchmark, parser.parse_args())
