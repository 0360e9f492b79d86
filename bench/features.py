"""Transactions, indexes and PartiQL on four embedded shards, beside the peers that have them."""

import argparse
from collections.abc import Callable

from bench import dynamodb_servers as servers
from bench import harness
from bench.embedded import CLEAVE, describe_run
from bench.load import Cost, Pace, System, Table
from bench.report import Targets, print_costs

PLAIN = {"select": "PartiQL select", "transaction": "Two-item transaction"}
INDEXED = {"index-query": "Index query, 100 rows", "put": "Put with two indexes"}


def measure(
    options: argparse.Namespace,
    name: str,
    endpoint: servers.Endpoint,
    items: int,
    lacks: Callable[[str], bool],
) -> dict[str, Cost]:
    system = System(name, [endpoint.server], servers.client(options, endpoint))
    costs = {}
    for table, workloads in (
        (Table("plain", items, 100), PLAIN),
        (Table("indexed", items, 100, indexes=True), INDEXED),
    ):
        possible = [workload for workload in workloads if not lacks(workload)]
        if possible:
            system.load(table)
        for workload in possible:
            costs[workload] = system.measure(table, workload, Pace.chosen(options))
    return costs


def benchmark(options: argparse.Namespace) -> None:
    items = 10_000 if options.quick else 200_000
    peers = servers.installed_peers(options)
    describe_run(items, Pace.chosen(options), peers)
    with harness.scratch_directory(options) as home, servers.embedded_router(options, home) as ours:
        costs = {CLEAVE: measure(options, CLEAVE, ours, items, lambda _: False)}
    for peer in peers:
        with servers.peer_server(options, peer) as theirs:
            costs[peer.name] = measure(options, peer.name, theirs, items, peer.lacks)
    print_costs(costs, PLAIN | INDEXED)

    targets = Targets()
    for workload, title in (PLAIN | INDEXED).items():
        others = [costs[peer.name][workload] for peer in peers if not peer.lacks(workload)]
        if others:
            least = min(cost.server_cpu_us for cost in others)
            ratio = least / costs[CLEAVE][workload].server_cpu_us
            targets.at_least(f"{title}: the peers' least CPU over Cleave's", ratio, 3)
    targets.print()


if __name__ == "__main__":
    harness.main(benchmark, harness.new_parser(__doc__).parse_args())
