"""Hot spots: how soon they are spread, what one item can take, and what finding them costs.

Also what the size of ranges does to balance and fan-out. The share of CPU needs perf (Debian's
linux-perf).
"""

import argparse
import json
import re
import shutil
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from statistics import mean
from typing import Any

from bench import dynamodb_servers, harness
from bench.cleave_cluster import CleaveCluster
from bench.dynamodb_servers import Endpoint
from bench.harness import Argument, Failure, progress, run, scratch_directory, words
from bench.load import CONNECTIONS, Pace, System, Table, Tally
from bench.report import Cell, Targets, print_table

SHARDS = 8
PROMISED_SECONDS = 10
UNEVEN = 1.25
ZIPF_EXPONENT = 0.99
RANGES = "cleave:partitioning=range"

# With these, each insert appends to one partition key.
ONE_KEY: list[Argument] = ["--no-setup", "--items", 10**9, "--partition-items", 10**9]

_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def counts(url: str, metric: str) -> list[float]:
    with _opener.open(f"{url}/metrics") as response:
        text = response.read().decode()
    return [float(n) for n in re.findall(rf"^cleave_{metric}\{{.*\}} (\S+)$", text, re.M)]


@dataclass(frozen=True)
class Store:
    options: argparse.Namespace
    endpoint: Endpoint

    def client(self, *arguments: Argument) -> list[Argument]:
        return [*dynamodb_servers.client(self.options, self.endpoint), *arguments]

    def ask(self, *command: Argument) -> Any:
        return json.loads(
            run([self.options.cleave, *command, "--json", "--endpoint", self.endpoint.url])
        )

    def call(self, operation: str, **request: Any) -> tuple[Any, int]:
        """Gives the reply, and how many shards were asked."""
        headers = {
            "Content-Type": "application/x-amz-json-1.0",
            "X-Amz-Target": f"DynamoDB_20120810.{operation}",
        }
        body = json.dumps({"TableName": "cleave-bench", **request}).encode()
        with _opener.open(urllib.request.Request(self.endpoint.url, body, headers)) as response:
            return json.load(response), int(response.headers.get("x-cleave-shards", 0))

    def shards_asked(self, operation: str, **request: Any) -> int:
        reply, shards = self.call(operation, **request)
        if not reply.get("Item") and not reply.get("Count"):
            raise Failure(f"{operation} found nothing")
        return shards

    def range_fanout(self, first: int, length: int) -> int:
        return self.shards_asked(
            "Query",
            KeyConditionExpression="pk BETWEEN :low AND :high",
            ExpressionAttributeValues={":low": user(first), ":high": user(first + length - 1)},
            Select="COUNT",
        )


@contextmanager
def embedded(options: argparse.Namespace) -> Iterator[Store]:
    with (
        scratch_directory(options) as home,
        dynamodb_servers.embedded_router(options, home, "--shards", SHARDS) as endpoint,
    ):
        yield Store(options, endpoint)


