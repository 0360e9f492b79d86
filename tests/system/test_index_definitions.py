"""Defining secondary indexes, and what they add to a write's rules and its cost."""

import pytest
from harness import N, S, eventually, index_request, refusal, table_request

INVALID = "ValidationException"
UNITS = {"ProvisionedThroughput": {"ReadCapacityUnits": 1, "WriteCapacityUnits": 2}}


def describe(server, table):
    return server.call("DescribeTable", TableName=table)["Table"]


def alter(server, table, *updates, defining=(), **parameters):
    definitions = table_request(table, *defining)["AttributeDefinitions"]
    return server.call(
        "UpdateTable",
        TableName=table,
        AttributeDefinitions=definitions,
        GlobalSecondaryIndexUpdates=updates,
        **parameters,
    )["TableDescription"]


@pytest.fixture
def indexed(make_table):
    return make_table(
        "pk:S",
        "sk:S",
        indexed=["g:S", "l:N"],
        GlobalSecondaryIndexes=[index_request("global", "g", include=["shown"])],
        LocalSecondaryIndexes=[index_request("local", "pk", "l")],
    )


def test_a_description_has_all_that_terraform_compares(server, indexed):
    server.put_items(indexed, [{"pk": S("a"), "sk": S("b"), "g": S("c")}])
    table = describe(server, indexed)
    [index], [local] = table["GlobalSecondaryIndexes"], table["LocalSecondaryIndexes"]
    assert index.pop("IndexSizeBytes") > 0
    assert index == {
        **index_request("global", "g", include=["shown"]),
        "IndexArn": f"{table['TableArn']}/index/global",
        "IndexStatus": "ACTIVE",
        "ItemCount": 1,
        "ProvisionedThroughput": dict.fromkeys(
            ("ReadCapacityUnits", "WriteCapacityUnits", "NumberOfDecreasesToday"), 0
        ),
        "WarmThroughput": table["WarmThroughput"],
    }
    assert table["WarmThroughput"]["Status"] == "ACTIVE"
    assert (local["IndexName"], local["ItemCount"]) == ("local", 0)


@pytest.mark.parametrize(
    ("kind", "indexes", "text"),
    [
        ("Global", [], "is empty"),
        ("Global", [index_request("idx", "other")], "not defined in AttributeDefinitions"),
        ("Global", [index_request("idx", "sk")], "AttributeDefinitions are not used"),
        ("Global", [index_request("idx", "g")] * 2, "Duplicate index name: idx"),
        ("Global", [index_request("i", "g")], "globalSecondaryIndexes.1.member.indexName"),
        ("Global", [index_request(f"idx{i}", "g") for i in range(21)], "limit of 20"),
        ("Global", [index_request("idx", "g") | UNITS], "should not be specified for index"),
        ("Global", [index_request("idx", "g") | {"Projection": {}}], "Unknown ProjectionType"),
        ("Global", [index_request("idx", "g", include=["a", "a"])], "Duplicate element"),
        (
            "Global",
            [index_request("idx", "g") | {"Projection": {"ProjectionType": "INCLUDE"}}],
            "NonKeyAttributes is not specified",
        ),
        (
            "Global",
            [index_request(f"idx{i}", "g", include=list("abcdefghijklmnopq")) for i in range(6)],
            "exceeds limit of 100",
        ),
        ("Local", [index_request("idx", "g", "sk")], "same leading hash key"),
        ("Local", [index_request("idx", "pk")], "does not have a range key for index"),
        ("Local", [index_request("idx", "pk", "g", "sk")], "one HASH and one RANGE"),
        ("Local", [index_request(f"idx{i}", "pk", "g") for i in range(6)], "limit of 5"),
    ],
)
def test_bad_indexes(server, table_name, kind, indexes, text):
    with refusal(INVALID, text):
        server.create_table(
            table_name, "pk:S", "sk:S", indexed=["g:S"], **{f"{kind}SecondaryIndexes": indexes}
        )


def test_an_index_is_added_backfilled_and_dropped(server, make_table):
    table = make_table("pk:N")
    items = [{"pk": N(i), "g": S("left\0right"), "h": N(-i)} for i in range(300)]
    server.put_items(table, [*items, {"pk": N(-1)}, {"pk": N(-2), "g": N(0), "h": N(0)}])
    create = {"Create": index_request("idx", "g", "h")}
    with refusal(INVALID, "two attributes with the same name"):
        alter(server, table, create, defining=["g:S", "g:N", "h:N"])
    created = alter(server, table, create, defining=["g:S", "h:N", "unused:S"])
    assert [a["AttributeName"] for a in created["AttributeDefinitions"]] == ["g", "h", "pk"]
    with refusal(INVALID, "already exists"):
        alter(server, table, create, defining=["g:S", "h:N"])
    eventually(
        lambda: describe(server, table)["GlobalSecondaryIndexes"][0]["IndexStatus"] == "ACTIVE"
    )
    assert server.items("Scan", TableName=table, IndexName="idx") == items[::-1]

    dropped = alter(server, table, {"Delete": {"IndexName": "idx"}})
    assert "GlobalSecondaryIndexes" not in dropped and len(dropped["AttributeDefinitions"]) == 1
    with refusal("ResourceNotFoundException", "Index: idx"):
        alter(server, table, {"Delete": {"IndexName": "idx"}})
    server.put_items(table, [{"pk": N(0), "g": N(0)}])


