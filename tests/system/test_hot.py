"""Hot spots, through the real server. tests/sim/cooling has the cases that need a clock."""

import subprocess
import time
from contextlib import contextmanager

import pytest
from harness import BINARY, PATIENCE_S, N, S, refusal

RANGES = {"cleave:partitioning": "range"}


def eventually(look):
    deadline = time.monotonic() + PATIENCE_S
    while not (seen := look()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return seen


def posts(user, count):
    return [{"pk": S(user), "sk": N(number)} for number in range(count)]


def shards_asked(server, operation, **parameters):
    response = server.request(operation, **parameters)
    assert response.status == 200, response.body
    return int(response.headers["x-cleave-shards"])


def query_of(table, user, **more):
    return {
        "TableName": table,
        "KeyConditionExpression": "pk = :pk",
        "ExpressionAttributeValues": {":pk": S(user)},
        **more,
    }


def salts_of(server, table):
    return [salt for salt in server.cli_json("hot")["salts"] if salt["table"] == table]


def test_a_salted_key_reads_the_same_and_is_gathered_again(server, make_table):
    table = make_table("pk:S", "sk:N")
    server.put_items(table, posts("star", 200) + posts("starlet", 20))
    planned = server.cli_json("salt", table, "star", "--dry-run")["rows_moved"]
    assert salts_of(server, table) == []
    assert 120 < planned == server.cli_json("salt", table, "star")["rows_moved"] < 180
    assert salts_of(server, table) == [{"table": table, "key": "star", "manual": True}]
    assert f"Salted by hand in {table}: star" in server.cli("hot").stdout

    assert server.items("Query", **query_of(table, "star", Limit=7)) == posts("star", 200)
    assert shards_asked(server, "Query", **query_of(table, "star")) == 4
    assert shards_asked(server, "Query", **query_of(table, "starlet")) == 1
    assert shards_asked(server, "GetItem", TableName=table, Key=posts("star", 9)[-1]) == 1

    assert server.cli_json("unsalt", table, "star")["rows_moved"] == planned
    assert server.cli_json("unsalt", table, "star")["rows_moved"] == 0
    assert shards_asked(server, "Query", **query_of(table, "star")) == 1
    assert server.items("Query", **query_of(table, "star")) == posts("star", 200)


def test_salting_only_new_rows_leaves_the_old_in_place(server, make_table):
    table = make_table("pk:S", "sk:N")
    server.put_items(table, posts("star", 100))
    assert server.cli_json("salt", table, "star", "--new-rows")["rows_moved"] <= 1
    server.put_items(table, posts("star", 200)[100:])
    assert 50 < server.cli_json("unsalt", table, "--all")["rows_moved"] < 95


def test_a_tail_is_salted_from_its_greatest_key_or_a_given_one(server, make_table):
    table = make_table("pk:N", tags=RANGES)
    server.put_items(table, [{"pk": N(number)} for number in range(200)])
    assert server.cli_json("salt", table, "--tail")["rows_moved"] <= 1
    assert [salt["key"] for salt in salts_of(server, table)] == ["from 199"]
    assert server.cli_json("salt", table, "100", "--tail")["rows_moved"] > 50
    assert [salt["key"] for salt in salts_of(server, table)] == ["from 100"]
    server.cli("unsalt", table, "--tail")
    assert shards_asked(server, "Scan", TableName=table) == 1


def test_an_index_key_can_be_salted(server, table_name):
    index = {
        "IndexName": "by-state",
        "KeySchema": [{"AttributeName": "st", "KeyType": "HASH"}],
        "Projection": {"ProjectionType": "ALL"},
    }
    attributes = [{"AttributeName": name, "AttributeType": "S"} for name in ("pk", "st")]
    server.create_table(
        table_name, "pk:S", AttributeDefinitions=attributes, GlobalSecondaryIndexes=[index]
    )
    server.put_items(table_name, [{"pk": S(f"order-{n}"), "st": S("open")} for n in range(100)])
    query = query_of(table_name, "open", IndexName="by-state", KeyConditionExpression="st = :pk")
    before = server.items("Query", **query)
    assert server.cli_json("salt", table_name, "open", "--index", "by-state")["rows_moved"] > 50
    assert [salt["index"] for salt in salts_of(server, table_name)] == ["by-state"]
    assert shards_asked(server, "Query", **query) == 4
    assert server.items("Query", **query) == before


@pytest.mark.parametrize(
    ("key", "arguments", "status", "words"),
    [
        (["pk:S"], ["salt", "star"], 1, "no sort key"),
        (["pk:S", "sk:N"], ["salt", "star", "1"], 1, "only the partition key"),
        (["pk:N", "sk:N"], ["salt", "star"], 1, "star"),
        (["pk:S", "sk:N"], ["salt", "--tail"], 1, "Only a range table"),
        (["pk:S", "sk:N"], ["salt", "star", "--index", "none"], 1, "no index named none"),
        (["pk:S", "sk:N"], ["salt"], 2, "partition key"),
        (["pk:S", "sk:N"], ["unsalt", "star", "--all"], 2, "nothing else"),
    ],
)
def test_a_salt_that_cannot_be_is_refused(server, make_table, key, arguments, status, words):
    table = make_table(*key)
    result = server.cli(arguments[0], table, *arguments[1:], check=False)
    assert result.returncode == status and words in result.stderr
    assert salts_of(server, table) == []


def test_a_table_has_only_so_many_salts(server, make_table):
    table = make_table("pk:N", "sk:N")
    server.cli("move", "pause")
    try:
        for number in range(256):
            server.call("Cleave_1.Salt", table=table, key=[str(number)])
        with refusal("ValidationException", "at most 256"):
            server.call("Cleave_1.Salt", table=table, key=["256"])
        server.call("DeleteTable", TableName=table)
    finally:
        server.cli("move", "resume")


def test_salts_and_the_switch_survive_a_restart(start_server, tmp_path):
    server = start_server("--data", tmp_path / "data", "--shards", 2)
    server.create_table("feed", "pk:S", "sk:N")
    server.cli("salt", "feed", "star")
    assert server.cli_json("hot")["cooling"] is True
    assert "are off" in server.cli("hot", "--off").stdout
    server.restart()
    assert server.cli_json("hot")["cooling"] is False and len(salts_of(server, "feed")) == 1
    assert server.cli_json("hot", "--on")["cooling"] is True


def test_a_hot_item_is_named_and_its_key_stays_text(server, make_table):
    table, user = make_table("pk:S", "sk:N"), "star\x1b[2J\n\x9b"

    def look():
        for _ in range(100):
            server.call("GetItem", TableName=table, Key={"pk": S(user), "sk": N(7)})
        return [key for key in server.cli_json("hot")["keys"] if key["table"] == table]

    (found,) = eventually(look)
    assert (found["key"], found["sort_key"], found["remedy"]) == (user, "7", "shared reads")
    assert found["share"] > 0.8
    assert r"star\u001b[2J\n\u009b / 7" in server.cli("hot").stdout


def test_the_hot_cache_answers_only_eventually_consistent_reads(server, make_table):
    table = make_table("pk:S", tags={"cleave:hot-cache-ms": "60000"})
    get = {"TableName": table, "Key": {"pk": S("star")}}
    server.call("PutItem", TableName=table, Item={"pk": S("star"), "v": N(1)})
    assert shards_asked(server, "GetItem", **get) == 1
    eventually(lambda: shards_asked(server, "GetItem", **get) == 0)
    server.call("DeleteItem", **get)
    assert server.call("GetItem", **get, ConsistentRead=True) == {}
    assert server.call("GetItem", **get) == {}


@contextmanager
def batches_of_writes(server, *options):
    command = [BINARY, "bench", "--endpoint", server.endpoint, "--connections", "4", *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as load:
        try:
            yield load
        finally:
            load.kill()


def test_a_hot_partition_key_is_salted_unasked(start_server):
    server = start_server("--memory", "--shards", 4, "--threads", 2)
    options = ["--items", "500", "--partition-items", "500", "--rate", "100", "--duration", "60"]
    with batches_of_writes(server, *options, "batch-write") as load:
        found = eventually(
            lambda: [key for key in server.cli_json("hot")["keys"] if key["remedy"] == "salted"]
        )
        assert load.poll() is None
    assert [(key["kind"], key["key"]) for key in found] == [("partition key", "user0000000000")]
    eventually(lambda: not server.cli_json("move", "list")["moves"])
    report = server.cli_json("check")
    assert report["ok"] and max(report["tables"]["cleave-bench"]["rows_by_shard"].values()) < 160
    assert "table cleave-bench: salting a hot partition key" in server.log()
