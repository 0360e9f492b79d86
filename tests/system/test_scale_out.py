"""Adding, draining and repartitioning while clients read, write and scan."""

import base64
import random
import subprocess
import time

from clusters import (
    assert_spread,
    new_shard,
    rows_by_shard,
    rows_moved,
    start_cluster,
    wait_for_more_rows_moved,
    wait_for_moves,
)
from harness import BINARY, N, cleave, index_request
from postgres import Postgres, paused
from test_streams import Reader, streamed
from traffic import Traffic


def test_from_embedded_shards_to_postgresql_and_several_routers(start_server, tmp_path):
    first = start_server("--data", tmp_path / "data", "--shards", 2)
    routers, urls = [first], [new_shard() for _ in range(3)]
    hashed = Traffic(routers, "hashed")
    ranges = {"cleave:partitioning": "range", "cleave:split-at": "key-000050 key-000100"}
    ranged = Traffic(routers, "ranged", count=600, tags=ranges)
    with hashed, ranged:
        assert first.cli_json("shard", "add", "pg1", urls[0])["rows_moved"] > 0
        first.cli("shard", "add", "pg2", urls[1])
        refused = cleave("serve", "--join", urls[0], "--listen", "127.0.0.1:0", check=False)
        assert refused.returncode == 1 and "embedded" in refused.stderr
        first.cli("shard", "drain", "s1")
        first.cli("shard", "drain", "s2")
        routers += [start_server("--join", url) for url in urls[:2]]
        hashed.wait_for_progress()
        routers[2].cli("shard", "add", "pg3", urls[2])
    first.stop()
    assert_spread(routers[1], hashed, ["pg1", "pg2", "pg3"])
    assert sum(rows_by_shard(routers[2], "ranged").values()) == ranged.item_count


def test_schemes_change_and_rows_come_back_to_a_shard_that_had_them(start_server):
    urls = [new_shard() for _ in range(3)]
    routers = start_cluster(start_server, urls, router_count=2)
    with Traffic(routers, "items") as traffic:
        for router, options in [
            (routers[0], ["--placement", "random-ring:8"]),
            (routers[1], ["--by", "range"]),
            (routers[0], ["--hash", "cassandra-murmur3", "--placement", "ring:16"]),
            (routers[1], ["--hash", "xxh3", "--placement", "fixed:64"]),
        ]:
            assert router.cli_json("repartition", "items", *options)["rows_moved"] > 0
        routers[0].cli("shard", "drain", "s2")
        traffic.wait_for_progress()
        routers[1].cli("shard", "add", "s2", urls[1])
    assert_spread(routers[0], traffic, ["s1", "s2", "s3"])


def test_a_move_outlives_the_routers_that_run_it(start_server):
    urls = [new_shard() for _ in range(3)]
    routers = start_cluster(start_server, urls[:2], router_count=2)
    with Traffic(routers, "items", faults=True) as traffic:
        routers[0].cli("move", "throttle", 20)
        routers[0].cli("shard", "add", "s3", urls[2], "--detach")
        # Whichever of them holds the lease dies with a move half done.
        for router in routers:
            wait_for_more_rows_moved(router, "items")
            router.kill()
            router.start()
        assert routers[0].cli_json("move", "list")["moves"]
        routers[0].cli("move", "throttle", "off")
        wait_for_moves(routers[1])
    assert_spread(routers[0], traffic, ["s1", "s2", "s3"])


def test_the_catalog_leaves_a_drained_shard_and_a_sleeping_router_finds_it(start_server):
    with Postgres() as doomed:
        urls = [new_shard(doomed), new_shard(), new_shard()]
        awake, asleep = start_cluster(start_server, urls, router_count=2)
        traffic = Traffic([asleep], "items")
        traffic.routers = [awake]
        with traffic, paused(asleep.process.pid):
            awake.cli("shard", "drain", "s1")
            doomed.kill()
            awake.create_table("later", "pk:S")
        traffic.check_scan(asleep.call)
    assert asleep.call("ListTables")["TableNames"] == ["items", "later"]
    shards = start_server("--join", urls[2]).cli_json("status")["shards"]
    assert [(shard["name"], shard["catalog"]) for shard in shards] == [("s2", True), ("s3", False)]


