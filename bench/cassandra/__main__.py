"""Cleave on four embedded shards, beside one node of Apache Cassandra, on a compound key.

Both sync each write before they answer, and writes that arrive together share a sync. Cassandra
gets prepared statements over its own protocol, and time for the JVM to compile it.
"""

import argparse
import json
from contextlib import ExitStack
from typing import Any

from bench import harness
from bench.cassandra.server import compiler_seconds, find_jars, start_cassandra
from bench.embedded import CLEAVE, OPERATIONS
from bench.embedded_cleave import EmbeddedCleave
from bench.load import CONNECTIONS, Cost, Pace, System, Table, cost_of
from bench.report import Targets, print_costs

# Puts come last, so that reads find each row in one place.
WORKLOADS = ("get", "query", "increment", "put")
WARM_UP_STEP_SECONDS = 4
COMPILING_SHARE_MAX = 0.03


def warm_up(cassandra: System, table: Table, workload: str, most_seconds: int) -> None:
    """Goes on until the JVM's compilers have all but stopped."""
    for _ in range(0, most_seconds, WARM_UP_STEP_SECONDS):
        compiled = compiler_seconds(cassandra)
        tally, seconds = cassandra.run_once(table, workload, "--duration", WARM_UP_STEP_SECONDS)
        share = (compiler_seconds(cassandra) - compiled) / seconds
        cpu_us = cost_of(tally, seconds).server_cpu_us
        harness.progress(f"Cassandra: {workload} costs {cpu_us:,.0f} µs, {share:.0%} in compiling")
        if share < COMPILING_SHARE_MAX:
            return
    print(f"Cassandra's {workload} was still being compiled: its figure flatters Cleave.")


def measure(system: System, table: Table, pace: Pace, warm_up_seconds: int = 0) -> dict[str, Cost]:
    system.load(table)
    costs = {}
    for workload in WORKLOADS:
        if warm_up_seconds:
            warm_up(system, table, workload, warm_up_seconds)
        costs[workload] = system.measure(table, workload, pace)
    return costs


def benchmark(options: argparse.Namespace) -> None:
    table = Table("items", 5_000 if options.quick else 200_000, partition_items=100)
    pace = Pace.chosen(options)
    print(f"{table.items:,} items of 300 bytes, {CONNECTIONS} requests in flight; {pace}.")
    with ExitStack() as stack:
        costs = {CLEAVE: measure(EmbeddedCleave(options, stack).system, table, pace)}
    targets = Targets()
    try:
        if not options.alone:
            print(f"Beside {find_jars(options).stem}.")
            with ExitStack() as stack:
                cassandra = start_cassandra(options, stack, dict(options.set))
                theirs = measure(
                    cassandra, table, pace, options.warm_up or (1 if options.quick else 90)
                )
            costs[cassandra.name] = theirs
            for workload, title in OPERATIONS.items():
                ratio = theirs[workload].server_cpu_us / costs[CLEAVE][workload].server_cpu_us
                targets.at_least(f"{title}: Cassandra's CPU over Cleave's", ratio, 3)
    except harness.Missing as missing:
        print(f"Left out: {missing}")
    print_costs(costs, OPERATIONS)
    targets.print()


def setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    return name, json.loads(value)


if __name__ == "__main__":
    parser = harness.new_parser(__doc__)
    add = parser.add_argument
    add(
        "--warm-up", type=int, metavar="SECONDS", help="Cassandra's longest, on each operation (90)"
    )
    add(
        "--set",
        type=setting,
        action="append",
        default=[],
        metavar="NAME=JSON",
        help="change a setting of cassandra.yaml",
    )
    harness.main(benchmark, parser.parse_args())
