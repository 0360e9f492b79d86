"""Query and Scan: order, paging, refusals, and how much each reads."""

import random
import statistics

import pytest
from harness import N, S, refusal

HASHED = {"cleave:partitioning": "hash"}
INVALID = "ValidationException"


def condition(table, expression, **values):
    return {
        "TableName": table,
        "KeyConditionExpression": expression,
        "ExpressionAttributeValues": {f":{name}": value for name, value in values.items()},
    }


def cost(server, operation, **request):
    """The shards asked, and the rows that they returned."""
    response = server.request(operation, **request)
    assert response.status == 200, response.body
    return int(response.headers["x-cleave-shards"]), int(response.headers["x-cleave-rows-read"])


def grid(partition_keys, sort_keys):
    return [{"pk": N(p), "sk": N(s)} for p in range(partition_keys) for s in range(sort_keys)]


@pytest.mark.parametrize("forward", [True, False])
def test_sort_keys_are_in_the_order_of_their_utf8(server, make_table, forward):
    table = make_table("pk:S", "sk:S")
    keys = ["Z", "a", "a\0", "a_z", "ab", "é", "～", "🚀"]
    server.put_items(table, [{"pk": S("p"), "sk": S(key)} for key in reversed(keys)])
    request = condition(table, "pk = :p", p=S("p"))
    items = server.items("Query", **request, Limit=1, ScanIndexForward=forward)
    assert [item["sk"]["S"] for item in items] == keys[:: 1 if forward else -1]


def test_a_page_that_the_filter_empties_has_a_cursor(server, make_table):
    table = make_table("pk:N", "sk:N")
    server.put_items(table, grid(3, 4))
    pages = server.pages("Scan", TableName=table, Limit=5, FilterExpression="attribute_exists(x)")
    assert [(page["Items"], page["ScannedCount"]) for page in pages] == [([], 5), ([], 5), ([], 2)]


@pytest.mark.parametrize("options", [{}, {"Select": "COUNT"}, {"ProjectionExpression": "sk"}])
def test_a_page_ends_at_a_megabyte(server, make_table, options):
    table = make_table("pk:N", "sk:N")
    server.put_items(table, [{**key, "text": S("x" * 50_000)} for key in grid(1, 60)])
    request = condition(table, "pk = :p", p=N(0))
    pages = list(server.pages("Query", **request, **options, ReturnConsumedCapacity="TOTAL"))
    assert [page["Count"] for page in pages] == [21, 21, 18]
    assert [page["LastEvaluatedKey"]["sk"] for page in pages[:2]] == [N(20), N(41)]
    assert [page["ConsumedCapacity"]["CapacityUnits"] for page in pages] == [128.5, 128.5, 110]


def test_a_cursor_outlives_its_item(server, make_table):
    table = make_table("pk:N", "sk:N")
    items = grid(3, 2)
    server.put_items(table, items)
    server.call("DeleteItem", TableName=table, Key=items[2])
    assert server.items("Scan", TableName=table, ExclusiveStartKey=items[2]) == items[3:]


def test_bad_starting_keys_are_refused(server, make_table):
    table = make_table("pk:N", "sk:N")
    for key in [{"colour": S("teal")}, {}, {"pk": N(1)}, {"pk": N(1), "sk": S("1")}]:
        with refusal(INVALID, "The provided starting key is invalid"):
            server.call("Scan", TableName=table, ExclusiveStartKey=key)
    request = condition(table, "pk = :p AND sk > :s", p=N(1), s=N(5))
    with refusal(INVALID, "outside query boundaries"):
        server.call("Query", **request, ExclusiveStartKey={"pk": N(2), "sk": N(6)})
    with refusal(INVALID, "does not match the range key predicate"):
        server.call("Query", **request, ExclusiveStartKey={"pk": N(1), "sk": N(5)})
    statuses = [
        server.request(
            "Scan", TableName=table, Segment=i, TotalSegments=3, ExclusiveStartKey=grid(1, 1)[0]
        ).status
        for i in range(3)
    ]
    assert sorted(statuses) == [200, 400, 400]


