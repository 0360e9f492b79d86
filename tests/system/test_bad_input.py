"""Requests that are malformed, oversized or strangely sent: each gets an answer that names the
cause, and the server carries on."""

import copy
import gzip
import json
import zlib

import pytest
from harness import ApiError, N, S, index_request, table_request

MIB = 1024 * 1024
STREAMS = "DynamoDBStreams_20120810."


@pytest.fixture
def connection(server):
    with server.connect() as opened:
        yield opened


def error_of(response):
    error = ApiError(response)
    return error.status, error.name, error.message


@pytest.mark.parametrize(
    ("body", "name", "text"),
    [
        (b"", "SerializationException", "empty"),
        (b'{"TableName": ', "SerializationException", "Malformed JSON"),
        (b'{"TableName": "\xff"}', "SerializationException", "UTF-8"),
        (b'{"TableName": "\\ud800"}', "SerializationException", "Malformed JSON"),
        (b"[]", "SerializationException", "must be a JSON object"),
        (b'{"TableName": 5}', "SerializationException", "Expected a string for tableName"),
        (b'{"TableName": "abc", "Item": []}', "SerializationException", "an object for item"),
        (b'{"TableName": "abc", "Item": {"a": "b"}}', "SerializationException", "AttributeValue"),
        (b'{"TableName": "abc", "Item": {"a": {"B": "!"}}}', "SerializationException", "ase64"),
        (b'{"TableName": "abc", "Item": {"a": {}}}', "ValidationException", "is empty"),
        (b'{"TableName": "abc"}', "ValidationException", "Value null at 'item'"),
        (b'{"TableName": "a\\u0000bc"}', "ValidationException", "regular expression pattern"),
        pytest.param(b"[" * 100_000 + b"]" * 100_000, "ValidationException", "Nesting", id="deep"),
    ],
)
def test_a_malformed_body(connection, body, name, text):
    status, actual_name, message = error_of(connection.request("PutItem", body))
    assert (status, actual_name) == (400, name) and text in message
    assert connection.request("ListTables", {}).status == 200


def test_the_nesting_limit_is_exact(connection, make_table):
    table, value = make_table("pk:S"), S("leaf")
    for _ in range(31):
        value = {"L": [value]}
    connection.call("PutItem", TableName=table, Item={"pk": S("a"), "v": value})
    with pytest.raises(ApiError, match="Nesting Levels have exceeded supported limits"):
        connection.call("PutItem", TableName=table, Item={"pk": S("a"), "v": {"L": [value]}})


def test_an_oversized_body(server):
    with server.connect() as connection:
        status, _, message = error_of(connection.request("PutItem", b" " * (16 * MIB + 1)))
        assert status == 413 and "larger than" in message
    with server.connect() as connection:
        packed = gzip.compress(b" " * (17 * MIB), 1)
        status, _, message = error_of(
            connection.request("PutItem", packed, {"Content-Encoding": "gzip"})
        )
        assert status == 413 and "inflates" in message


def test_a_message_stays_short_however_much_is_wrong(connection):
    request = table_request("abc", "a:S", KeySchema=[{"KeyType": "é" * 5000}] * 200)
    status, _, message = error_of(connection.request("CreateTable", request))
    assert status == 400 and len(message) < 100_000


@pytest.mark.parametrize("change", [{"paused": "true"}, {"throttle": -1}, {"throttle": "5"}])
def test_a_mistaken_control_of_moves_is_not_taken_as_full_speed(connection, change):
    assert connection.request("Cleave_1.ControlMoves", change).status == 400


def test_unknown_operations(connection):
    for target, text in (
        (None, "no X-Amz-Target"),
        ("Fly", "Unknown operation"),
        ("CreateBackup", "Cleave does not support CreateBackup"),
    ):
        status, name, message = error_of(connection.request(target, {}))
        assert (status, name) == (400, "UnknownOperationException") and text in message


def test_every_operation_of_the_sdk_is_served_or_refused_by_name(server, connection):
    for service in ("dynamodb", "dynamodbstreams"):
        model = server.client(service).meta.service_model
        for operation in model.operation_names:
            response = connection.request(f"{model.metadata['targetPrefix']}.{operation}", {})
            assert response.status in (200, 400), operation
            assert b"Unknown operation" not in response.body


