"""GetItem, PutItem, UpdateItem and DeleteItem."""

import base64
from decimal import Decimal

import pytest
from boto3.dynamodb.conditions import Attr
from harness import N, S, refusal

KEY = {"pk": S("a"), "sk": S("b")}
INVALID = "ValidationException"
FAILED = "ConditionalCheckFailedException"


def B(data):
    return {"B": base64.b64encode(data).decode()}


class Row:
    """The item KEY of a table."""

    def __init__(self, server, table):
        self.server, self.table = server, table

    def put(self, attributes, **parameters):
        item = {**KEY, **attributes}
        return self.server.call("PutItem", TableName=self.table, Item=item, **parameters)

    def call(self, operation, **parameters):
        return self.server.call(operation, TableName=self.table, Key=KEY, **parameters)

    def update(self, expression, values=None, **parameters):
        if values:
            parameters["ExpressionAttributeValues"] = values
        return self.call("UpdateItem", UpdateExpression=expression, **parameters)

    def get(self):
        """Its attributes apart from the key, or None."""
        item = self.server.get(self.table, KEY)
        return item and {name: value for name, value in item.items() if name not in KEY}


@pytest.fixture
def row(server, make_table):
    return Row(server, make_table("pk:S", "sk:S"))


def test_boto3_round_trips_every_type(server, row):
    table = server.resource().Table(row.table)
    item = {
        "pk": "ü",
        "sk": "🚀",
        "number": Decimal("-1.2345678901234567890123456789012345678E-90"),
        "binary": b"\x00\xff",
        "flag": False,
        "nothing": None,
        "empty": "",
        "strings": {"", "a"},
        "numbers": {Decimal(1), Decimal("0.5")},
        "binaries": {b"a", b"b"},
        "document": {"list": [1, "two", [], {}]},
    }
    table.put_item(Item=item, ConditionExpression=Attr("pk").not_exists())
    assert table.get_item(Key={"pk": "ü", "sk": "🚀"})["Item"] == item
    with pytest.raises(table.meta.client.exceptions.ConditionalCheckFailedException):
        table.put_item(Item=item, ConditionExpression=Attr("pk").not_exists())


@pytest.mark.parametrize(
    ("start", "expression", "operand", "result"),
    [
        ("250", "ADD credit :v", "-237.9", "12.1"),
        ("0.7", "SET credit = credit - :v", "0.4", "0.3"),
        ("0.1", "SET credit = credit + :v", "0.2", "0.3"),
        (
            "50000000000000000000.00000003",
            "SET credit = credit - :v",
            "2",
            "49999999999999999998.00000003",
        ),
        ("20", "SET credit = (credit - :v)", "6", "14"),
    ],
)
def test_arithmetic_is_exact(row, start, expression, operand, result):
    row.put({"credit": N(start)})
    row.update(expression, {":v": N(operand)})
    assert row.get() == {"credit": N(result)}


def test_numbers_are_normalised_and_bounded(row):
    row.put({"list": {"L": [N(text) for text in ("0075", "6.0", "-0", "2.5E3")]}})
    assert row.get() == {"list": {"L": [N(text) for text in ("75", "6", "0", "2500")]}}
    for text in ("1" * 39, "1E126", "1E-131", "", "NaN", "1 "):
        with refusal(INVALID):
            row.put({"n": N(text)})
    for start, step in (("9" * 38, "0.1"), ("9E125", "9E125")):
        row.put({"n": N(start)})
        with refusal(INVALID):
            row.update("ADD n :v", {":v": N(step)})
        assert Decimal(row.get()["n"]["N"]) == Decimal(start)


def test_equal_numbers_are_one_key(server, make_table):
    table = make_table("pk:N")
    server.call("PutItem", TableName=table, Item={"pk": N("1.50E1")})
    assert server.get(table, {"pk": N("015")}) == {"pk": N(15)}


def test_nul_is_kept_everywhere(server, row):
    text = "left\0right"
    key = {"pk": S(text), "sk": S(text)}
    item = {**key, text: S(text), "list": {"L": [S(text)]}, "map": {"M": {text: S(text)}}}
    server.call("PutItem", TableName=row.table, Item=item)
    assert server.get(row.table, key) == item
    assert server.get(row.table, {"pk": S("left"), "sk": S(text)}) is None


def test_size_counts_utf16_units(row):
    row.put({"label": S("ñ🚀x")})
    condition = {"ConditionExpression": "size(label) = :n"}
    row.update("SET seen = :n", {":n": N(4)}, **condition)
    for wrong in (7, 3):
        with refusal(FAILED):
            row.update("SET seen = :n", {":n": N(wrong)}, **condition)


