"""TransactWriteItems and TransactGetItems."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import ApiError, N, S, refusal

INVALID = "ValidationException"
CANCELLED = "TransactionCanceledException"


def key(number):
    return {"pk": N(number)}


def put(table, number, **options):
    return {"Put": {"TableName": table, "Item": key(number), **options}}


def add(table, number, amount, **options):
    values = {"ExpressionAttributeValues": {":n": N(amount)}}
    target = {"TableName": table, "Key": key(number)}
    return {"Update": {**target, "UpdateExpression": "ADD n :n", **values, **options}}


def get(table, number, **options):
    return {"Get": {"TableName": table, "Key": key(number), **options}}


def write(server, *actions, **options):
    return server.call("TransactWriteItems", TransactItems=actions, **options)


def reasons(error):
    return [reason["Code"] for reason in error.body["CancellationReasons"]]


@pytest.fixture
def table(make_table):
    return make_table("pk:N")


def test_all_four_actions_across_tables(server, table, make_table):
    other = make_table("pk:N")
    server.put_items(table, [key(1), key(2)])
    check = {"TableName": table, "Key": key(2), "ConditionExpression": "attribute_exists(pk)"}
    reply = write(
        server,
        {"Delete": {"TableName": table, "Key": key(1)}},
        {"ConditionCheck": check},
        put(other, 1),
        add(table, 3, 5),
        ReturnConsumedCapacity="TOTAL",
    )
    assert reply["ConsumedCapacity"] == [
        {"TableName": table, "CapacityUnits": 6, "WriteCapacityUnits": 6},
        {"TableName": other, "CapacityUnits": 2, "WriteCapacityUnits": 2},
    ]
    gets = [get(table, 1), get(table, 2), get(other, 1), get(table, 3, ProjectionExpression="n")]
    assert server.call("TransactGetItems", TransactItems=gets) == {
        "Responses": [{}, {"Item": key(2)}, {"Item": key(1)}, {"Item": {"n": N(5)}}]
    }


def test_a_cancellation_gives_each_reason_and_changes_nothing(server, table):
    held = [key(1), {**key(2), "n": S("text")}]
    server.put_items(table, held)
    create = {"ConditionExpression": "attribute_not_exists(pk)"}
    reports = {"ReturnValuesOnConditionCheckFailure": "ALL_OLD"}
    with refusal(CANCELLED, "[None, ConditionalCheckFailed, ValidationError]") as errors:
        write(server, put(table, 0, **create), put(table, 1, **create, **reports), add(table, 2, 1))
    assert errors[0].body["CancellationReasons"][:2] == [
        {"Code": "None"},
        {
            "Code": "ConditionalCheckFailed",
            "Message": "The conditional request failed",
            "Item": key(1),
        },
    ]
    with refusal(CANCELLED, "[None, ValidationError]"):
        write(server, put(table, 0), put(table, 1, Item={"pk": S("1")}))
    assert server.items("Scan", TableName=table) == held


def test_requests_that_are_refused_whole(server, table):
    large = [put(table, i, Item={**key(i), "v": S("x" * 390_000)}) for i in range(11)]
    sets = {"UpdateExpression": "SET v = :v", "ExpressionAttributeValues": {":v": S("x" * 390_000)}}
    for actions, text in (
        ([], "greater than or equal to 1"),
        ([put(table, i) for i in range(101)], "less than or equal to 100"),
        ([put(table, 1), add(table, "1.0", 1)], "multiple operations on one item"),
        ([put(table, 1), {}], "can only contain one of"),
        ([put(table, 1) | add(table, 2, 1)], "can only contain one of"),
        ([{"ConditionCheck": {"TableName": table, "Key": key(1)}}], "conditionExpression"),
        ([put("bad!", 1)], "'transactItems.1.member.put.tableName'"),
        (large, "4 MB"),
        ([add(table, i, 0, **sets) for i in range(11)], "4 MB"),
    ):
        with refusal(INVALID, text):
            write(server, *actions)
    with refusal("ResourceNotFoundException"):
        write(server, put(table, 1), put("missing", 1))
    assert server.items("Scan", TableName=table) == []
    write(server, *(put(table, i) for i in range(100)))
    assert len(server.items("Scan", TableName=table)) == 100


def test_a_token_makes_a_request_count_once(start_server, tmp_path):
    server = start_server("--data", tmp_path / "data", "--shards", 4)
    server.create_table("visits", "pk:N")
    tags = put("visits", 2, Item={**key(2), "tags": {"SS": ["a", "b"]}})
    write(server, add("visits", 1, 1), tags, ClientRequestToken="once")
    server.restart()

    tags["Put"]["Item"]["tags"]["SS"].reverse()
    again = {"TransactItems": [add("visits", 1, 1), tags], "ClientRequestToken": "once"}
    with server.connect() as connection:
        respelt = json.dumps(again, sort_keys=True, indent=1).encode()
        assert connection.request("TransactWriteItems", respelt).status == 200
    for actions in ([add("visits", 1, 2), tags], [tags, add("visits", 1, 1)], [tags]):
        with refusal("IdempotentParameterMismatchException"):
            write(server, *actions, ClientRequestToken="once")
    assert server.get("visits", key(1))["n"] == N(1)


def test_racing_repeats_of_a_token_count_once(server, table):
    request = {"TransactItems": [add(table, 1, 1), add(table, 2, 1)], "ClientRequestToken": table}
    responses = server.race([("TransactWriteItems", request)] * 8)
    assert [response.status for response in responses] == [200] * 8
    assert [item["n"] for item in server.items("Scan", TableName=table)] == [N(1), N(1)]


def test_one_of_eight_racing_creators_wins(server, table):
    for number in range(10):
        create = put(table, number, ConditionExpression="attribute_not_exists(pk)")
        requests = [{"TransactItems": [create, add(table, -1 - i, 1)]} for i in range(8)]
        responses = server.race([("TransactWriteItems", request) for request in requests])
        losers = [ApiError(response) for response in responses if response.status != 200]
        assert [reasons(error) for error in losers] == [["ConditionalCheckFailed", "None"]] * 7
    wins = [int(item["n"]["N"]) for item in server.items("Scan", TableName=table) if "n" in item]
    assert sum(wins) == 10


def test_every_snapshot_of_transfers_has_the_same_total(server, table):
    accounts = range(6)
    server.put_items(table, [{**key(i), "n": N(100)} for i in accounts])

    def transfer_and_audit(seed):
        choose = random.Random(seed)
        for _ in range(40):
            (payer, payee), amount = choose.sample(accounts, 2), choose.randint(1, 9)
            write(server, add(table, payer, -amount), add(table, payee, amount))
            read = server.call("TransactGetItems", TransactItems=[get(table, i) for i in accounts])
            assert sum(int(found["Item"]["n"]["N"]) for found in read["Responses"]) == 600

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(transfer_and_audit, range(4)))
