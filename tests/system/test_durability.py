"""Embedded shards keep what they acknowledged, through crashes and when they run out of room."""

import itertools
import os
import random
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from harness import PATIENCE_S, ApiError
from ledger import TABLE, Ledger, item


def test_kill_during_writes_loses_nothing_acknowledged(start_server, tmp_path):
    server = start_server("--data", tmp_path / "data", "--shards", 4)
    server.create_table(TABLE, "pk:S")
    ledger, choice = Ledger(item_size=20), random.Random(1)
    for _ in range(50):
        with ledger.writing(server, choice.randrange(1, 100)):
            server.kill()
        server.start()
        assert ledger.lost(server) == []
    assert server.cli_json("check")["ok"]


@pytest.fixture
def small_disk(tmp_path):
    """A file system of 24 MB, mounted in a namespace that ends with the test."""
    script = 'mount -t tmpfs -o size=24m tmpfs "$0" && echo mounted && cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system allows no mount namespace")
        yield Path(f"/proc/{holder.pid}/root{tmp_path}")


def large_item(number):
    return {**item(0, number, 100_000), "pk": {"S": str(number)}}


def fill(server, table):
    """Gives the number of items that were stored, and the first refusal."""
    for number in itertools.count():
        try:
            server.call("PutItem", TableName=table, Item=large_item(number))
        except ApiError as refusal:
            assert refusal.status >= 500
            return number, refusal.message


def assert_holds(server, table, count):
    for number in range(count):
        key = {"pk": {"S": str(number)}}
        assert server.call("GetItem", TableName=table, Key=key)["Item"] == large_item(number)


def put_once_there_is_room(server, table, number):
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        with suppress(ApiError):
            return server.call("PutItem", TableName=table, Item=large_item(number))
        time.sleep(0.05)
    return server.call("PutItem", TableName=table, Item=large_item(number))


def check_a_full_store(server, reason, interrupt):
    for table in "kept", "large":
        server.create_table(table, "pk:S")
    server.put_items("kept", map(large_item, range(3)))
    count, message = fill(server, "large")
    assert reason in message
    assert count > 50
    interrupt()
    assert_holds(server, "large", count)
    server.call("DeleteItem", TableName="large", Key={"pk": {"S": "0"}})
    server.call("DeleteTable", TableName="large")
    for number in range(3, 40):
        put_once_there_is_room(server, "kept", number)
    assert_holds(server, "kept", 40)


def test_a_full_disk_refuses_puts_and_lets_a_table_be_deleted(start_server, small_disk):
    server = start_server("--data", small_disk / "data", "--shards", 4)

    def crash():
        server.kill()
        server.start()

    check_a_full_store(server, "disk is full", crash)


def test_full_memory_refuses_puts_and_lets_a_table_be_deleted(start_server):
    server = start_server("--memory", "--max-memory", "16M", "--shards", 4)
    check_a_full_store(server, "size limit", lambda: None)


def test_a_disk_that_another_program_fills_loses_nothing(start_server, small_disk):
    server = start_server("--data", small_disk / "data")
    server.create_table("kept", "pk:S")
    server.put_items("kept", map(large_item, range(3)))
    with open(small_disk / "other", "wb", buffering=0) as other, suppress(OSError):
        while True:
            other.write(bytes(4096))
    assert os.statvfs(small_disk).f_bavail == 0
    with pytest.raises(ApiError, match="disk is full"):
        server.call("PutItem", TableName="kept", Item=large_item(3))
    # The catalog may always try, so its writes go on until the disk itself refuses one.
    with pytest.raises(ApiError, match="No space left"):
        for number in range(10_000):
            tags = {f"tag-{n}": "x" * 250 for n in range(30)}
            server.create_table(f"table-{number}", "pk:S", tags=tags)
    assert_holds(server, "kept", 3)

    (small_disk / "other").unlink()
    put_once_there_is_room(server, "kept", 3)
    server.kill()
    server.start()
    assert_holds(server, "kept", 4)
