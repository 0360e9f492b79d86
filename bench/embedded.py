"""Cleave on four embedded shards, beside dynalite and Dynoxide.

Each peer runs both in memory and on disk. Cleave always syncs, and is held against whichever
configuration did better on each operation.
"""

import argparse

from bench import dynamodb_servers as servers
from bench import harness
from bench.load import CONNECTIONS, Cost, Pace, System, Table
from bench.report import Costs, Targets, print_costs

CLEAVE = "Cleave"
FLOOR = "libmicrohttpd alone"
EMPTY_REPLY = "get-missing"
OPERATIONS = {"get": "Get", "put": "Put", "query": "Query 100 rows", "increment": "Hot increment"}
CPU_RATIO_TARGETS = {"dynalite": 6, "Dynoxide": 3}


def measure(
    options: argparse.Namespace, name: str, endpoint: servers.Endpoint, table: Table, pace: Pace
) -> dict[str, Cost]:
    system = System(name, [endpoint.server], servers.client(options, endpoint))
    system.load(table)
    return {workload: system.measure(table, workload, pace) for workload in OPERATIONS}


def measure_floor(options: argparse.Namespace, table: Table, pace: Pace) -> dict[str, Cost]:
    with harness.scratch_directory(options) as home, servers.floor(options, home) as endpoint:
        system = System(
            FLOOR, [endpoint.server], [*servers.client(options, endpoint), "--no-setup"]
        )
        return {EMPTY_REPLY: system.measure(table, EMPTY_REPLY, pace)}


def judge(costs: Costs, peers: list[servers.Peer]) -> Targets:
    targets = Targets()
    for workload, title in OPERATIONS.items():
        ours = costs[CLEAVE][workload]
        for product, target in CPU_RATIO_TARGETS.items():
            theirs = [costs[peer.name][workload] for peer in peers if peer.product == product]
            if theirs:
                ratio = min(cost.server_cpu_us for cost in theirs) / ours.server_cpu_us
                targets.at_least(f"{title}: {product}'s least CPU over Cleave's", ratio, target)
        if peers:
            ratio = min(costs[peer.name][workload].p99_ms for peer in peers) / ours.p99_ms
            targets.at_least(f"{title}: the peers' lowest p99 over Cleave's", ratio, 1)
    ratio = costs[CLEAVE]["get"].server_cpu_us / costs[FLOOR][EMPTY_REPLY].server_cpu_us
    targets.at_most("Get: Cleave's CPU over an empty reply's", ratio, 2)
    return targets


def describe_run(items: int, pace: Pace, peers: list[servers.Peer]) -> None:
    print(f"{items:,} items of 300 bytes, {CONNECTIONS} connections; {pace}.\n")
    print(f"- {CLEAVE}, four shards: syncs each write before it answers")
    for peer in peers:
        print(f"- {peer.name}: {peer.durability}")


def benchmark(options: argparse.Namespace) -> None:
    table = Table("items", 5_000 if options.quick else 200_000, partition_items=100)
    pace = Pace.chosen(options)
    peers = servers.installed_peers(options)
    describe_run(table.items, pace, peers)

    floor = measure_floor(options, table, pace)
    with harness.scratch_directory(options) as home, servers.embedded_router(options, home) as ours:
        costs = {CLEAVE: measure(options, CLEAVE, ours, table, pace), FLOOR: floor}
    for peer in peers:
        with servers.peer_server(options, peer) as theirs:
            costs[peer.name] = measure(options, peer.name, theirs, table, pace)
    print_costs(costs, {EMPTY_REPLY: "Empty reply"} | OPERATIONS)
    judge(costs, peers).print()


if __name__ == "__main__":
    harness.main(benchmark, harness.new_parser(__doc__).parse_args())