def test_set_reads_the_item_as_it_was(row):
    row.put({"tier": S("bronze")})
    row.update("SET tier = :gold, earlier = tier", {":gold": S("gold")})
    assert row.get() == {"tier": S("gold"), "earlier": S("bronze")}


def test_return_values(row):
    def address(city):
        return {"addr": {"M": {"city": S(city), "zip": N(1)}}}

    def move(city, returned):
        reply = row.update("SET addr.city = :v", {":v": S(city)}, ReturnValues=returned)
        return reply.get("Attributes")

    assert row.put(address("A"), ReturnValues="ALL_OLD") == {}
    assert move("B", "UPDATED_NEW") == {"addr": {"M": {"city": S("B")}}}
    assert move("C", "UPDATED_OLD") == {"addr": {"M": {"city": S("B")}}}
    assert move("D", "ALL_OLD") == {**KEY, **address("C")}
    assert move("E", "ALL_NEW") == {**KEY, **address("E")}
    assert move("F", "NONE") is None
    assert row.update("REMOVE addr", ReturnValues="UPDATED_NEW") == {}
    assert row.call("DeleteItem", ReturnValues="ALL_OLD") == {"Attributes": KEY}
    with refusal(INVALID, "ReturnValues can only be ALL_OLD or NONE"):
        row.put({}, ReturnValues="ALL_NEW")
    assert row.get() is None


def test_a_failed_condition_can_return_the_item(row):
    row.put({"n": N(1)})
    condition = {"ConditionExpression": "attribute_not_exists(pk)"}
    with refusal(FAILED) as errors:
        row.call("DeleteItem", **condition, ReturnValuesOnConditionCheckFailure="ALL_OLD")
    assert errors[0].body["Item"] == {**KEY, "n": N(1)}
    with refusal(FAILED) as errors:
        row.call("DeleteItem", **condition)
    assert "Item" not in errors[0].body


def test_projections(row):
    row.put({"a": {"L": [N(0), N(1), {"M": {"x": N(2), "y": N(3)}}]}, "b.c": N(4)})
    reply = row.call(
        "GetItem", ProjectionExpression="a[2].y, #n", ExpressionAttributeNames={"#n": "b.c"}
    )
    assert reply == {"Item": {"a": {"L": [{"M": {"y": N(3)}}]}, "b.c": N(4)}}
    assert row.call("GetItem", AttributesToGet=["b.c"]) == {"Item": {"b.c": N(4)}}
    assert row.call("GetItem", ProjectionExpression="absent") == {"Item": {}}


def test_legacy_parameters(row):
    row.call("UpdateItem", AttributeUpdates={"gone": {"Action": "DELETE"}})
    assert row.get() is None
    row.call("UpdateItem")
    assert row.get() == {}
    updates = {"n": {"Action": "ADD", "Value": N(2)}, "s": {"Value": S("x")}}
    row.call("UpdateItem", AttributeUpdates=updates, Expected={"n": {"Exists": False}})
    expected = {"n": {"Value": N(3)}, "s": {"ComparisonOperator": "NOT_NULL"}}
    with refusal(FAILED):
        row.call("DeleteItem", Expected=expected)
    with refusal(INVALID, "{Expected} Expression parameters: {ConditionExpression}"):
        row.call("DeleteItem", Expected=expected, ConditionExpression="attribute_exists(n)")
    assert row.get() == {"n": N(2), "s": S("x")}
    row.call("DeleteItem", Expected=expected, ConditionalOperator="OR")
    assert row.get() is None


def test_consumed_capacity(row):
    def units(reply):
        return reply["ConsumedCapacity"]["CapacityUnits"]

    total = {"ReturnConsumedCapacity": "TOTAL"}
    assert units(row.call("GetItem", **total)) == 0.5
    assert units(row.put({"v": S("x" * 5000)}, **total)) == 5
    assert units(row.call("GetItem", **total)) == 1
    assert units(row.call("GetItem", ConsistentRead=True, ProjectionExpression="pk", **total)) == 2
    assert units(row.put({}, **total)) == 5  # the larger of the old item and the new
    assert row.call("DeleteItem", ReturnConsumedCapacity="INDEXES") == {
        "ConsumedCapacity": {
            "TableName": row.table,
            "CapacityUnits": 1,
            "Table": {"CapacityUnits": 1},
        }
    }


