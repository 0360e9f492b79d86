"""Streams, and the expiry of items."""

import time

import pytest
from harness import N, S, eventually, refusal

INVALID = "ValidationException"
NOT_FOUND = "ResourceNotFoundException"


def streamed(view="NEW_AND_OLD_IMAGES"):
    return {"StreamSpecification": {"StreamEnabled": True, "StreamViewType": view}}


def key(name):
    return {"pk": S(name)}


class Reader:
    """Follows every shard of a table's latest stream."""

    def __init__(self, server, table, start="TRIM_HORIZON"):
        self.server = server
        self.arn = server.call("DescribeTable", TableName=table)["Table"]["LatestStreamArn"]
        self.shards = [shard["ShardId"] for shard in self.describe()["Shards"]]
        self.iterators = [self.iterator(shard, start) for shard in self.shards]
        self.records = []

    def call(self, operation, **parameters):
        return self.server.call(f"DynamoDBStreams_20120810.{operation}", **parameters)

    def describe(self, **options):
        return self.call("DescribeStream", StreamArn=self.arn, **options)["StreamDescription"]

    def iterator(self, shard, start, **options):
        place = {"StreamArn": self.arn, "ShardId": shard, "ShardIteratorType": start}
        return self.call("GetShardIterator", **place, **options)["ShardIterator"]

    def poll(self):
        pages = [self.call("GetRecords", ShardIterator=it, Limit=7) for it in self.iterators]
        self.iterators = [
            page["NextShardIterator"] for page in pages if "NextShardIterator" in page
        ]
        self.records += [record for page in pages for record in page["Records"]]
        return self.records

    def take(self, count):
        eventually(lambda: len(self.poll()) >= count)
        return self.records

    def drain(self):
        """All that a stream will ever hold, once it is disabled or its table is deleted."""
        eventually(lambda: self.poll() is not None and not self.iterators)
        return self.records


def events(records):
    """Each item's events, in order."""
    by_item = {}
    for record in records:
        by_item.setdefault(record["dynamodb"]["Keys"]["pk"]["S"], []).append(record["eventName"])
    return by_item


def test_each_change_is_one_event_of_its_kind(server, make_table):
    table, unstreamed = make_table("pk:S", **streamed()), make_table("pk:S")
    reader = Reader(server, table)

    def set_dims(name, dims):
        values = {":v": {"M": {side: N(length) for side, length in dims}}}
        change = {"UpdateExpression": "SET dims = :v", "ExpressionAttributeValues": values}
        return {"TableName": table, "Key": key(name), **change}

    server.call("PutItem", TableName=table, Item=key("put"))
    server.put_items(table, [key("batch")])
    server.put_items(table, [{**key("batch"), "v": N(1)}])
    actions = [
        {"Update": set_dims("transaction", [("w", 3), ("h", 8)])},
        {"Put": {"TableName": unstreamed, "Item": key("other")}},
    ]
    server.call("TransactWriteItems", TransactItems=actions)
    server.call("UpdateItem", **set_dims("transaction", [("h", 8), ("w", 3)]))
    server.call("PutItem", TableName=table, Item=key("put"))
    for name in ("put", "absent"):
        server.call("DeleteItem", TableName=table, Key=key(name))
    server.call("UpdateTable", TableName=table, StreamSpecification={"StreamEnabled": False})

    assert events(reader.drain()) == {
        "put": ["INSERT", "REMOVE"],
        "batch": ["INSERT", "MODIFY"],
        "transaction": ["INSERT"],
    }
    assert not any("userIdentity" in record for record in reader.records)
    assert len({record["eventID"] for record in reader.records}) == 5
    description = Reader(server, table).describe()
    assert description["StreamStatus"] == "DISABLED"
    assert all("EndingSequenceNumber" in s["SequenceNumberRange"] for s in description["Shards"])


@pytest.mark.parametrize(
    ("view", "images"),
    [
        ("KEYS_ONLY", {}),
        ("OLD_IMAGE", {"OldImage": 1}),
        ("NEW_IMAGE", {"NewImage": 2}),
        ("NEW_AND_OLD_IMAGES", {"OldImage": 1, "NewImage": 2}),
    ],
)
def test_views(server, make_table, view, images):
    table = make_table("pk:S", **streamed(view))
    server.put_items(table, [{**key("a"), "v": N(1)}])
    reader = Reader(server, table, "LATEST")
    server.put_items(table, [{**key("a"), "v": N(2)}])
    [change] = [record["dynamodb"] for record in reader.take(1)]
    assert abs(change.pop("ApproximateCreationDateTime") - time.time()) < 600
    assert len(change.pop("SequenceNumber")) >= 21
    assert change == {
        "Keys": key("a"),
        "StreamViewType": view,
        "SizeBytes": 3 + 6 * len(images),
        **{image: {**key("a"), "v": N(value)} for image, value in images.items()},
    }


def test_a_new_reader_finds_what_was_just_written(server, make_table):
    table = make_table("pk:S", **streamed())
    for count in range(1, 6):
        server.put_items(table, [key(str(count))])
        assert len(Reader(server, table).poll()) == count


