"""How a request's cost grows from 1 to 16 PostgreSQL shards, and from 1 to 4 routers.

Each shard is a server of its own, and each size a new cluster. The clients' 64 connections stay
the same, so more shards or routers mean smaller batches. All share this machine's cores: the
figures say what a request costs, and not what a cluster of machines would carry.
"""

import argparse
from contextlib import ExitStack

from bench import harness
from bench.cleave_cluster import CleaveCluster
from bench.matrix.plan import BASE, OPERATIONS, Case
from bench.matrix.runner import Runner
from bench.processes import cpu_seconds, idle_cores
from bench.report import Cell, figure, print_table

TITLES = ("Get", "Query", "Put", "Transaction of two puts", "Range across partition keys")
SHARDS_UNDER_ROUTERS = 4
# Shards, and routers.
SIZES = {
    "shards": [(shards, 1) for shards in (1, 2, 4, 8, 16)],
    "routers": [(SHARDS_UNDER_ROUTERS, routers) for routers in (1, 2, 4)],
}


def measure(options: argparse.Namespace, shards: int, routers: int) -> list[Cell]:
    case = Case(BASE, "Base", items=5_000 if options.quick else 50_000)
    by_title = {operation.title: operation for operation in OPERATIONS}
    row: list[Cell] = []
    with ExitStack() as stack:
        cluster = CleaveCluster(options, stack, routers, shards, ["shared_buffers=128MB"])
        runner = Runner(
            cluster.system, cluster.load, options.seconds or (1 if options.quick else 2)
        )
        idle_percent = 100 * idle_cores(cluster.system.servers, seconds=2)
        for title in TITLES:
            runner.table(case, by_title[title].table)
            total, on_shards = cpu_seconds(cluster.system.servers), cpu_seconds(cluster.shards)
            row.append(cpu_us := runner.measure(case, by_title[title]).server_cpu_us)
            total = cpu_seconds(cluster.system.servers) - total
            share = (cpu_seconds(cluster.shards) - on_shards) / total
            harness.progress(
                f"{shards} shards, {routers} routers: {title}: {figure(cpu_us)} µs, "
                f"{share:.0%} of it in PostgreSQL"
            )
    return [*row, idle_percent]


def benchmark(options: argparse.Namespace) -> None:
    rows: dict[tuple[int, int], list[Cell]] = {}
    for part in [options.only] if options.only else SIZES:
        for size in SIZES[part]:
            if size not in rows:
                rows[size] = measure(options, *size)
        print("\nCPU µs of every server process, for one request.")
        print_table(
            [part.capitalize(), *TITLES, "Idle, % of a core"],
            ([str(size[part == "routers"]), *rows[size]] for size in SIZES[part]),
        )


if __name__ == "__main__":
    parser = harness.new_parser(__doc__)
    parser.add_argument("--only", choices=SIZES, help="vary one of the two")
    harness.main(benchmark, parser.parse_args())
