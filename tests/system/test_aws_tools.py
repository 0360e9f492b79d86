"""The AWS CLI and boto3, unmodified, keep a feed under a compound key on four shards."""

import json
import subprocess

from boto3.dynamodb.conditions import Key
from harness import PATIENCE_S, N, S

USERS = 100_000
AWS_CLI = "/usr/bin/aws"  # Debian's


def aws(server, *arguments):
    command = [
        AWS_CLI,
        "dynamodb",
        *arguments,
        "--endpoint-url",
        server.endpoint,
        "--output",
        "json",
    ]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_one_users_month_comes_from_one_of_four_even_shards(start_server, tmp_path):
    server = start_server("--data", tmp_path / "data", "--shards", 4)
    aws(
        server,
        *("create-table", "--table-name", "feed", "--billing-mode", "PAY_PER_REQUEST"),
        "--attribute-definitions",
        *("AttributeName=user_id,AttributeType=N", "AttributeName=posted,AttributeType=S"),
        "--key-schema",
        *("AttributeName=user_id,KeyType=HASH", "AttributeName=posted,KeyType=RANGE"),
    )
    server.put_items("feed", [{"user_id": N(i), "posted": S("2026-01-01")} for i in range(USERS)])
    rows = server.cli_json("check")["tables"]["feed"]["rows_by_shard"]
    assert len(rows) == 4 and sum(rows.values()) == USERS
    assert max(rows.values()) <= 1.03 * USERS / 4

    table = server.resource().Table("feed")
    with table.batch_writer() as batch:
        for day in ("02-28", "03-01", "03-15", "04-01"):
            batch.put_item(Item={"user_id": 42, "posted": f"2026-{day}"})
    puts = [{"PutRequest": {"Item": {"user_id": N(42), "posted": S("2026-03-31")}}}]
    aws(server, "batch-write-item", "--request-items", json.dumps({"feed": puts}))

    march = ["2026-03-01", "2026-03-15", "2026-03-31"]
    page = table.query(
        KeyConditionExpression=Key("user_id").eq(42) & Key("posted").begins_with("2026-03")
    )
    assert [item["posted"] for item in page["Items"]] == march
    assert page["ResponseMetadata"]["HTTPHeaders"]["x-cleave-shards"] == "1"
    page = aws(
        server,
        *("query", "--table-name", "feed"),
        *("--key-condition-expression", "user_id = :u AND begins_with(posted, :m)"),
        *("--expression-attribute-values", json.dumps({":u": N(42), ":m": S("2026-03")})),
    )
    assert [item["posted"]["S"] for item in page["Items"]] == march
