"""What each key may do, through every operation. A new operation fails here until it is listed."""

import re

import pytest
from credentials import Signer, write_keys
from harness import REPOSITORY, ApiError, Server, boto3_session, table_request

DENIED, UNKNOWN = "AccessDeniedException", "UnknownOperationException"
KEY = {"pk": {"S": "a"}}
STREAMS = "DynamoDBStreams_20120810"
ITEM = {**KEY, "n": {"N": "1"}}


def arn(table):
    return f"arn:aws:dynamodb:us-east-1:000000000000:table/{table}"


def reads(table):
    """Each list of several starts with a table that the key may use."""
    name, select = {"TableName": table}, "SELECT * FROM \"{}\" WHERE pk = 'a'"
    statements = [{"Statement": select.format(each)} for each in ["app-first", table]]
    gets = [{"Get": {"TableName": each, "Key": KEY}} for each in ["app-first", table]]
    condition = {"pk": {"ComparisonOperator": "EQ", "AttributeValueList": [KEY["pk"]]}}
    return [
        ("GetItem", {**name, "Key": KEY}),
        ("GetItem", {"TableName": arn(table), "Key": KEY}),
        ("BatchGetItem", {"RequestItems": {t: {"Keys": [KEY]} for t in ["app-first", table]}}),
        ("Query", {**name, "KeyConditions": condition}),
        ("Scan", name),
        ("DescribeTable", name),
        ("DescribeTimeToLive", name),
        ("DescribeContinuousBackups", name),
        ("DescribeKinesisStreamingDestination", name),
        ("DescribeContributorInsights", name),
        ("ListTagsOfResource", {"ResourceArn": arn(table)}),
        ("TransactGetItems", {"TransactItems": gets}),
        ("ExecuteStatement", statements[1]),
        (
            "ExecuteStatement",
            {"Statement": f"EXPLAIN {select.format(table)}", "CleaveExtensions": True},
        ),
        ("BatchExecuteStatement", {"Statements": statements}),
        ("ExecuteTransaction", {"TransactStatements": statements}),
        ("Cleave_1.DescribeMap", {"table": table}),
        ("Cleave_1.ExportItems", {"table": table}),
    ]


def writes(table):
    name, both = {"TableName": table}, ["app-first", table]
    changes = [
        f"UPDATE \"{table}\" SET n = 2 WHERE pk = 'a'",
        f"DELETE FROM \"{table}\" WHERE pk = 'a'",
        f"INSERT INTO \"{table}\" VALUE {{'pk': 'a'}}",
    ]
    expiry = {"Enabled": True, "AttributeName": "expires"}
    recovery = {"PointInTimeRecoverySpecification": {"PointInTimeRecoveryEnabled": False}}
    return [
        ("PutItem", {**name, "Item": KEY}),
        ("UpdateItem", {**name, "Key": KEY, "UpdateExpression": "REMOVE n"}),
        *[("ExecuteStatement", {"Statement": change}) for change in changes],
        ("BatchExecuteStatement", {"Statements": [{"Statement": changes[0]}]}),
        ("ExecuteTransaction", {"TransactStatements": [{"Statement": changes[0]}]}),
        ("DeleteItem", {**name, "Key": KEY}),
        ("BatchWriteItem", {"RequestItems": {t: [{"PutRequest": {"Item": KEY}}] for t in both}}),
        (
            "TransactWriteItems",
            {"TransactItems": [{"Put": {"TableName": t, "Item": KEY}} for t in both]},
        ),
        ("TagResource", {"ResourceArn": arn(table), "Tags": [{"Key": "a", "Value": "b"}]}),
        ("UntagResource", {"ResourceArn": arn(table), "TagKeys": ["a"]}),
        ("UpdateTable", {**name, "DeletionProtectionEnabled": False}),
        ("UpdateTimeToLive", {**name, "TimeToLiveSpecification": expiry}),
        ("UpdateContinuousBackups", {**name, **recovery}),
        ("DeleteTable", name),
        ("CreateTable", table_request(table, "pk:S")),
    ]


# These name no table, or are tested by themselves below.
OTHERS = {"ListTables", "DescribeLimits", "DescribeEndpoints", "ListBackups", "ListExports"}
OTHERS |= {"ListImports", "ListGlobalTables", "ListContributorInsights"}
OPEN_TO_READERS = {"Overview", "DescribeMap", "Hot", "ExportItems"}
OPEN_TO = {"reader": OPEN_TO_READERS, "writer": OPEN_TO_READERS | {"ImportItems"}}


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    keys = write_keys(tmp_path_factory.mktemp("keys") / "keys")
    with Server("--memory", "--shards", 3, "--keys", keys) as server:
        admin = Signer(server, "admin")
        for table in ["app-first", "app-second", "exact", "exactly", "a-private", "private"]:
            admin.call("CreateTable", **table_request(table, "pk:S"))
            admin.call("PutItem", TableName=table, Item=ITEM)
        yield server


def outcome(signer, operation, request):
    """A batch of statements reports each one's error in a reply of its own."""
    try:
        reply = signer.call(operation, **request)
    except ApiError as error:
        return error.name
    if operation == "BatchExecuteStatement" and "Error" in reply["Responses"][-1]:
        return reply["Responses"][-1]["Error"]["Code"] + "Exception"
    return "ok"


def assert_denied(signer, requests):
    for operation, request in requests:
        assert outcome(signer, operation, request) == DENIED, (operation, request)


def assert_untouched(server, *tables):
    for table in tables:
        assert Signer(server, "admin").call("GetItem", TableName=table, Key=KEY)["Item"] == ITEM