def test_the_item_size_limit_is_exact(row):
    room = 400 * 1024 - len("pka" + "skb" + "v")
    row.put({"v": S("x" * room)})
    with refusal(INVALID, "Item size has exceeded the maximum allowed size"):
        row.put({"v": S("x" * (room + 1))})
    with refusal(INVALID, "exceeded the maximum allowed size"):
        row.update("SET w = :v", {":v": S("")})
    assert row.get() == {"v": S("x" * room)}


def test_key_size_limits_are_exact(server, make_table):
    table = make_table("pk:B", "sk:B")
    key = {"pk": B(bytes(2048)), "sk": B(bytes(1024))}  # NUL takes the most room once encoded
    server.call("PutItem", TableName=table, Item=key)
    assert server.get(table, key) == key
    for name, size, text in (
        ("pk", 2049, "hashkey"),
        ("sk", 1025, "range keys"),
        ("sk", 0, "empty"),
    ):
        with refusal(INVALID, text):
            server.call("PutItem", TableName=table, Item={**key, name: B(bytes(size))})
        with refusal(INVALID, text):
            server.get(table, {**key, name: B(bytes(size))})


def test_keys_must_fit_the_table(server, row):
    for key in ({}, {"pk": S("a")}, {**KEY, "sk": N(1)}, {**KEY, "more": S("c")}):
        for operation in ("GetItem", "UpdateItem", "DeleteItem"):
            with refusal(INVALID, "The provided key element does not match the schema"):
                server.call(operation, TableName=row.table, Key=key)
    with refusal(INVALID, "Missing the key sk in the item"):
        server.call("PutItem", TableName=row.table, Item={"pk": S("a")})
    with refusal(INVALID, "Type mismatch for key sk expected: S actual: N"):
        row.put({"sk": N(1)})
    with refusal(INVALID, "Cannot update attribute sk. This attribute is part of the key"):
        row.update("REMOVE sk")


def test_a_key_of_eight_attributes(server, make_table):
    parts = [f"h{i}:S:HASH" for i in range(4)] + [f"r{i}:N:RANGE" for i in range(4)]
    table = make_table(*parts, tags={"cleave:partitioning": "hash"})
    key = {f"h{i}": S("ab") for i in range(4)} | {f"r{i}": N(i) for i in range(4)}
    server.call("PutItem", TableName=table, Item=key)
    assert server.get(table, key) == key
    assert server.get(table, {**key, "h0": S("a"), "h1": S("bab")}) is None
    with refusal(INVALID, "hashkey"):
        server.get(table, {**key, "h0": S("x" * 1024), "h1": S("x" * 1024)})


def test_one_of_eight_racing_creators_wins(server, row):
    for attempt in range(10):
        key = {**KEY, "pk": S(str(attempt))}
        put = {"TableName": row.table, "ConditionExpression": "attribute_not_exists(pk)"}
        responses = server.race(
            [("PutItem", {**put, "Item": {**key, "by": N(i)}}) for i in range(8)]
        )
        statuses = [response.status for response in responses]
        assert sorted(statuses) == [200] + [400] * 7
        assert server.get(row.table, key)["by"] == N(statuses.index(200))


def test_racing_updates_of_a_new_item_all_count(server, row):
    for attempt in range(10):
        key = {**KEY, "pk": S(str(attempt))}
        update = {"TableName": row.table, "Key": key, "ExpressionAttributeValues": {":v": N(1)}}
        responses = server.race(
            [("UpdateItem", {**update, "UpdateExpression": f"SET a{i} = :v"}) for i in range(8)]
        )
        assert [response.status for response in responses] == [200] * 8
        assert server.get(row.table, key) == key | {f"a{i}": N(1) for i in range(8)}


def test_a_broken_rule_is_counted_once_as_a_validation_error(row):
    for parameters, message in (
        (
            {"ConditionExpression": ""},
            "Invalid ConditionExpression: The expression can not be empty;",
        ),
        (
            {"ExpressionAttributeValues": {":v": N(1)}},
            "ExpressionAttributeValues can only be specified when using expressions",
        ),
        (
            {"Expected": {"a": {"Exists": False}}, "ConditionalOperator": "XOR"},
            "Value 'XOR' at 'conditionalOperator' failed to satisfy constraint: "
            "Member must satisfy enum value set: [OR, AND]",
        ),
    ):
        with refusal(INVALID) as errors:
            row.call("DeleteItem", **parameters)
        assert errors[0].message == f"1 validation error detected: {message}"
