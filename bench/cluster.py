"""One Cleave router on three PostgreSQL shards, beside MongoDB on three shards.

Both hash their keys and sync each write, and the CPU of every server process is counted. Each then
grows to four shards, idle and under writers. Cleave's time includes deleting the rows that moved;
MongoDB deletes them later, and the targets do not count that.
"""

import argparse
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from bench import harness, mongodb_cluster, moves
from bench.cleave_cluster import CleaveCluster
from bench.load import CONNECTIONS, Cost, Pace, System, Table
from bench.moves import MoveResult
from bench.report import Cell, Targets, figure, print_costs, print_table
from bench.sharded import Cluster, Move

CLEAVE = "Cleave"
MONGODB = "MongoDB"
OPERATIONS = {
    "get": "Get",
    "put": "Put",
    "increment": "Hot increment",
    "query": "100 rows of one partition key",
    "range": "100 rows across partition keys",
}
CPU_RATIO_TARGETS = {"get": 10, "put": 10, "increment": 10, "query": 4, "range": 5}
MONGODB_DELETING = "MongoDB, with deletion"
IDLE = "idle"
BUSY = f"under {CONNECTIONS} writers"

Starter = Callable[[ExitStack], Cluster]


def measure_operations(start: Starter, items: int, pace: Pace) -> dict[str, Cost]:
    # With an item to each partition key, MongoDB can shard by _id, which is its fastest way.
    single, grouped = Table("single", items, 1), Table("grouped", items, 100)
    with ExitStack() as stack:
        cluster = start(stack)
        cluster.load(single)
        cluster.load(grouped)
        return {
            workload: cluster.system.measure(
                grouped if workload == "query" else single, workload, pace
            )
            for workload in OPERATIONS
        }


def compare_operations(
    options: argparse.Namespace, starters: dict[str, Starter], targets: Targets
) -> None:
    items, pace = 10_000 if options.quick else 200_000, Pace.chosen(options)
    costs = {name: measure_operations(start, items, pace) for name, start in starters.items()}
    print(f"\n{items:,} items of 300 bytes, {CONNECTIONS} connections; {pace}.")
    print_costs(costs, OPERATIONS)
    if MONGODB in costs:
        for workload, target in CPU_RATIO_TARGETS.items():
            ratio = costs[MONGODB][workload].server_cpu_us / costs[CLEAVE][workload].server_cpu_us
            targets.at_least(f"{OPERATIONS[workload]}: MongoDB's CPU over Cleave's", ratio, target)


def measure_moves(options: argparse.Namespace, start: Starter, items: int) -> dict[str, MoveResult]:
    """Each on a new cluster, so that none inherits another's clean-up."""
    table = Table("single", items, 1)
    measures: dict[str, Callable[[System, Move], MoveResult]] = {
        IDLE: moves.measure_idle,
        BUSY: partial(moves.measure_under_writes, table=table, seconds=2 if options.quick else 5),
    }
    results = {}
    for load, measure in measures.items():
        with ExitStack() as stack:
            cluster = start(stack)
            cluster.load(table)
            results[f"add, {load}"] = measure(cluster.system, cluster.prepare_growth(table))
            if isinstance(cluster, CleaveCluster):
                results[f"drain, {load}"] = measure(cluster.system, cluster.drain)
    return results


def move_row(name: str, move: str, result: MoveResult) -> list[Cell]:
    row: list[Cell] = [name, move, result.rows, result.seconds, result.rows_per_second]
    row.append(1e6 * result.cpu_seconds / result.rows if result.cpu_seconds else "")
    if not result.before or not result.during:
        return [*row, "", ""]
    return [
        *row,
        f"{figure(result.before.per_second)} → {figure(result.during.per_second)}",
        f"{figure(result.before.longest_ms)} → {figure(result.during.longest_ms)}",
    ]


def judge_moves(results: dict[str, dict[str, MoveResult]], targets: Targets) -> None:
    theirs = results.get(MONGODB, {})
    for name, by_move in results.items():
        if name.startswith(MONGODB):
            continue
        for move, result in by_move.items():
            what = f"{name}, {move}"
            if move in theirs:
                ratio = result.rows_per_second / theirs[move].rows_per_second
                targets.at_least(f"{what}: rows per second over MongoDB's", ratio, 3)
            if result.before and result.during:
                added_ms = result.during.longest_ms - result.before.longest_ms
                targets.at_most(f"{what}: ms added to the longest write", added_ms, 100)
                kept = result.during.per_second / result.before.per_second
                targets.at_least(f"{what}: share of writes kept", kept, 0.5)


def compare_moves(
    options: argparse.Namespace, starters: dict[str, Starter], targets: Targets
) -> None:
    items = 40_000 if options.quick else options.items
    results = {name: measure_moves(options, start, items) for name, start in starters.items()}
    if MONGODB in starters and options.also_deleting:
        deleting = partial(mongodb_cluster.MongoCluster, options, deleting=True)
        results[MONGODB_DELETING] = measure_moves(options, deleting, items)
    if options.also_items:
        name = f"{CLEAVE}, {options.also_items:,} items"
        results[name] = measure_moves(options, starters[CLEAVE], options.also_items)
    if options.also_routers:
        start = partial(CleaveCluster, options, routers=options.also_routers)
        results[f"{CLEAVE}, {options.also_routers} routers"] = measure_moves(options, start, items)

    print(f"\nA fourth shard for {items:,} items. Arrows lead from before a move to during it.")
    print_table(
        [
            *("Server", "Move", "Rows", "Seconds", "Rows per second", "CPU µs per row"),
            *("Writes per second", "Longest ms"),
        ],
        (
            move_row(name, move, result)
            for name, by_move in results.items()
            for move, result in by_move.items()
        ),
    )
    judge_moves(results, targets)


def benchmark(options: argparse.Namespace) -> None:
    starters: dict[str, Starter] = {CLEAVE: partial(CleaveCluster, options)}
    if not options.alone:
        try:
            mongod, *_ = mongodb_cluster.find_programs(options)
            print(MONGODB, harness.run([mongod, "--version"]).splitlines()[0].split()[-1])
            starters[MONGODB] = partial(mongodb_cluster.MongoCluster, options)
        except harness.Missing as missing:
            print(f"Left out: {missing}")
    targets = Targets()
    if options.only != "moves":
        compare_operations(options, starters, targets)
    if options.only != "operations":
        compare_moves(options, starters, targets)
    targets.print()


if __name__ == "__main__":
    parser = harness.new_parser(__doc__)
    add = parser.add_argument
    add("--only", choices=["operations", "moves"], help="run one half")
    add("--items", type=int, default=300_000, help="in the table that moves (default %(default)s)")
    add("--also-deleting", action="store_true", help="repeat MongoDB's moves with their deletions")
    add("--also-items", type=int, metavar="N", help="repeat Cleave's moves, say with 10000000")
    add("--also-routers", type=int, metavar="N", help="repeat Cleave's moves, say with 4")
    harness.main(benchmark, parser.parse_args())