def test_every_operation_is_tried(keyed):
    tried = {operation for operation, _ in reads("") + writes("")} | OTHERS
    model = boto3_session()._session.get_service_model("dynamodb")
    for operation in set(model.operation_names) - tried:
        assert Signer(keyed, "admin").outcome(operation) == UNKNOWN, operation


def test_a_read_key_reads_and_never_writes(keyed):
    for name in ["reader", "app-reader"]:
        for operation, request in reads("app-second"):
            assert outcome(Signer(keyed, name), operation, request) == "ok", operation
        assert_denied(Signer(keyed, name), writes("app-second"))
    assert_untouched(keyed, "app-first", "app-second")


@pytest.mark.parametrize("table", ["private", "exactly", "absent"])
@pytest.mark.parametrize("name", ["app-admin", "app-writer", "no-tables"])
def test_other_tables_are_out_of_reach(keyed, name, table):
    assert_denied(Signer(keyed, name), reads(table) + writes(table))
    assert_untouched(keyed, "app-first", "private", "exactly")


def test_a_write_key_has_the_whole_api_on_its_tables(keyed):
    writer = Signer(keyed, "app-writer")
    writer.call("CreateTable", **table_request("app-own", "pk:S"))
    for operation, request in writes("app-own"):
        assert outcome(writer, operation, request) == "ok", operation
    writer.call("DeleteTable", TableName="app-own")
    writer.call("PutItem", TableName="app-first", Item=ITEM)


def test_lists_show_only_the_keys_tables(keyed):
    own = ["app-first", "app-second", "exact"]
    pages = Signer(keyed, "app-writer").client().get_paginator("list_tables").paginate(Limit=1)
    assert [page["TableNames"] for page in pages] == [[name] for name in own]
    assert Signer(keyed, "no-tables").call("ListTables") == {"TableNames": []}
    overview = Signer(keyed, "app-writer").call("Cleave_1.Overview")
    assert list(overview["tables"]) == own
    assert not any("location" in shard for shard in overview["shards"])
    assert all("id" in shard for shard in overview["shards"]), "the console colours by it"
    assert list(Signer(keyed, "app-admin").call("Cleave_1.ListMoves")["tables"]) == own[:2]


def test_indexes_and_streams_go_with_their_table(keyed):
    admin, reader = Signer(keyed, "admin"), Signer(keyed, "app-reader")
    index = {
        "IndexName": "again",
        "KeySchema": [{"AttributeName": "pk", "KeyType": "HASH"}],
        "Projection": {"ProjectionType": "ALL"},
    }
    options = {
        "GlobalSecondaryIndexes": [index],
        "StreamSpecification": {"StreamEnabled": True, "StreamViewType": "NEW_IMAGE"},
    }
    for table, expected in [("app-streamed", "ok"), ("streamed", DENIED)]:
        created = admin.call("CreateTable", **table_request(table, "pk:S", **options))
        assert (
            Signer(keyed, "app-writer").outcome("PutItem", TableName=table, Item=ITEM) == expected
        )
        stream = {"StreamArn": created["TableDescription"]["LatestStreamArn"]}
        (shard, *_) = admin.call(f"{STREAMS}.DescribeStream", **stream)["StreamDescription"][
            "Shards"
        ]
        start = {**stream, "ShardId": shard["ShardId"], "ShardIteratorType": "TRIM_HORIZON"}
        for operation, request in [
            ("Scan", {"TableName": table, "IndexName": "again"}),
            ("ExecuteStatement", {"Statement": f'SELECT * FROM "{table}"."again"'}),
            (f"{STREAMS}.ListStreams", {"TableName": table}),
            (f"{STREAMS}.DescribeStream", stream),
            (f"{STREAMS}.GetShardIterator", start),
            (f"{STREAMS}.GetRecords", admin.call(f"{STREAMS}.GetShardIterator", **start)),
        ]:
            assert reader.outcome(operation, **request) == expected, operation
    listed = reader.call(f"{STREAMS}.ListStreams")["Streams"]
    assert [stream["TableName"] for stream in listed] == ["app-streamed"]
    for table in ["app-streamed", "streamed"]:
        admin.call("DeleteTable", TableName=table)


def test_a_token_is_no_way_around(keyed):
    put = {"Put": {"TableName": "private", "Item": ITEM}}
    request = {"TransactItems": [put], "ClientRequestToken": "once"}
    Signer(keyed, "admin").call("TransactWriteItems", **request)
    for name in ["reader", "app-writer"]:
        assert Signer(keyed, name).outcome("TransactWriteItems", **request) == DENIED


def admin_operations():
    source = (REPOSITORY / "src/api/admin/admin.c").read_text()
    names = set(re.findall(r'\{"(\w+)",', source))
    assert {"Status", "DrainShard", "Repartition"} <= names
    return sorted(names)


@pytest.mark.parametrize("name", ["writer", "reader"])
def test_commands_need_an_admin_key(keyed, name):
    for operation in set(admin_operations()) - OPEN_TO[name]:
        assert Signer(keyed, name).outcome(f"Cleave_1.{operation}") == DENIED, operation


def test_an_admin_of_some_tables_has_no_others_and_not_the_cluster(keyed):
    admin = Signer(keyed, "app-admin")
    request = {"table": "private", "key": ["a"], "partitioning": "range"}
    for operation in set(admin_operations()) - {"Overview", "Hot", "ListMoves"}:
        assert admin.outcome(f"Cleave_1.{operation}", **request) == DENIED, operation
    assert "shard" in admin.call("Cleave_1.Locate", table="app-first", key=["a"])