@contextmanager
def running(command: Sequence[Argument]) -> Iterator[Tally]:
    """Waits, as the block ends, for `cleave bench` to finish, and then fills in its tally."""
    tally: Tally = {}
    with subprocess.Popen(words(command), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield tally
            output, _ = process.communicate()
        finally:
            process.kill()
    if process.returncode != 0:
        raise Failure("the load failed")
    tally.update(json.loads(output)["workloads"][0])


def skew_by_second(store: Store, seconds: int) -> list[float]:
    """The rows written to the busiest shard, over the mean."""
    start, before, skews = (
        time.monotonic(),
        counts(store.endpoint.url, "shard_rows_written_total"),
        [],
    )
    for second in range(1, seconds + 1):
        time.sleep(max(start + second - time.monotonic(), 0))
        after = counts(store.endpoint.url, "shard_rows_written_total")
        written = [new - old for new, old in zip(after, before, strict=True)]
        skews.append(max(written) * SHARDS / max(sum(written), 1))
        before = after
    return skews


def user(number: int) -> dict[str, str]:
    return {"S": f"user{number:010}"}


def gathered_fanout(store: Store, item: int) -> int:
    """How many shards a narrow range asks, once no salt is left."""
    deadline = time.monotonic() + 600
    while store.ask("hot")["salts"] or store.ask("move", "list")["moves"]:
        if time.monotonic() > deadline:
            raise Failure("the tail was not gathered")
        time.sleep(0.5)
    return store.range_fanout(item, 2)


def measure_appends(store: Store, tail: bool, rate: int, targets: Targets) -> list[Cell]:
    what = "Timestamp keys on a range table" if tail else "Appends to one partition key"
    pace = f"{rate:,} a second" if rate else "flat out"
    progress(f"{what}, {pace}")
    items = 1000
    shape: list[Argument] = ["--items", items, "--partition-items", 1]
    shape += ["--tags", RANGES] if tail else []
    run(store.client(*shape, "load"))
    pacing: list[Argument] = ["--rate", rate] if rate else []
    load = [*(shape if tail else ONE_KEY), *pacing]
    with running(store.client(*load, "--duration", PROMISED_SECONDS + 3, "insert")) as tally:
        skews = skew_by_second(store, PROMISED_SECONDS + 2)
    even_from = 1 + max((i for i, skew in enumerate(skews) if skew > UNEVEN), default=-1)
    skew = max(skews[PROMISED_SECONDS:])
    targets.at_most(f"{what}, {pace}: busiest shard over the mean", skew, UNEVEN)

    late = tally["operations"] * 9 // 10
    key = {"pk": user(items + late if tail else 1), "sk": {"N": str(0 if tail else late)}}
    asked = store.shards_asked("GetItem", Key=key)
    targets.at_most(f"{what}, {pace}: shards that a get asks", asked, 1)
    if tail:
        asked = gathered_fanout(store, items + late)
        targets.at_most(f"{what}, {pace}: shards that a cooled range asks", asked, 1)
    return [what, tally["operations_per_second"], skews[1], float(even_from), skew]


def appends(options: argparse.Namespace, targets: Targets) -> None:
    rows = []
    for tail in (False, True):
        for rate in (2000,) if options.quick else (2000, 0):
            with embedded(options) as store:
                rows.append(measure_appends(store, tail, rate, targets))
    print(f"\nThe busiest of {SHARDS} shards' writes, over the mean.")
    heading = ["Load", "Rows per second", "At first", "Even after, s", f"At {PROMISED_SECONDS} s"]
    print_table(heading, rows)


def compare_increments(name: str, system: System, pace: Pace, targets: Targets) -> list[list[Cell]]:
    """`cleave bench increment` fails unless the total is exact."""
    table = Table("counters", 100_000, 1)
    system.load(table)
    costs = {kind: system.measure(table, kind, pace) for kind in ("put", "update", "increment")}
    spread = max(costs["put"].per_second, costs["update"].per_second)
    ratio = costs["increment"].per_second / spread
    targets.at_least(f"{name}: increments of one item over spread writes", ratio, 1)
    return [
        [name, kind, cost.per_second, cost.server_cpu_us, cost.p99_ms]
        for kind, cost in costs.items()
    ]


def measure_fairness(cluster: CleaveCluster, seconds: int, targets: Targets) -> None:
    progress("increments through each router")
    urls = [router.url for router in cluster.routers]
    before = [sum(counts(url, "requests_total")) for url in urls]
    tally = cluster.system.drive(Table("counters", 100_000, 1), "increment", "--duration", seconds)
    served = [
        sum(counts(url, "requests_total")) - earlier
        for url, earlier in zip(urls, before, strict=True)
    ]
    print(f"\nIncrements through each router: {', '.join(f'{count:,.0f}' for count in served)}.")
    print(f"The longest took {tally['latency_ms']['max']:.0f} ms.")
    least = min(served) * len(served) / sum(served)
    targets.at_least("The least served router's increments over the mean", least, 0.5)


def increments(options: argparse.Namespace, targets: Targets) -> None:
    pace = Pace.chosen(options)
    with embedded(options) as store:
        system = System("Cleave", [store.endpoint.server], store.client())
        rows = compare_increments("Embedded", system, pace, targets)
    with ExitStack() as stack:
        cluster = CleaveCluster(options, stack, routers=4)
        rows += compare_increments("4 routers on PostgreSQL", cluster.system, pace, targets)
        measure_fairness(cluster, pace.seconds, targets)
    print(f"\n{CONNECTIONS} connections; {pace}.")
    print_table(["Shards", "Workload", "Per second", "Server CPU µs", "p99 ms"], rows)


def heat_cpu_percent(store: Store, load: Sequence[Argument], seconds: int) -> float:
    """Of the server's samples, those with the sampler or the cooler anywhere on the stack."""
    with scratch_directory(store.options) as home, running(store.client(*load)):
        time.sleep(1)
        pid, data = store.endpoint.server.process.pid, home / "perf.data"
        record = ["record", "-e", "cpu-clock", "-F", "997", "--call-graph", "dwarf,8192"]
        run(["perf", *record, "-p", pid, "-o", data, "--", "sleep", seconds])
        stacks = run(["perf", "script", "-i", data, "-F", "ip,sym"]).strip().split("\n\n")
    heat = re.compile(r" (heat_note\w*|heat_take|take_sample|cooler_step)\b")
    return 100 * sum(bool(heat.search(stack)) for stack in stacks) / len(stacks)


def detection(options: argparse.Namespace, targets: Targets) -> None:
    items, seconds = 100_000, 4 if options.quick else 10
    shape: list[Argument] = ["--items", items, "--partition-items", 1]
    zipf: list[Argument] = [*shape, "--keys", "zipf", "--duration", seconds + 2, "get"]
    weights = [rank**-ZIPF_EXPONENT for rank in range(1, items + 1)]
    total = sum(weights)
    shares = [weight / total for weight in weights if weight > total / 100]
    with embedded(options) as store:
        run(store.client(*shape, "load"))
        run(store.client(*shape, "--duration", seconds, "get"))
        found = store.ask("hot")
        listed = len(found["keys"] + found["salts"] + found["splits"])
        targets.at_most("Uniform load: keys listed, salts and splits", listed, 0)

        run(store.client(*zipf))
        keys = [key for key in store.ask("hot")["keys"] if key["kind"] == "item"]
        pairs = zip(keys, shares, strict=False)
        near = [abs(key["share"] / share - 1) < 0.25 for key, share in pairs]
        targets.at_least("Zipf load: keys with over 1% found, by share", sum(near), len(shares))
        if not shutil.which("perf"):
            print("Left out: perf is not installed. To get it: sudo apt-get install linux-perf")
            return
        percent = heat_cpu_percent(store, zipf, seconds)
        targets.at_most("Zipf load: % of the server's CPU that finds hot keys", percent, 2)


def measure_split_size(store: Store, size: str | None, items: int) -> list[Cell]:
    """The table is loaded hashed, so that every size is planned once, from the same rows."""
    progress(f"ranges of {size or 'the default size'}")
    shape: list[Argument] = ["--items", items, "--partition-items", 1]
    store.ask("hot", "--off")
    run(store.client(*shape, "load"))
    tags = [{"Key": "cleave:split-bytes", "Value": size}] if size else []
    table = store.call("DescribeTable")[0]["Table"]
    tags.append({"Key": "cleave:partitioning", "Value": "range"})
    store.call("TagResource", ResourceArn=table["TableArn"], Tags=tags)
    while store.ask("move", "list")["moves"]:
        time.sleep(0.5)
    rows = store.ask("check")["tables"]["cleave-bench"]["rows_by_shard"].values()
    ranges = store.ask("status")["tables"]["cleave-bench"]["spans"]
    row: list[Cell] = [size or "default", str(ranges), max(rows) * SHARDS / sum(rows)]
    for length in (100, 2000):
        starts = range(0, items - length, items // 100 + 1)
        row.append(mean(store.range_fanout(start, length) for start in starts))
    return row


def sizes(options: argparse.Namespace, _: Targets) -> None:
    items, rows = 30_000 if options.quick else 200_000, []
    for size in ("128K", "512K", None, "3M", "12M"):
        with embedded(options) as store:
            rows.append(measure_split_size(store, size, items))
    print(f"\n{items:,} items of 300 bytes on {SHARDS} shards, and the mean shards a query asks.")
    print_table(
        ["cleave:split-bytes", "Ranges", "Fullest over mean", "100 rows", "2,000 rows"], rows
    )


PARTS = {"appends": appends, "increments": increments, "detection": detection, "sizes": sizes}


def benchmark(options: argparse.Namespace) -> None:
    targets = Targets()
    for name, part in PARTS.items():
        if options.only in (None, name):
            part(options, targets)
    targets.print()


if __name__ == "__main__":
    parser = harness.new_parser(__doc__)
    parser.add_argument("--only", choices=list(PARTS), help="run one part")
    harness.main(benchmark, parser.parse_args())