def test_each_global_index_is_provisioned_with_its_table(server, indexed):
    provisioned = {"BillingMode": "PROVISIONED", **UNITS}
    with refusal(INVALID, "ProvisionedThroughput must be specified for index: global"):
        alter(server, indexed, **provisioned)
    alter(server, indexed, {"Update": {"IndexName": "global", **UNITS}}, **provisioned)
    [index] = describe(server, indexed)["GlobalSecondaryIndexes"]
    assert index["ProvisionedThroughput"]["WriteCapacityUnits"] == 2
    with refusal("ResourceNotFoundException"):
        alter(server, indexed, {"Delete": {"IndexName": "local"}})


@pytest.mark.parametrize(
    ("value", "text"), [(N(1), "Type mismatch for Index Key"), (S(""), "empty")]
)
def test_a_write_must_suit_the_index_keys(server, indexed, value, text):
    key, other = {"pk": S("a"), "sk": S("b")}, {"pk": S("c"), "sk": S("d")}
    with refusal(INVALID, text):
        server.call("PutItem", TableName=indexed, Item={**key, "g": value})
    with refusal(INVALID, text):
        server.call(
            "UpdateItem", TableName=indexed, Key=key, AttributeUpdates={"g": {"Value": value}}
        )
    with refusal(INVALID, text):
        server.put_items(indexed, [other, {**key, "g": value}])
    assert server.items("Scan", TableName=indexed) == []


def test_an_index_is_charged_only_when_its_entry_changes(server, indexed):
    def units(name, value):
        capacity = server.call(
            "UpdateItem",
            TableName=indexed,
            Key={"pk": S("a"), "sk": S("b")},
            AttributeUpdates={name: {"Value": value} if value else {"Action": "DELETE"}},
            ReturnConsumedCapacity="INDEXES",
        )["ConsumedCapacity"]
        indexes = capacity.get("GlobalSecondaryIndexes", {}) | capacity.get(
            "LocalSecondaryIndexes", {}
        )
        charges = {index: charge["CapacityUnits"] for index, charge in indexes.items()}
        assert capacity["CapacityUnits"] == 1 + sum(charges.values())
        return charges

    assert units("g", S("1")) == {"global": 1}
    assert units("hidden", S("x")) == {}
    assert units("l", N(1)) == {"local": 1}
    assert units("shown", S("x")) == {"global": 1, "local": 1}
    assert units("g", S("2")) == {"global": 2, "local": 1}
    assert units("g", S("2")) == {}
    assert units("l", None) == {"local": 1}


def test_only_tables_with_local_indexes_report_collections(server, indexed, make_table):
    def collection(name):
        return {"ItemCollectionKey": {"pk": S(name)}, "SizeEstimateRangeGB": [0, 1]}

    plain, size = make_table("pk:S", "sk:S"), {"ReturnItemCollectionMetrics": "SIZE"}
    items = [{"pk": S(pk), "sk": S(sk)} for pk, sk in ("ab", "ac", "dd")]
    reply = server.call("PutItem", TableName=indexed, Item=items[0], **size)
    assert reply == {"ItemCollectionMetrics": collection("a")}
    puts = [{"PutRequest": {"Item": item}} for item in items]
    reply = server.call("BatchWriteItem", RequestItems={indexed: puts, plain: puts}, **size)
    assert reply["ItemCollectionMetrics"] == {indexed: [collection("a"), collection("d")]}


def test_indexes_equal_their_table_after_a_kill_in_mid_load(start_server, tmp_path):
    server = start_server("--data", tmp_path / "data", "--shards", 4)
    indexes = [index_request("by-g", "g"), index_request("by-h", "h")]
    server.create_table("loaded", "pk:N", indexed=["g:N", "h:N"], GlobalSecondaryIndexes=indexes)
    connections = [server.connect() for _ in range(16)]
    for number, connection in enumerate(connections):
        for batch in range(8):
            items = [{"pk": N(number * 20 + i), "g": N(batch), "h": N(number)} for i in range(25)]
            puts = [{"PutRequest": {"Item": item}} for item in items]
            connection.send("BatchWriteItem", {"RequestItems": {"loaded": puts}})
    assert connections[0].receive().status == 200
    server.kill()
    for connection in connections:
        connection.close()

    server.start()
    held = server.items("Scan", TableName="loaded")
    assert len(held) >= 25
    for index in ("by-g", "by-h"):
        entries = server.items("Scan", TableName="loaded", IndexName=index)
        assert sorted(entries, key=lambda item: int(item["pk"]["N"])) == held
