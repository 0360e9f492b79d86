"""Whether a long mixed load holds its throughput, its memory and its disk space steady.

The load is `cleave bench mixed`: gets, puts, updates, deletes, queries, batches and transactions,
on a table with two global indexes that keeps its size and is several times the caches. The first
tenth of the run warms up. Of the rest, the median of the last third is held against the first's.
"""

import argparse
import statistics
from contextlib import ExitStack
from dataclasses import astuple, dataclass

from bench import harness
from bench.cleave_cluster import CleaveCluster
from bench.embedded_cleave import EmbeddedCleave
from bench.load import CONNECTIONS, Table, cost_of
from bench.processes import cpu_seconds, disk_bytes
from bench.report import Targets, figure, print_table

MIB = 2**20
ROWS = 20
HEADING = ["Minute", "Operations a second", "Server CPU µs", "p99 ms", "Resident MiB", "Disk MiB"]


@dataclass(frozen=True)
class Sample:
    minute: float
    per_second: float
    cpu_us: float
    p99_ms: float
    resident_mib: float
    disk_mib: float


def take_samples(
    options: argparse.Namespace, cleave: EmbeddedCleave | CleaveCluster, table: Table
) -> list[Sample]:
    seconds = options.seconds or (2 if options.quick else 60)
    arguments: list[harness.Argument] = ["--duration", seconds, "--rows", ROWS]
    if options.rate:
        arguments += ["--rate", options.rate]
    system, samples = cleave.system, []
    used = cpu_seconds(system.servers)
    for number in range(1, options.samples + 1):
        # No pause lets compaction catch up.
        tally = system.drive(table, "mixed", *arguments)
        before, used = used, cpu_seconds(system.servers)
        cost = cost_of(tally, used - before)
        sample = Sample(
            minute=number * seconds / 60,
            per_second=cost.per_second,
            cpu_us=cost.server_cpu_us,
            p99_ms=cost.p99_ms,
            resident_mib=cleave.routers[0].server.memory_bytes("VmRSS") / MIB,
            disk_mib=disk_bytes(cleave.home) / MIB,
        )
        cells = zip(HEADING, astuple(sample), strict=True)
        harness.progress("; ".join(f"{name} {figure(value)}" for name, value in cells))
        samples.append(sample)
    return samples


def judge(samples: list[Sample]) -> Targets:
    warm = samples[len(samples) // 10 :]
    third = len(warm) // 3

    def drift(field: str) -> float:
        values: list[float] = [getattr(sample, field) for sample in warm]
        return statistics.median(values[-third:]) / statistics.median(values[:third])

    targets = Targets()
    targets.at_least("Throughput, late over early", drift("per_second"), 0.9)
    rates = [sample.per_second for sample in warm]
    targets.at_least(
        "The slowest sample over the median", min(rates) / statistics.median(rates), 0.7
    )
    targets.at_most("CPU for an operation, late over early", drift("cpu_us"), 1.1)
    targets.at_most("p99, late over early", drift("p99_ms"), 1.5)
    targets.at_most("Resident memory, late over early", drift("resident_mib"), 1.1)
    targets.at_most("Disk space, late over early", drift("disk_mib"), 1.25)
    return targets


def benchmark(options: argparse.Namespace) -> None:
    if options.samples < 3:
        raise harness.Failure("--samples takes at least 3")
    items = options.items or (20_000 if options.quick else 1_000_000)
    table = Table("mixed", items, 100, indexes=True)
    with ExitStack() as stack:
        cleave: EmbeddedCleave | CleaveCluster
        if options.postgresql:
            cache = f"shared_buffers={options.max_memory // 3}MB"
            cleave = CleaveCluster(options, stack, settings=[cache])
        else:
            cleave = EmbeddedCleave(options, stack, "--max-memory", f"{options.max_memory}M")
        cleave.load(table)
        samples = take_samples(options, cleave, table)
        peak_mib = cleave.routers[0].server.memory_bytes("VmHWM") / MIB
        harness.progress("checking every row")
        harness.run([options.cleave, "check", "--endpoint", cleave.routers[0].url])

    print(f"\n{items:,} items of 300 bytes with two indexes, {CONNECTIONS} connections.")
    print_table(HEADING, map(astuple, samples))
    targets = judge(samples)
    if not options.postgresql:
        targets.at_most("Peak MiB resident", peak_mib, options.max_memory)
    targets.print()


if __name__ == "__main__":
    parser = harness.new_parser(__doc__)
    add = parser.add_argument
    add("--samples", type=int, default=30, help="of a minute, or --seconds (default %(default)s)")
    add("--items", type=int, help="(default a million)")
    add("--max-memory", type=int, default=256, metavar="MIB", help="(default %(default)s)")
    add("--rate", type=int, help="operations a second (default: as fast as answers come)")
    add("--postgresql", action="store_true", help="on three PostgreSQL shards, not embedded ones")
    harness.main(benchmark, parser.parse_args())
