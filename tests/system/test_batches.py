"""BatchGetItem and BatchWriteItem."""

import pytest
from harness import N, S, refusal

INVALID = "ValidationException"


def key(number):
    return {"pk": N(number)}


def put(number, **attributes):
    return {"PutRequest": {"Item": {**key(number), **attributes}}}


@pytest.fixture
def tables(make_table):
    return make_table("pk:N"), make_table("pk:N", tags={"cleave:partitioning": "range"})


def test_batches_span_tables(server, tables):
    first, second = tables
    server.put_items(second, [key(1), {**key(2), "v": S("x")}])
    written = server.call(
        "BatchWriteItem",
        RequestItems={
            first: [put(i) for i in range(24)],
            second: [{"DeleteRequest": {"Key": key(1)}}],
        },
        ReturnConsumedCapacity="TOTAL",
    )
    assert written == {
        "UnprocessedItems": {},
        "ConsumedCapacity": [
            {"TableName": first, "CapacityUnits": 24},
            {"TableName": second, "CapacityUnits": 1},
        ],
    }
    read = server.call(
        "BatchGetItem",
        RequestItems={
            first: {"Keys": [key(i) for i in range(98)]},
            second: {"Keys": [key(1), key(2)], "ProjectionExpression": "v"},
        },
    )
    assert read == {
        "Responses": {first: [key(i) for i in range(24)], second: [{"v": S("x")}]},
        "UnprocessedKeys": {},
    }


@pytest.mark.parametrize(
    ("bad", "text"),
    [
        ([put(1), put("1.0")], "contains duplicates"),
        ([put(1), {"DeleteRequest": {"Key": key(1)}}], "contains duplicates"),
        ([{"PutRequest": {"Item": {"pk": S("1")}}}], "does not match the schema"),
        ([put(1, v=S("x" * 410_000))], "Item size has exceeded"),
        ([{}], "exactly one of PutRequest and DeleteRequest"),
        ([{**put(1), "DeleteRequest": {"Key": key(2)}}], "exactly one of"),
        ([{"PutRequest": {}}], "Member must not be null"),
        ([], "greater than or equal to 1"),
        ([put(i) for i in range(25)], "Too many items"),
        ([put(i) for i in range(26)], "less than or equal to 25"),
    ],
)
def test_one_bad_write_stops_the_whole_batch(server, tables, bad, text):
    with refusal(INVALID, text):
        server.call("BatchWriteItem", RequestItems={tables[0]: [put(0)], tables[1]: bad})
    assert server.get(tables[0], key(0)) is None


def test_a_missing_table_stops_the_whole_batch(server, tables):
    with refusal("ResourceNotFoundException"):
        server.call("BatchWriteItem", RequestItems={tables[0]: [put(0)], "missing": [put(0)]})
    assert server.get(tables[0], key(0)) is None


def test_a_table_is_named_only_once(server, tables):
    arn = server.call("DescribeTable", TableName=tables[0])["Table"]["TableArn"]
    with refusal(INVALID, "only once"):
        server.call("BatchWriteItem", RequestItems={tables[0]: [put(0)], arn: [put(0)]})
    read = server.call("BatchGetItem", RequestItems={arn: {"Keys": [key(0)]}})
    assert read["Responses"] == {arn: []}


def test_limits_on_keys(server, tables):
    def read(*counts):
        items = {
            t: {"Keys": [key(i) for i in range(n)]} for t, n in zip(tables, counts, strict=True)
        }
        server.call("BatchGetItem", RequestItems=items)

    with refusal(INVALID, "less than or equal to 100"):
        read(101, 1)
    with refusal(INVALID, "Too many items requested"):
        read(100, 1)
    with refusal(INVALID, "greater than or equal to 1"):
        read(1, 0)
    with refusal(INVALID, "contains duplicates"):
        server.call("BatchGetItem", RequestItems={tables[0]: {"Keys": [key(1), key("1.0")]}})


def test_keys_beyond_16_mb_come_back_unprocessed(server, tables):
    server.put_items(tables[0], [{**key(i), "v": S("x" * 400_000)} for i in range(45)])
    server.put_items(tables[1], [key(45)])
    options = {"ProjectionExpression": "pk", "ConsistentRead": True}
    first = server.call(
        "BatchGetItem",
        RequestItems={
            tables[0]: {"Keys": [key(i) for i in range(45)], **options},
            tables[1]: {"Keys": [key(45)]},
        },
    )
    assert first["Responses"] == {tables[0]: [key(i) for i in range(41)], tables[1]: []}
    assert first["UnprocessedKeys"] == {
        tables[0]: {"Keys": [key(i) for i in range(41, 45)], **options},
        tables[1]: {"Keys": [key(45)]},
    }


def test_a_batch_finishes_when_a_later_table_was_made_anew(start_server):
    server = start_server("--memory", "--threads", 2)
    server.create_table("steady", "pk:N")
    connections = [server.connect() for _ in range(6)]
    for number in range(5):
        server.create_table("phoenix", "pk:N")
        for connection in connections:
            writes = {"steady": [put(number)], "phoenix": [put(number)]}
            assert connection.call("BatchWriteItem", RequestItems=writes)["UnprocessedItems"] == {}
        assert server.items("Scan", TableName="phoenix") == [key(number)]
        server.call("DeleteTable", TableName="phoenix")
    for connection in connections:
        connection.close()
