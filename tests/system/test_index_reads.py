"""Query, Scan and SELECT on secondary indexes."""

import pytest
from harness import N, S, index_request, refusal

INVALID = "ValidationException"
ITEMS = [
    {"pk": S(pk), "sk": N(i), "depot": S("d"), "shipday": N(1), "pos": N(-i), "note": S(f"n{i}")}
    for pk, count in (("a", 40), ("b", 5))
    for i in range(count)
]
KEYS = ["pk", "sk"]


def only(items, *names):
    return [{name: item[name] for name in names} for item in items]


@pytest.fixture(scope="module")
def table(shared_server):
    shared_server.create_table(
        "parcels",
        "pk:S",
        "sk:N",
        indexed=["depot:S", "shipday:N", "pos:N"],
        GlobalSecondaryIndexes=[index_request("by-depot", "depot", "shipday", include=[])],
        LocalSecondaryIndexes=[index_request("by-pos", "pk", "pos", include=[])],
    )
    shared_server.put_items("parcels", [*ITEMS, {"pk": S("a"), "sk": N(99)}])
    return "parcels"


def on_index(table, index, name, value, **more):
    return {
        "TableName": table,
        "IndexName": index,
        "KeyConditionExpression": f"{name} = :k",
        "ExpressionAttributeValues": {":k": S(value)},
        **more,
    }


def test_paging_keeps_items_that_share_an_index_key(server, table):
    entries = only(ITEMS, *KEYS, "depot", "shipday")
    query = on_index(table, "by-depot", "depot", "d", Limit=2)
    assert server.call("Query", **query)["LastEvaluatedKey"] == entries[1]
    assert server.items("Query", **query) == entries
    assert server.items("Query", **query, ScanIndexForward=False) == entries[::-1]
    scan = {"TableName": table, "IndexName": "by-depot", "Limit": 2}
    assert server.items("Scan", **scan) == entries
    segments = [server.items("Scan", **scan, Segment=i, TotalSegments=3) for i in range(3)]
    assert sorted(segments, key=len) == [[], [], entries]


@pytest.mark.parametrize("limit", [{}, {"Limit": 30}])
def test_a_local_index_fetches_what_it_lacks(server, table, limit):
    items = ITEMS[39::-1]
    query = on_index(table, "by-pos", "pk", "a", **limit)
    assert server.items("Query", **query) == only(items, *KEYS, "pos")
    assert server.items("Query", **query, Select="ALL_ATTRIBUTES") == items
    assert server.items("Query", **query, ProjectionExpression="note") == only(items, "note")
    filtered = server.items("Query", **query, FilterExpression="attribute_exists(note)")
    assert filtered == only(items, *KEYS, "pos")
    statement = f"SELECT note FROM {table}.\"by-pos\" WHERE pk = 'a' AND pos < -36"
    reply = server.call("ExecuteStatement", Statement=statement, ReturnConsumedCapacity="INDEXES")
    assert reply["Items"] == only(items[:3], "note")
    assert reply["ConsumedCapacity"]["Table"] == {"CapacityUnits": 1.5}
    assert reply["ConsumedCapacity"]["LocalSecondaryIndexes"] == {"by-pos": {"CapacityUnits": 0.5}}


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"ConsistentRead": True}, "Consistent reads are not supported"),
        ({"Select": "ALL_ATTRIBUTES"}, "its projection type is not ALL"),
        ({"ProjectionExpression": "note, pk, pos"}, "by-depot does not project [note, pos]"),
        ({"ExclusiveStartKey": only(ITEMS, *KEYS)[0]}, "starting key is invalid"),
        ({"ExclusiveStartKey": ITEMS[0]}, "starting key is invalid"),
    ],
)
def test_a_global_index_refuses(server, table, more, message):
    with refusal(INVALID, message):
        server.call("Query", **on_index(table, "by-depot", "depot", "d", **more))


def test_select_refuses_to_filter_a_keyed_read_by_what_the_index_lacks(server, table):
    select = f"SELECT * FROM {table}.\"by-depot\" WHERE note = 'n1'"
    assert server.call("ExecuteStatement", Statement=select)["Items"] == []
    with refusal(INVALID, "does not project one or more filter attributes: [note]"):
        server.call("ExecuteStatement", Statement=f"{select} AND depot = 'd'")


def test_a_ranged_index_gives_the_latest_of_all_from_one_shard(server, make_table):
    table = make_table(
        "pk:N",
        tags={"cleave:index:by-t:partitioning": "range"},
        indexed=["t:N"],
        GlobalSecondaryIndexes=[index_request("by-t", "t")],
    )
    server.put_items(table, [{"pk": N(t * 7 % 50), "t": N(t)} for t in range(50)])
    statement = f'SELECT t FROM "{table}"."by-t" ORDER BY t DESC LIMIT 3'
    response = server.request("ExecuteStatement", Statement=statement)
    assert response.json()["Items"] == [{"t": N(t)} for t in (49, 48, 47)]
    assert (response.headers["x-cleave-shards"], response.headers["x-cleave-rows-read"]) == (
        "1",
        "3",
    )
