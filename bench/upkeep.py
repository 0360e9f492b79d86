"""How fast a new index is filled and expired items are deleted, and in how much memory."""

import argparse
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from bench import dynamodb_servers as servers
from bench import harness
from bench.dynamodb_client import Client, defined
from bench.processes import cpu_seconds
from bench.report import Cell, Targets, print_table

TABLE = "upkeep"
BATCH = 25
POLL_SECONDS = 0.05


def key(number: int) -> dict[str, Any]:
    return {"id": {"N": str(number)}}


def load(client: Client, count: int) -> None:
    harness.progress(f"loading {count:,} items")
    client.call("CreateTable", TableName=TABLE, BillingMode="PAY_PER_REQUEST", **defined("id"))
    common = {"ends": {"N": str(int(time.time()) - 60)}, "fill": {"S": "x" * 270}}
    for start in range(0, count, BATCH):
        numbers = range(start, min(start + BATCH, count))
        items = [key(n) | {"group": {"N": str(n * 7919 % 100_003)}} | common for n in numbers]
        requests = [{"PutRequest": {"Item": item}} for item in items]
        client.call("BatchWriteItem", RequestItems={TABLE: requests})


def backfill(client: Client, count: int) -> None:
    group = defined("group")
    index = {"IndexName": "groups", "Projection": {"ProjectionType": "ALL"}}
    client.call(
        "UpdateTable",
        TableName=TABLE,
        AttributeDefinitions=group["AttributeDefinitions"],
        GlobalSecondaryIndexUpdates=[{"Create": index | {"KeySchema": group["KeySchema"]}}],
    )
    # DescribeTable counts rows, which would be charged to the backfill.
    while True:
        try:
            client.call("Scan", TableName=TABLE, IndexName="groups", Limit=1)
            return
        except harness.Failure as failure:
            if "backfilling" not in str(failure):
                raise
            time.sleep(POLL_SECONDS)


def expire(client: Client, count: int) -> None:
    specification = {"Enabled": True, "AttributeName": "ends"}
    client.call("UpdateTimeToLive", TableName=TABLE, TimeToLiveSpecification=specification)
    while "Item" in client.call("GetItem", TableName=TABLE, Key=key(count - 1)):
        time.sleep(POLL_SECONDS)


def count_items(client: Client, **where: Any) -> int:
    total = 0
    while True:
        page = client.call("Scan", TableName=TABLE, Select="COUNT", **where)
        total += int(page["Count"])
        if "LastEvaluatedKey" not in page:
            return total
        where["ExclusiveStartKey"] = page["LastEvaluatedKey"]


def benchmark(options: argparse.Namespace) -> None:
    count = options.items or (100_000 if options.quick else 2_000_000)
    targets = Targets()
    rows: list[list[Cell]] = []
    with (
        harness.scratch_directory(options) as home,
        servers.embedded_router(options, home, "--max-memory", "256M") as router,
        closing(Client(router.url)) as client,
    ):

        def measure(name: str, job: Callable[[Client, int], None]) -> None:
            harness.progress(name)
            started, used = time.monotonic(), cpu_seconds([router.server])
            job(client, count)
            rate = count / (time.monotonic() - started)
            cpu_us = 1e6 * (cpu_seconds([router.server]) - used) / count
            rows.append([name, rate, cpu_us, router.server.memory_bytes("VmHWM") / 2**20])
            targets.at_least(f"{name}: items a second", rate, 50_000)

        load(client, count)
        measure("Backfill", backfill)
        if count_items(client, IndexName="groups") != count:
            raise harness.Failure("the index lacks items")
        drop = [{"Delete": {"IndexName": "groups"}}]
        client.call("UpdateTable", TableName=TABLE, GlobalSecondaryIndexUpdates=drop)
        measure("Expiry", expire)
        if count_items(client) != 0:
            raise harness.Failure("expired items are left")
    print(f"\n{count:,} items of 300 bytes on four embedded shards, under --max-memory 256M.")
    print_table(["Job", "Items per second", "CPU µs for each", "Peak MiB so far"], rows)
    targets.print()


if __name__ == "__main__":
    parser = harness.new_parser(__doc__)
    parser.add_argument("--items", type=int, help="(default two million)")
    harness.main(benchmark, parser.parse_args())