def test_dry_run_pause_throttle_resume_and_cancel(start_server):
    urls = [new_shard() for _ in range(3)]
    (router,) = start_cluster(start_server, urls[:2])
    traffic = Traffic([router], "items")
    before = rows_by_shard(router, "items")
    predicted = router.cli_json("shard", "add", "s3", urls[2], "--dry-run")["rows_moved"]
    assert rows_by_shard(router, "items") == before
    assert router.cli_json("shard", "add", "s3", urls[2])["rows_moved"] == predicted > 0
    assert rows_by_shard(router, "items")["s3"] == predicted

    router.cli("move", "throttle", 20)
    start, started_at = rows_moved(router, "items"), time.monotonic()
    drain = [BINARY, "shard", "drain", "s3", "--endpoint", router.endpoint]
    with traffic, subprocess.Popen(drain, stderr=subprocess.PIPE, text=True) as waiting:
        wait_for_more_rows_moved(router, "items")
        router.cli("move", "pause")
        # The chunk that was under way may still end.
        paused_at = rows_moved(router, "items") + 10
        traffic.wait_for_progress()
        time.sleep(0.5)
        assert rows_moved(router, "items") <= paused_at
        router.cli("move", "resume")
        wait_for_more_rows_moved(router, "items")
        assert rows_moved(router, "items") - start <= 20 * (time.monotonic() - started_at) + 10
        router.cli("move", "cancel", "--detach")
        router.cli("move", "throttle", "off")
        assert "undid" in waiting.stderr.read() and waiting.wait() == 1
    assert_spread(router, traffic, ["s1", "s2", "s3"])


def test_tables_made_and_deleted_during_a_drain_leave_nothing_on_the_shard(start_server):
    urls = [new_shard() for _ in range(3)]
    router, other = start_cluster(start_server, urls, router_count=2)
    doomed = Traffic([router], "doomed")
    router.cli("move", "throttle", 20)
    router.cli("shard", "drain", "s3", "--detach")
    wait_for_more_rows_moved(router, doomed.table)
    with Traffic([other, router], "newcomer", count=400) as traffic:
        other.call("DeleteTable", TableName=doomed.table)
        router.cli("move", "throttle", "off")
        wait_for_moves(router)
    assert_spread(router, traffic, ["s1", "s2"])
    # Only an empty database is taken back.
    router.cli("shard", "add", "again", urls[2])


def test_tokens_indexes_streams_and_long_keys_survive_leaving_the_embedded_shards(
    start_server, tmp_path
):
    first = start_server("--data", tmp_path / "data", "--shards", 2)
    index = {"indexed": ["blob:B"], "GlobalSecondaryIndexes": [index_request("by-blob", "blob")]}
    first.create_table("items", "pk:B", "sk:B", **index, **streamed())
    chance = random.Random(1)

    def noise(size):
        return {"B": base64.b64encode(chance.randbytes(size)).decode()}

    items = [{"pk": noise(2048), "sk": noise(1024), "blob": noise(2048)} for _ in range(30)]
    first.put_items("items", items)
    key = {name: items[0][name] for name in ("pk", "sk")}
    update = {"TableName": "items", "Key": key, "UpdateExpression": "ADD n :one"}
    update["ExpressionAttributeValues"] = {":one": N(1)}
    increment = {"ClientRequestToken": "once", "TransactItems": [{"Update": update}]}
    first.call("TransactWriteItems", **increment)
    reader = Reader(first, "items")

    urls = [new_shard(), new_shard()]
    first.cli("move", "pause")
    for change in (["add", "a", urls[0]], ["add", "b", urls[1]], ["drain", "s1"], ["drain", "s2"]):
        first.cli("shard", *change, "--detach")
    first.cli("move", "resume")
    wait_for_moves(first)
    assert rows_moved(first, "items") == len(items)
    first.stop()

    router = reader.server = start_server("--join", urls[1])
    router.call("TransactWriteItems", **increment)
    assert router.get("items", key)["n"] == N(1)
    assert sum(rows_by_shard(router, "items").values()) == len(items)
    assert len(router.items("Scan", TableName="items", IndexName="by-blob", Limit=7)) == len(items)
    disabled = {"StreamEnabled": False}
    router.call("UpdateTable", TableName="items", StreamSpecification=disabled)
    assert len(reader.drain()) == len(items) + 1
