"""`cleave backup` and `cleave restore`."""

import base64
import os
import random
import shutil
import struct
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest
from harness import ApiError, N, S, Server, cleave, eventually, index_request, refusal
from postgres import Postgres

ACCOUNTS = 60
OPENING_BALANCE = 100


def open_bank(server):
    """Accounts with an index and a stream, among enough other rows that a move takes a while."""
    index = index_request("by-balance", "balance")
    server.create_table(
        "accounts",
        "id:N",
        AttributeDefinitions=[
            {"AttributeName": n, "AttributeType": "N"} for n in ("id", "balance")
        ],
        GlobalSecondaryIndexes=[index],
        StreamSpecification={"StreamEnabled": True, "StreamViewType": "NEW_IMAGE"},
    )
    server.put_items(
        "accounts", ({"id": N(n), "balance": N(OPENING_BALANCE)} for n in range(ACCOUNTS))
    )
    server.create_table("history", "id:N", tags={"cleave:placement": "ring:16", "team": "audit"})
    server.put_items("history", ({"id": N(n)} for n in range(1500)))


@contextmanager
def transferring(server):
    def change(account, amount):
        return {
            "Update": {
                "TableName": "accounts",
                "Key": {"id": N(account)},
                "UpdateExpression": "ADD balance :amount",
                "ExpressionAttributeValues": {":amount": N(amount)},
            }
        }

    def transfer(seed):
        choice = random.Random(seed)
        while not done.is_set():
            (payer, payee), amount = choice.sample(range(ACCOUNTS), 2), choice.randint(1, 1000)
            with suppress(ApiError):
                changes = [change(payer, -amount), change(payee, amount)]
                server.call("TransactWriteItems", TransactItems=changes)
                begun.set()

    begun, done = threading.Event(), threading.Event()
    with ThreadPoolExecutor() as pool:
        workers = [pool.submit(transfer, seed) for seed in range(3)]
        try:
            assert begun.wait(60)
            yield
        finally:
            done.set()
        for worker in workers:
            worker.result()


def balances(items):
    return {item["id"]["N"]: int(item["balance"]["N"]) for item in items}


def replay_stream(server):
    def streams(operation, **parameters):
        return server.call(f"DynamoDBStreams_20120810.{operation}", **parameters)

    arn = server.call("DescribeTable", TableName="accounts")["Table"]["LatestStreamArn"]
    images = []
    for shard in streams("DescribeStream", StreamArn=arn)["StreamDescription"]["Shards"]:
        start = {"StreamArn": arn, "ShardId": shard["ShardId"], "ShardIteratorType": "TRIM_HORIZON"}
        iterator = streams("GetShardIterator", **start)["ShardIterator"]
        while (page := streams("GetRecords", ShardIterator=iterator))["Records"]:
            images += [record["dynamodb"]["NewImage"] for record in page["Records"]]
            iterator = page["NextShardIterator"]
    return balances(images)


def assert_bank_is_whole(server):
    found = balances(server.items("Scan", TableName="accounts", ConsistentRead=True))
    assert (len(found), sum(found.values())) == (ACCOUNTS, ACCOUNTS * OPENING_BALANCE)
    assert set(found.values()) != {OPENING_BALANCE}
    assert balances(server.items("Scan", TableName="accounts", IndexName="by-balance")) == found
    eventually(lambda: replay_stream(server) == found)
    history = server.items("Scan", TableName="history")
    assert sorted(int(item["id"]["N"]) for item in history) == list(range(1500))


def back_up_in_turmoil(server, location, backups):
    """While transfers cross the shards, and rows move to a new one."""
    with transferring(server):
        server.cli("move", "throttle", 20)
        server.cli("shard", "add", "new", location, "--detach")
        eventually(
            lambda: any(m.get("rows_moved") for m in server.cli_json("move", "list")["moves"])
        )
        for backup in backups:
            assert server.cli_json("backup", backup)["tables"]["history"] == 1500
            assert server.cli_json("move", "list")["moves"]