@pytest.mark.parametrize(
    ("expression", "value", "more", "message"),
    [
        ("pk > :v", S("a"), {}, "Query key condition not supported"),
        ("sk = :v", S("a"), {}, "missed key schema element: pk"),
        ("pk = :v AND x = :v", S("a"), {}, "missed key schema element: sk"),
        ("pk = :v AND sk = :v AND x = :v", S("a"), {}, "length 1 or 2 only"),
        ("pk = :v", N(1), {}, "type does not match schema type"),
        ("pk = :v", {"BOOL": True}, {}, "type does not match schema type"),
        ("pk = :v", S(""), {}, "cannot contain an empty string value. Key: pk"),
        ("pk = :v", S("\0" * 9000), {}, "Size of hashkey has exceeded"),
        ("pk = :v AND sk > :v", S("a" * 1025), {}, "range keys has exceeded"),
        ("pk = :v", S("a"), {"FilterExpression": "sk = :v"}, "Primary key attribute: sk"),
        ("pk = :v", S("a"), {"IndexName": "absent"}, "does not have the specified index: absent"),
        ("pk = :v", S("a"), {"Select": "ALL_PROJECTED_ATTRIBUTES"}, "using an IndexName"),
        ("pk = :v", S("a"), {"Select": "COUNT", "ProjectionExpression": "a"}, "only the Count"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_plain_table_refuses_what_dynamodb_does(
    server, make_table, expression, value, more, message
):
    table = make_table("pk:S", "sk:S")
    with refusal(INVALID, message):
        server.call("Query", **condition(table, expression, v=value), **more)


def test_only_a_tagged_table_needs_no_key_condition(server, make_table):
    with refusal(INVALID, "Either the KeyConditions or KeyConditionExpression"):
        server.call("Query", TableName=make_table("pk:N"))
    table = make_table("pk:N", "sk:N", tags=HASHED)
    server.put_items(table, grid(5, 2))
    assert server.items("Query", TableName=table, ScanIndexForward=False) == grid(5, 2)[::-1]
    with refusal(INVALID, "x is not an attribute of the key"):
        server.call("Query", **condition(table, "x = :v", v=N(1)))


def test_a_key_of_several_attributes(server, make_table):
    table = make_table("sensor:S", "on_day:N:HASH", "h:N", "m:N", tags=HASHED)
    items = [
        {"sensor": S(sensor), "on_day": N(day), "h": N(h), "m": N(m)}
        for sensor in "ab"
        for day in range(9, 12)
        for h in range(3)
        for m in (5, 10)
    ]
    server.put_items(table, items)
    request = condition(table, "sensor = :s AND on_day = :d AND h > :h", s=S("a"), d=N(10), h=N(0))
    assert server.items("Query", **request, Limit=3) == items[8:12]
    assert cost(server, "Query", **request) == (1, 4)


def test_a_range_table_asks_only_the_shards_that_it_needs(server, make_table):
    table = make_table(
        "pk:N", "sk:N", tags={"cleave:partitioning": "range", "cleave:split-at": "10 20 30"}
    )
    server.put_items(table, grid(40, 1))
    between = "pk BETWEEN :a AND :b"
    assert cost(server, "Query", **condition(table, between, a=N(10), b=N(19))) == (1, 10)
    assert cost(server, "Query", **condition(table, between, a=N(15), b=N(20))) == (2, 6)
    assert cost(server, "Query", TableName=table, ScanIndexForward=False, Limit=5) == (1, 5)


def test_max_fanout(server, make_table):
    hashed = make_table("pk:N", "sk:N", tags={"cleave:max-fanout": "2"})
    ranges = {"cleave:partitioning": "range", "cleave:split-at": "10 20 30"}
    ranged = make_table("pk:N", "sk:N", tags={**ranges, "cleave:max-fanout": "2"})
    for table in hashed, ranged:
        server.put_items(table, grid(40, 1))
        assert server.items("Query", **condition(table, "pk = :p", p=N(0))) == grid(1, 1)
        assert len(server.items("Scan", TableName=table)) == 40
        with refusal(INVALID, "would ask 4 shards, and the table's cleave:max-fanout is 2"):
            server.call("Query", **condition(table, "pk > :p", p=N(0)))
        with refusal(INVALID, "cleave:max-fanout"):
            server.call("Query", TableName=table, Limit=25)
        with refusal(INVALID, "cleave:max-fanout"):
            server.call("ExecuteStatement", Statement=f'SELECT * FROM "{table}" ORDER BY x LIMIT 1')
    assert cost(server, "Query", TableName=ranged, Limit=15) == (2, 15)


@pytest.mark.parametrize("partition_rows", [1, 5, 20, 100])
def test_the_first_100_rows_of_a_hashed_range_read_few_more(start_server, partition_rows):
    server = start_server("--memory", "--shards", 8)
    server.create_table("hashed", "pk:N", "sk:N", tags=HASHED)
    partition_keys = 4000 // partition_rows
    server.put_items("hashed", grid(partition_keys, partition_rows))
    rng = random.Random(partition_rows)
    requests = [
        condition("hashed", "pk >= :p", p=N(rng.randrange(partition_keys // 2))) for _ in range(41)
    ]
    costs = [cost(server, "Query", **request, Limit=100) for request in requests]
    assert {shards for shards, _ in costs} == {8}
    assert statistics.median(rows for _, rows in costs) <= 200


@pytest.mark.parametrize("forward", [True, False])
def test_a_sort_key_range_seeks_within_each_partition_key(server, make_table, forward):
    table = make_table("pk:N", "sk:N", tags=HASHED)
    items = grid(12, 200)
    server.put_items(table, items)
    request = condition(table, "sk BETWEEN :a AND :b", a=N(100), b=N(102))
    expected = [item for item in items if 100 <= int(item["sk"]["N"]) <= 102]
    found = server.items("Query", **request, ScanIndexForward=forward)
    assert found == expected[:: 1 if forward else -1]
    assert cost(server, "Query", **request, ScanIndexForward=forward)[1] < len(items) / 8


def test_a_segment_asks_one_shard_and_skips_other_partition_keys(server, make_table):
    table = make_table("pk:N", "sk:N")
    server.put_items(table, grid(32, 100))
    costs = [cost(server, "Scan", TableName=table, Segment=i, TotalSegments=16) for i in range(16)]
    assert {shards for shards, _ in costs} == {1}
    # Four segments share each shard, so without seeks each row would be read four times.
    assert sum(rows for _, rows in costs) < 2.5 * 3200


def test_a_very_costly_filter_ends_its_page_early(server, make_table):
    table = make_table("pk:N")
    items = [{"pk": N(n), "v": S(str(n))} for n in range(1500)]
    server.put_items(table, items)
    values = {":long": S("x" * 2**20)}
    pages = list(
        server.pages(
            "Scan", TableName=table, FilterExpression="v <> :long", ExpressionAttributeValues=values
        )
    )
    assert [page["ScannedCount"] for page in pages] == [1024, 476]
    assert sum((page["Items"] for page in pages), []) == items
