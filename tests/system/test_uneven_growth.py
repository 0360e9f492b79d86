"""A skewed sample fills the shards as `cleave plan` said it would, and ranges even it out."""

import json
import random

from harness import cleave

SHARDS = 4


def fullest_over_mean(server):
    rows = server.cli_json("check")["tables"]["orders"]["rows_by_shard"].values()
    return max(rows) * SHARDS / sum(rows)


def test_plan_predicts_the_fullest_shard(start_server, tmp_path):
    chance = random.Random(15)
    customers = [min(int(chance.paretovariate(0.7)), 500) for _ in range(3000)]
    sample = tmp_path / "orders.csv"
    lines = [f"customer-{customer},{order},{'x' * 100}" for order, customer in enumerate(customers)]
    sample.write_text("\n".join(["customer,number,note", *lines]))
    key = ("--key", "customer", "--sort", "number")
    plan = json.loads(cleave("plan", sample, *key, "--shards", SHARDS, "--json").stdout)
    (predicted,) = [s["max_over_mean"] for s in plan["schemes"] if s["name"] == "fixed"]

    server = start_server("--memory", "--shards", SHARDS)
    server.cli("hot", "--off")
    server.cli("import", "orders", sample, *key)
    assert predicted > 1.5 and abs(fullest_over_mean(server) - predicted) < 0.01

    arn = server.call("DescribeTable", TableName="orders")["Table"]["TableArn"]
    server.call("TagResource", ResourceArn=arn, Tags=[{"Key": "cleave:split-bytes", "Value": "8K"}])
    server.cli("repartition", "orders", "--by", "range")
    assert fullest_over_mean(server) < 1.1