@pytest.mark.parametrize("home", ["--memory", "--data"])
def test_a_backup_is_one_moment_of_transfers_and_moves(start_server, tmp_path, home):
    source = start_server(home, *[tmp_path / "data"] * (home == "--data"), "--shards", 2)
    source.cli("shard", "add", "apart", tmp_path / "apart")
    open_bank(source)
    backups = [tmp_path / f"backup-{n}" for n in range(int(os.environ.get("BACKUPS", 2)))]
    back_up_in_turmoil(source, tmp_path / "new", backups)
    source.stop()
    for number, backup in enumerate(backups):
        with Server("--memory", "--shards", 1 + 4 * (number % 2)) as target:
            assert target.cli_json("restore", backup)["tables"]["history"] == 1500
            assert_bank_is_whole(target)


def test_from_embedded_to_postgresql_and_back(start_server, tmp_path):
    first = start_server("--memory", "--shards", 4)
    open_bank(first)
    with transferring(first):
        first.cli("backup", tmp_path / "embedded")
    with Postgres() as postgres:
        urls = [postgres.url(postgres.create_database()) for _ in range(3)]
        cleave("init", urls[0])
        with Server("--join", urls[0]) as second:
            second.cli("shard", "add", "s2", urls[1])
            second.cli("restore", tmp_path / "embedded")
            assert_bank_is_whole(second)
            back_up_in_turmoil(second, urls[2], [tmp_path / "postgresql"])
    third = start_server("--data", tmp_path / "data", "--shards", 3)
    third.cli("restore", tmp_path / "postgresql")
    assert_bank_is_whole(third)
    assert third.cli_json("check")["ok"]


def notes():
    return [{"pk": S(f"user-{n % 7}"), "sk": N(n), "text": S("x" * 40_000)} for n in range(60)]


