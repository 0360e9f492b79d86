"""What format 1 wrote still opens. The fixtures are never rewritten: a new format adds its own.

`python3 test_formats.py DIR` makes a data directory and a backup with the contents below.
"""

import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import pytest
from harness import REPOSITORY, N, S, Server, index_request

FIXTURES = REPOSITORY / "tests" / "fixtures" / "format-1"

EVERY_TYPE = {
    "text": S("naïve\0"),
    "number": N("-12345678901234567890.123456789"),
    "binary": {"B": "AP8="},
    "flag": {"BOOL": True},
    "nothing": {"NULL": True},
    "list": {"L": [N(1), {"M": {"inner": S("")}}]},
    "texts": {"SS": ["a", "b"]},
    "numbers": {"NS": ["1", "2"]},
    "binaries": {"BS": ["AA==", "AQ=="]},
}
POSTS = [
    {"user": S(f"user-{n % 20}"), "time": N(n - 30), "topic": S(f"topic-{n % 3}"), **EVERY_TYPE}
    for n in range(60)
]
KEYS = [{"id": N(n)} for n in range(-20, 20)]
SCHEMES = {
    "ranged": {"cleave:partitioning": "range", "cleave:split-at": "-5 5"},
    "ringed": {"cleave:placement": "ring:4", "cleave:hash": "cassandra-murmur3"},
}
TRANSACTION = {
    "TransactItems": [{"Put": {"TableName": name, "Item": KEYS[0]}} for name in SCHEMES],
    "ClientRequestToken": "kept",
}


def make(target):
    with tempfile.TemporaryDirectory() as home:
        with Server("--data", Path(home, "data"), "--shards", 3) as server:
            server.create_table(
                "posts",
                "user:S",
                "time:N",
                indexed=["topic:S"],
                GlobalSecondaryIndexes=[index_request("by-topic", "topic", include=[])],
                StreamSpecification={"StreamEnabled": True, "StreamViewType": "KEYS_ONLY"},
            )
            server.put_items("posts", POSTS)
            server.cli("salt", "posts", "user-7")
            # What comes before the restart is in a table file, and the rest only in the log.
            server.restart()
            for name, tags in SCHEMES.items():
                server.create_table(name, "id:N", tags=tags)
                server.put_items(name, KEYS)
            server.call("TransactWriteItems", **TRANSACTION)
            server.cli("backup", target / "backup")
            server.kill()
        # An archive, because opening a data directory changes it.
        with tarfile.open(target / "data.tar.gz", "w:gz") as archive:
            for path in sorted(Path(home, "data").iterdir()):
                if not path.name.startswith(("LOG", "OPTIONS")):
                    archive.add(path, path.name)


def assert_has_everything(server):
    for post in POSTS:
        assert server.get("posts", {"user": post["user"], "time": post["time"]}) == post
    by_topic = server.items(
        "Query",
        TableName="posts",
        IndexName="by-topic",
        KeyConditionExpression="topic = :topic",
        ExpressionAttributeValues={":topic": S("topic-1")},
    )
    assert sorted(int(entry["time"]["N"]) for entry in by_topic) == list(range(-29, 30, 3))
    assert server.items("Scan", TableName="ranged") == KEYS
    assert [server.get("ringed", key) for key in KEYS] == KEYS
    table = server.call("DescribeTable", TableName="posts")["Table"]
    assert table["StreamSpecification"]["StreamViewType"] == "KEYS_ONLY"
    server.put_items("posts", [{"user": S("new"), "time": N(0), "topic": S("topic-0")}])
    assert server.cli_json("check")["ok"]


@pytest.mark.parametrize("kind", ["data directory", "backup"])
def test_format_1_opens(start_server, tmp_path, kind):
    if kind == "backup":
        server = start_server("--memory", "--shards", 2)
        server.cli("restore", FIXTURES / "backup")
    else:
        shutil.unpack_archive(FIXTURES / "data.tar.gz", tmp_path)
        server = start_server("--data", tmp_path)
    assert_has_everything(server)


if __name__ == "__main__":
    make(Path(sys.argv[1]))