def places(value):
    """Each container in a JSON value, with each of its keys or indexes."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def sample_requests(table, arn):
    key = {"pk": S("a")}
    item = {**key, "m": {"M": {"l": {"L": [N(1), {"SS": ["x"]}, {"B": "AA=="}]}}}}
    names = {"ExpressionAttributeNames": {"#n": "n"}}
    values = {"ExpressionAttributeValues": {":v": N(1)}}
    report = {"ReturnConsumedCapacity": "INDEXES", "ReturnItemCollectionMetrics": "SIZE"}
    at = {"TableName": table, "Key": key}
    units = {"ProvisionedThroughput": {"ReadCapacityUnits": 1, "WriteCapacityUnits": 1}}
    expected = {"n": {"ComparisonOperator": "IN", "AttributeValueList": [N(1)]}}
    updates = {"n": {"Action": "ADD", "Value": N(1)}}
    index = index_request("idx", "g", include=["a"])
    stream = {"StreamSpecification": {"StreamEnabled": True, "StreamViewType": "KEYS_ONLY"}}
    local = {"LocalSecondaryIndexes": [index_request("local", "pk", "g")]}
    index_updates = [{"Create": index}, {"Update": {"IndexName": "a.b"}}, {"Delete": index}]
    expiry = {"Enabled": True, "AttributeName": "ttl"}
    actions = [
        {"Put": {"TableName": table, "Item": {"pk": S("b")}}},
        {"Update": {**at, "UpdateExpression": "REMOVE n", "ConditionExpression": "n > m"}},
    ]
    shard = {"StreamArn": f"{arn}/stream/x", "ShardId": "s", "SequenceNumber": "1"}
    return [
        ("TransactWriteItems", {"TransactItems": actions, "ClientRequestToken": "t", **report}),
        ("TransactGetItems", {"TransactItems": [{"Get": {**at, "ProjectionExpression": "n"}}]}),
        ("CreateTable", table_request(table, "pk:S", "sk:S", indexed=["g:S"], **local, **stream)),
        ("UpdateTable", {"TableName": table, "GlobalSecondaryIndexUpdates": index_updates}),
        ("UpdateTimeToLive", {"TableName": table, "TimeToLiveSpecification": expiry}),
        (f"{STREAMS}ListStreams", {"TableName": table, "ExclusiveStartStreamArn": arn, "Limit": 1}),
        (f"{STREAMS}DescribeStream", {**shard, "ShardFilter": {"Type": "CHILD_SHARDS"}}),
        (f"{STREAMS}GetShardIterator", {**shard, "ShardIteratorType": "AT_SEQUENCE_NUMBER"}),
        ("PutItem", {"TableName": table, "Item": item, "ReturnValues": "ALL_OLD", **report}),
        ("GetItem", {**at, "ProjectionExpression": "#n", "ConsistentRead": True, **names}),
        ("GetItem", {**at, "AttributesToGet": ["n"]}),
        ("UpdateItem", {**at, "UpdateExpression": "ADD #n :v", **names, **values}),
        ("UpdateItem", {**at, "AttributeUpdates": updates}),
        ("DeleteItem", {**at, "Expected": expected, "ConditionalOperator": "OR"}),
        ("BatchGetItem", {"RequestItems": {table: {"Keys": [key], "ConsistentRead": True}}}),
        ("BatchWriteItem", {"RequestItems": {table: [{"PutRequest": {"Item": key}}]}, **report}),
        ("BatchWriteItem", {"RequestItems": {table: [{"DeleteRequest": {"Key": key}}]}}),
        ("CreateTable", table_request(table, "pk:S", tags={"a": "b"}, BillingMode=None, **units)),
        ("UpdateTable", {"TableName": table, "WarmThroughput": {"ReadUnitsPerSecond": 1}}),
        ("ListTables", {"Limit": 1, "ExclusiveStartTableName": table}),
        ("TagResource", {"ResourceArn": arn, "Tags": [{"Key": "a", "Value": "b"}]}),
        ("UntagResource", {"ResourceArn": arn, "TagKeys": ["a"]}),
        ("GetResourcePolicy", {"ResourceArn": arn}),
    ]


def test_any_member_of_any_request_may_be_of_any_type(start_server):
    server = start_server("--memory")
    arn = server.create_table("target", "pk:S")["TableArn"]
    strangers = [None, True, -1, 2**63, 1.5, "", "\0", [], [None], [[]], {}, {"": None}]
    with server.connect() as connection:
        for operation, sample in sample_requests("target", arn):
            request = copy.deepcopy(sample)
            for container, key in list(places(request)):
                original = container[key]
                for stranger in strangers:
                    container[key] = stranger
                    response = connection.request(operation, request)
                    assert response.status in (200, 400), (operation, request, response.body)
                    assert isinstance(response.json(), dict)
                container[key] = original


def test_expect_100_continue(connection):
    connection.send("ListTables", b"", {"Expect": "100-continue", "Content-Length": 2})
    assert connection.receive().status == 100
    connection.socket.sendall(b"{}")
    assert "TableNames" in connection.receive().json()


def test_lower_case_headers_and_an_indented_body(connection):
    body = json.dumps({"Limit": 1}, indent="\t").encode()
    headers = dict.fromkeys(("Host", "Content-Type", "Content-Length")) | {
        "host": connection.authority,
        "content-type": "application/x-amz-json-1.0",
        "content-length": len(body),
        "x-amz-target": "DynamoDB_20120810.ListTables",
    }
    assert "TableNames" in connection.request(None, body, headers).json()


@pytest.mark.parametrize(
    ("encoding", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress)]
)
def test_compressed_requests_and_checksummed_responses(connection, make_table, encoding, pack):
    table, item = make_table("pk:S"), {"pk": S("ñ🚀")}
    body = json.dumps({"TableName": table, "Item": item}).encode()
    assert connection.request("PutItem", pack(body), {"Content-Encoding": encoding}).status == 200
    good = connection.request("GetItem", {"TableName": table, "Key": item})
    bad = connection.request("PutItem", body, {"Content-Encoding": encoding})
    assert good.json() == {"Item": item} and bad.status == 400
    for response in (good, bad):
        assert response.headers["x-amz-crc32"] == str(zlib.crc32(response.body))


def test_other_origins_are_refused_by_default(connection):
    origin = {"Origin": "https://pages.example"}
    preflight = {**origin, "Access-Control-Request-Method": "POST"}
    for response in (
        connection.request("ListTables", {}, origin),
        connection.request(None, b"", preflight, line="OPTIONS / HTTP/1.1"),
        connection.request("ListTables", {}, {"Host": "rebound.example"}),
    ):
        assert response.status == 403
        assert not any(name.startswith("access-control-") for name in response.headers)