def settings_of(server):
    table = server.call("DescribeTable", TableName="notes")["Table"]
    return (
        {
            name: table[name]
            for name in ("KeySchema", "CreationDateTime", "DeletionProtectionEnabled")
        },
        server.call("ListTagsOfResource", ResourceArn=table["TableArn"]),
        server.call("DescribeTimeToLive", TableName="notes"),
    )


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A backup of several blocks, and the settings that its table had."""
    path = tmp_path_factory.mktemp("backup") / "notes"
    with Server("--memory") as server:
        tags = {"cleave:partitioning": "range", "team": "notes"}
        server.create_table("notes", "pk:S", "sk:N", tags=tags, DeletionProtectionEnabled=True)
        expiry = {"Enabled": True, "AttributeName": "expires"}
        server.call("UpdateTimeToLive", TableName="notes", TimeToLiveSpecification=expiry)
        server.put_items("notes", notes())
        server.create_table("empty", "pk:S")
        assert server.cli("backup", path).stdout.startswith("Backed up 60 rows in 2 tables")
        return path, settings_of(server)


@pytest.fixture(scope="module")
def vacant():
    with Server("--memory") as server:
        yield server


@pytest.fixture
def backup(original, tmp_path):
    return shutil.copytree(original[0], tmp_path / "backup")


def assert_refused(result, words):
    assert (result.returncode, result.stdout) == (1, "")
    assert words in result.stderr


def test_settings_come_back_into_a_cluster_that_has_been_used(start_server, original):
    server = start_server("--memory", "--shards", 3)
    server.create_table("notes", "other:B")
    assert_refused(server.cli("restore", original[0], check=False), "this one has notes")
    server.call("DeleteTable", TableName="notes")
    server.cli("restore", original[0])
    assert server.call("ListTables")["TableNames"] == ["empty", "notes"]
    assert settings_of(server) == original[1]
    in_order = sorted(notes(), key=lambda note: (note["pk"]["S"], int(note["sk"]["N"])))
    assert server.items("Scan", TableName="notes") == in_order


def test_a_token_from_before_a_restore_vouches_for_nothing(start_server, original):
    server = start_server("--memory")
    key = {"pk": S("late"), "sk": N(1)}
    request = {
        "TransactItems": [{"Put": {"TableName": "notes", "Item": key}}],
        "ClientRequestToken": "once",
    }
    server.create_table("notes", "pk:S", "sk:N")
    server.call("TransactWriteItems", **request)
    server.call("DeleteTable", TableName="notes")
    server.cli("restore", original[0])
    server.call("TransactWriteItems", **request)
    assert server.get("notes", key) == key


def flip(data):
    return data[: len(data) // 2] + bytes([data[len(data) // 2] ^ 1]) + data[len(data) // 2 + 1 :]


def swap_frames(data):
    first = 16 + struct.unpack_from("<I", data, 12)[0]
    return data[first:] + data[:first]


@pytest.mark.parametrize(
    ("name", "spoil", "words"),
    [
        ("rows", flip, "rows fail their checksum"),
        ("rows", swap_frames, "rows fail their checksum"),
        ("rows", lambda data: data[:12] + b"\xff" * 4 + data[16:], "rows fail their checksum"),
        ("rows", lambda data: data[:-1], "bytes, not"),
        ("rows", None, "is missing"),
        ("manifest", flip, "manifest fails its checksum"),
        ("manifest", lambda data: data[:-20], "manifest fails its checksum"),
        ("manifest", lambda data: b"", "names no format"),
        ("manifest", lambda data: data.replace(b"format 1", b"format 2"), "newer Cleave"),
        ("manifest", None, "unfinished"),
    ],
)
def test_a_damaged_backup_is_refused_before_any_request(backup, name, spoil, words):
    path = backup / name
    if spoil:
        path.write_bytes(spoil(path.read_bytes()))
    else:
        path.unlink()
    # Nothing listens there, so any request would give another error.
    assert_refused(cleave("restore", backup, "--endpoint", "127.0.0.1:0", check=False), words)


def test_a_dry_run_needs_no_router(backup):
    assert "intact: 60 rows in 2 tables" in cleave("restore", "--dry-run", backup).stdout


def test_a_backup_overwrites_nothing_and_leaves_nothing_if_it_fails(vacant, backup, tmp_path):
    assert_refused(vacant.cli("backup", backup, check=False), "is not empty")
    cleave("restore", "--dry-run", backup)
    failed = cleave("backup", tmp_path / "new", "--endpoint", "127.0.0.1:0", check=False)
    assert failed.returncode == 1
    assert not (tmp_path / "new").exists()
    vacant.cli("backup", tmp_path / "new")
    assert (tmp_path / "new" / "rows").stat().st_mode & 0o077 == 0


def test_a_restore_that_does_not_fit_leaves_no_table(start_server, tmp_path):
    source, target = start_server("--memory"), start_server("--memory", "--max-memory", "16M")
    source.create_table("small", "pk:S")
    source.put_items("small", [{"pk": S("kept")}])
    source.cli("backup", tmp_path / "fits")
    source.create_table("wide", "pk:N")
    source.put_items("wide", ({"pk": N(n), "text": S("x" * 400_000)} for n in range(45)))
    source.cli("backup", tmp_path / "too-large")
    assert_refused(target.cli("restore", tmp_path / "too-large", check=False), "size limit")
    assert target.call("ListTables")["TableNames"] == []
    assert target.cli_json("restore", tmp_path / "fits")["rows"] == 1
    assert target.items("Scan", TableName="small") == [{"pk": S("kept")}]


def test_the_router_refuses_steps_that_are_out_of_turn(vacant):
    def admin(operation, **parameters):
        return vacant.call(f"Cleave_1.{operation}", **parameters)

    backup = admin("BeginBackup")["id"]
    with refusal("ResourceNotFoundException", "one unbroken connection"):
        admin("ReadBackup", id=backup, block=1)
    admin("EndBackup", id=backup)
    with refusal("ResourceNotFoundException", "has ended"):
        admin("ReadBackup", id=backup, block=0)

    first, second = (admin("BeginRestore", format=1)["id"] for _ in range(2))
    with refusal("ResourceInUseException", "another has begun"):
        admin("FinishRestore", id=first, table_count=0)
    with refusal("ResourceInUseException", "abandoned"):
        admin("FinishRestore", id=second, table_count=1)
    with refusal("ValidationException", "cannot be used"):
        admin("RestoreTable", id=second, table=0, record="{}")
    row = struct.pack(">Q", 7) + b"\1k\1v"
    for block in row[:-1], row + row, bytes(8) + row[8:]:
        with refusal("ValidationException", "is damaged"):
            admin("RestoreRows", id=second, table=0, rows=base64.b64encode(block).decode())
    admin("BeginBackup")  # left open: the router must still stop cleanly