def test_a_reader_resumes_from_a_checkpoint_after_a_restart(start_server, tmp_path):
    server = start_server("--data", tmp_path / "data", "--shards", 4)
    units = {"ReadCapacityUnits": 1, "WriteCapacityUnits": 1}
    server.create_table("log", "pk:S", BillingMode=None, ProvisionedThroughput=units, **streamed())
    for version in range(20):
        server.put_items("log", [{**key("a"), "v": N(version)}])
    server.kill()
    server.start()
    reader = Reader(server, "log")
    [shard], changes = reader.shards, [record["dynamodb"] for record in reader.take(20)]
    assert [change["NewImage"]["v"] for change in changes] == [N(i) for i in range(20)]
    numbers = [change["SequenceNumber"] for change in changes]
    assert numbers == sorted(set(numbers), key=int)
    for start, first in (("AT_SEQUENCE_NUMBER", 15), ("AFTER_SEQUENCE_NUMBER", 16)):
        iterator = reader.iterator(shard, start, SequenceNumber=numbers[15])
        page = reader.call("GetRecords", ShardIterator=iterator)
        assert [record["dynamodb"] for record in page["Records"]] == changes[first:]


def test_streams_outlive_their_tables_and_are_listed_in_pages(server, make_table):
    table = make_table("pk:S", **streamed("KEYS_ONLY"))
    first = Reader(server, table)
    with refusal(INVALID, "already has an enabled stream"):
        server.call("UpdateTable", TableName=table, **streamed())
    server.call("UpdateTable", TableName=table, StreamSpecification={"StreamEnabled": False})
    server.call("UpdateTable", TableName=table, **streamed())
    second = Reader(server, table)
    server.put_items(table, [key("last")])
    server.call("DeleteTable", TableName=table)
    assert first.drain() == [] and events(second.drain()) == {"last": ["INSERT"]}

    client = server.client("dynamodbstreams")
    page = client.list_streams(TableName=table, Limit=1)
    rest = client.list_streams(
        TableName=table, ExclusiveStartStreamArn=page["LastEvaluatedStreamArn"]
    )
    assert [s["StreamArn"] for s in page["Streams"] + rest["Streams"]] == [first.arn, second.arn]
    assert "LastEvaluatedStreamArn" not in rest
    some = second.describe(Limit=3)
    more = second.describe(ExclusiveStartShardId=some["LastEvaluatedShardId"])
    assert [shard["ShardId"] for shard in some["Shards"] + more["Shards"]] == second.shards


def test_bad_places_in_a_stream(server, make_table):
    reader = Reader(server, make_table("pk:S", **streamed()))
    shard = reader.shards[0]
    elsewhere = reader.describe()["Shards"][1]["SequenceNumberRange"]["StartingSequenceNumber"]
    for number in (None, "x" * 21, elsewhere, "1" + "0" * 10 + "9" * 8 + "00"):
        with refusal(INVALID, "SequenceNumber"):
            reader.iterator(shard, "AT_SEQUENCE_NUMBER", SequenceNumber=number)
    with refusal(NOT_FOUND, "Shard does not exist"):
        reader.iterator(shard + "0", "LATEST")
    with refusal(NOT_FOUND):
        reader.call("DescribeStream", StreamArn=reader.arn + "0")
    with refusal(NOT_FOUND):
        reader.call("ListStreams", TableName="missing")
    place, _, issued = reader.iterators[0].rpartition("|")
    for iterator in ("", "|||", reader.arn, f"{reader.arn}|63|1|{issued}"):
        with refusal(INVALID, "Invalid ShardIterator"):
            reader.call("GetRecords", ShardIterator=iterator)
    with refusal("ExpiredIteratorException"):
        reader.call("GetRecords", ShardIterator=f"{place}|{int(issued) - 16 * 60 * 10**6}")


def set_expiry(server, table, enabled, attribute="ttl"):
    specification = {"Enabled": enabled, "AttributeName": attribute}
    server.call("UpdateTimeToLive", TableName=table, TimeToLiveSpecification=specification)


def test_only_expired_items_go_and_the_stream_says_why(server, make_table):
    table, now = make_table("pk:S", "sk:N", **streamed()), int(time.time())
    deadlines = {
        "expired": N(now - 60),
        "in years past": N(now - 6 * 365 * 86400),  # DynamoDB takes this for a mistake
        "live": N(now + 3600),
        "text": S(str(now - 60)),
    }
    items = [{**key(name), "sk": N(0), "ttl": deadline} for name, deadline in deadlines.items()]
    server.put_items(table, items)
    reader = Reader(server, table, "LATEST")
    set_expiry(server, table, True)
    [record] = reader.take(1)
    assert (record["eventName"], record["dynamodb"]["OldImage"]) == ("REMOVE", items[0])
    assert record["userIdentity"] == {"Type": "Service", "PrincipalId": "dynamodb.amazonaws.com"}
    assert server.items("Scan", TableName=table) == items[1:]


def test_expiry_is_switched_on_and_off(server, make_table):
    table = make_table("pk:S")

    def described():
        return server.call("DescribeTimeToLive", TableName=table)["TimeToLiveDescription"]

    with refusal(INVALID, "already disabled"):
        set_expiry(server, table, False)
    set_expiry(server, table, True)
    assert described() == {"TimeToLiveStatus": "ENABLED", "AttributeName": "ttl"}
    with refusal(INVALID, "already enabled"):
        set_expiry(server, table, True)
    with refusal(INVALID, "different AttributeName"):
        set_expiry(server, table, False, "other")
    set_expiry(server, table, False)
    assert described() == {"TimeToLiveStatus": "DISABLED"}
