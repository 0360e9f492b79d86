"""PartiQL statements, alone, in batches and in transactions."""

import base64

import pytest
from harness import N, S, refusal

HASHED = {"cleave:partitioning": "hash"}
INVALID = "ValidationException"
FAILED = "ConditionalCheckFailedException"


class Table:
    """Runs statements in which $T stands for its name."""

    def __init__(self, server, name):
        self.server, self.name = server, name

    def statement(self, text, **more):
        return {"Statement": text.replace("$T", f'"{self.name}"'), **more}

    def page(self, text, **more):
        return self.server.call("ExecuteStatement", **self.statement(text, **more))

    def pages(self, text, **more):
        pages = [self.page(text, **more)]
        while "NextToken" in pages[-1]:
            pages.append(self.page(text, **more, NextToken=pages[-1]["NextToken"]))
        return [page["Items"] for page in pages]

    def run(self, text, **more):
        return sum(self.pages(text, **more), [])

    def batch(self, *texts, **more):
        statements = [self.statement(text, **more) for text in texts]
        return self.server.call("BatchExecuteStatement", Statements=statements)["Responses"]

    def transaction(self, *texts, **more):
        statements = [self.statement(text) for text in texts]
        return self.server.call("ExecuteTransaction", TransactStatements=statements, **more)[
            "Responses"
        ]

    def explain(self, text):
        lines = {}
        for item in self.run(text):
            plain = {name: value.get("S") or int(value["N"]) for name, value in item.items()}
            lines.setdefault(plain["topic"], []).append(plain)
        return lines


@pytest.fixture
def plain(server, make_table):
    return Table(server, make_table("pk:S", "sk:N"))


@pytest.fixture
def readings(server, make_table):
    """Ten sensors, whose 200 times interleave."""
    table = Table(server, make_table("sensor:N", "t:N", tags=HASHED))
    server.put_items(table.name, [{"sensor": N(t % 10), "t": N(t)} for t in range(2000)])
    return table


def test_insert_update_and_delete(plain):
    key = "pk = 'a' AND sk = 1"
    item = {"pk": S("a"), "sk": N(1), "n": N(5)}
    assert plain.run("INSERT INTO $T VALUE {'pk': ?, 'sk': 1, 'n': 5}", Parameters=[S("a")]) == []
    with refusal("DuplicateItemException"):
        plain.run("INSERT INTO $T VALUE {'pk': 'a', 'sk': 1}")
    with refusal(FAILED) as errors:
        plain.run(
            f"UPDATE $T SET n = 0 WHERE {key} AND n > 5",
            ReturnValuesOnConditionCheckFailure="ALL_OLD",
        )
    assert errors[0].body["Item"] == item
    updated = plain.run(f"UPDATE $T SET n = n + 1 WHERE {key} RETURNING MODIFIED NEW *")
    assert updated == [{"n": N(6)}]
    with refusal(FAILED):
        plain.run(f"DELETE FROM $T WHERE {key} AND n = 5")
    deleted = plain.run(f"DELETE FROM $T WHERE {key} AND n = 6 RETURNING ALL OLD *")
    assert deleted == [{**item, "n": N(6)}]
    assert plain.run(f"DELETE FROM $T WHERE {key} AND n = 6 RETURNING ALL OLD *") == []
    with refusal(FAILED):
        plain.run(f"UPDATE $T SET n = 1 WHERE {key}")
    assert plain.run("SELECT * FROM $T") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("UPDATE $T SET n = 1 WHERE pk = 'a'", "mandatory equality on all key attributes"),
        ("DELETE FROM $T WHERE pk = 'a' AND sk IN [1, 2]", "mandatory equality"),
        ("DELETE FROM $T", "mandatory equality"),
        ("UPDATE $T SET sk = 2 WHERE pk = 'a' AND sk = 1", "part of the key"),
        ("INSERT INTO $T VALUE {'pk': 'a'}", "Missing the key sk"),
        ("SELECT * FROM $T WHERE pk = 1", "type does not match"),
        ('SELECT * FROM $T."absent"', "does not have the specified index"),
        ("EXISTS(SELECT * FROM $T WHERE pk = 'a' AND sk = 1 AND n = 1)", "ExecuteTransaction"),
        ("SELECT * FROM $T LIMIT 1", "DynamoDB does not support LIMIT"),
        ("SELECT * FROM $T ORDER BY sk", "DynamoDB does not support ORDER BY"),
        ("SELECT * FROM $T ORDER BY " + "a," * 16 + "a", "17 paths, but the limit is 16"),
        ("EXPLAIN SELECT * FROM $T", "DynamoDB does not support EXPLAIN"),
    ],
)
def test_refusals(plain, text, message):
    with refusal(INVALID, message):
        plain.run(text)


def test_a_message_shows_only_the_start_of_a_long_name(plain):
    with refusal(INVALID, "under root." + "x" * 255 + "[0][0]"):
        plain.run("INSERT INTO $T VALUE {'a': {?: [[1e999]]}}", Parameters=[S("x" * 60000)])


def test_limit_counts_items_read_and_limit_in_the_statement_counts_items_returned(readings):
    pages = readings.pages("SELECT t FROM $T WHERE sensor = 0 AND t <> 10 LIMIT 4", Limit=2)
    assert pages == [[{"t": N(0)}], [{"t": N(20)}, {"t": N(30)}], [{"t": N(40)}]]


def test_a_token_serves_only_its_statement(readings):
    token = readings.page("SELECT * FROM $T", Limit=1)["NextToken"]
    with refusal(INVALID, "NextToken does not match"):
        readings.page("SELECT t FROM $T", NextToken=token)
    raw = base64.b64decode(token)
    for damaged in [raw[:5], raw[:-1], raw + b"x", raw[:-1] + bytes([raw[-1] ^ 1])]:
        with refusal(INVALID, "NextToken"):
            readings.page("SELECT * FROM $T", NextToken=base64.b64encode(damaged).decode())
    with refusal(INVALID, "Invalid NextToken"):
        readings.page("SELECT * FROM $T", NextToken="not base64")


def test_the_best_k_on_a_sort_key_are_pushed_down(readings):
    text = "SELECT t FROM $T ORDER BY t DESC LIMIT 5"
    assert readings.run(text) == [{"t": N(t)} for t in range(1999, 1994, -1)]
    assert readings.explain(f"EXPLAIN ANALYZE {text}")["total"][0]["rows_read"] < 200


def test_a_sort_pages_at_a_megabyte_and_puts_missing_values_last(server, make_table):
    table = Table(server, make_table("pk:N", tags=HASHED))
    items = [{"pk": N(i), "v": N(i * 7 % 30), "text": S("x" * 100_000)} for i in range(30)]
    server.put_items(table.name, [*items, {"pk": N(-1)}])
    pages = table.pages("SELECT * FROM $T ORDER BY v DESC")
    assert [len(page) for page in pages] == [11, 11, 9]
    assert [item.get("v") for item in sum(pages, [])] == [*map(N, range(29, -1, -1)), None]


def test_explain_says_which_shards_and_why(server, readings):
    one = readings.explain("EXPLAIN SELECT * FROM $T WHERE sensor = 3")
    shard = server.cli_json("locate", readings.name, 3, 3)["shard"]
    assert one["scheme"][0]["detail"] == "hash (xxh3, fixed:4096)"
    assert one["shards"][0]["detail"] == f"1 of 4: {shard}"
    assert "names each partition key" in one["why"][0]["detail"]
    assert "total" not in one

    every = readings.explain("EXPLAIN ANALYZE SELECT * FROM $T WHERE sensor >= 5")
    assert every["shards"][0]["detail"] == "4 of 4: s1, s2, s3, s4"
    assert sum(line["rows_read"] for line in every["shard"]) == 1000
    slowest = max(every["shard"], key=lambda line: line["time_us"])
    assert every["slowest"][0]["detail"] == slowest["detail"]
    assert every["total"][0]["detail"] == "1000 items returned"


def test_members_of_a_batch_fail_alone(plain):
    plain.run("INSERT INTO $T VALUE {'pk': 'a', 'sk': 1}")
    plain.run("INSERT INTO $T VALUE {'pk': 'b', 'sk': 1}")
    responses = plain.batch(
        "INSERT INTO $T VALUE {'pk': 'a', 'sk': 1}",
        "UPDATE $T SET n = 1 WHERE pk = 'b' AND sk = 1 AND n = 0",
        "INSERT INTO $T VALUE {'pk': 'c', 'sk': 1}",
        "DELETE FROM absent WHERE pk = 'a'",
        "DELTE",
        ReturnValuesOnConditionCheckFailure="ALL_OLD",
    )
    codes = [response.get("Error", {}).get("Code") for response in responses]
    assert codes == [
        "DuplicateItem",
        "ConditionalCheckFailed",
        None,
        "ResourceNotFound",
        "ValidationError",
    ]
    assert responses[1]["Error"]["Item"] == {"pk": S("b"), "sk": N(1)}
    found, filtered, unkeyed = plain.batch(
        "SELECT pk FROM $T WHERE pk = 'c' AND sk = 1",
        "SELECT pk FROM $T WHERE pk = 'b' AND sk = 1 AND n = 1",
        "SELECT pk FROM $T WHERE pk = 'a'",
    )
    assert found == {"TableName": plain.name, "Item": {"pk": S("c")}}
    assert filtered == {"TableName": plain.name}
    assert "must specify the primary key" in unkeyed["Error"]["Message"]


def test_a_batch_that_is_refused_writes_nothing(plain):
    insert = "INSERT INTO $T VALUE {'pk': 'a', 'sk': 1}"
    with refusal(INVALID, "duplicates"):
        plain.batch(insert, "DELETE FROM $T WHERE pk = 'a' AND sk = 1.0")
    with refusal(INVALID, "Read and write requests together"):
        plain.batch(insert, "SELECT * FROM $T WHERE pk = 'a' AND sk = 2")
    with refusal(INVALID, "less than or equal to 25"):
        plain.batch(*[insert] * 26)
    assert plain.run("SELECT * FROM $T") == []


def test_a_transaction_writes_all_or_nothing(plain):
    key = "pk = 'a' AND sk = 1"
    plain.run("INSERT INTO $T VALUE {'pk': 'a', 'sk': 1, 'n': 1}")
    others = [
        "INSERT INTO $T VALUE {'pk': 'b', 'sk': 1}",
        "DELETE FROM $T WHERE pk = 'absent' AND sk = 1 AND n = 1",
    ]
    with refusal("TransactionCanceledException", "[None, None, ConditionalCheckFailed]"):
        plain.transaction(*others, f"EXISTS(SELECT * FROM $T WHERE {key} AND n = 2)")
    assert len(plain.run("SELECT * FROM $T")) == 1
    assert plain.transaction(*others, f"EXISTS(SELECT * FROM $T WHERE {key} AND n = 1)") == []
    for _ in range(2):
        plain.transaction(f"UPDATE $T SET n = n + 1 WHERE {key}", ClientRequestToken=plain.name)
    assert plain.transaction(
        f"SELECT n FROM $T WHERE {key}",
        "SELECT pk FROM $T WHERE pk = 'b' AND sk = 1",
        "SELECT pk FROM $T WHERE pk = 'c' AND sk = 1",
    ) == [{"Item": {"n": N(2)}}, {"Item": {"pk": S("b")}}, {}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SELECT * FROM $T WHERE pk = 'b' AND sk = 1", "both read and write"),
        ("SELECT * FROM $T WHERE pk = 'b'", "[1]: Select statements within ExecuteTransaction"),
        ("DELETE FROM $T WHERE pk = 'a' AND sk = 1", "multiple operations on one item"),
        ("DELETE FROM $T WHERE pk = 'b' AND sk = 1 RETURNING ALL OLD *", "[1]: RETURNING"),
        ("EXISTS(SELECT * FROM $T WHERE pk = 'b' AND sk = 1)", "an attribute outside the key"),
    ],
)
def test_a_transaction_refuses(plain, text, message):
    with refusal(INVALID, message):
        plain.transaction("INSERT INTO $T VALUE {'pk': 'a', 'sk': 1}", text)
    assert plain.run("SELECT * FROM $T") == []


def test_a_batch_of_reads_answers_each_in_its_place(readings):
    times = [1999, 2000, 7, 12]
    texts = [f"SELECT t FROM $T WHERE sensor = {t % 10} AND t = {t}" for t in times]
    for consistent in (False, True):
        responses = readings.batch(*texts, ConsistentRead=consistent)
        found = [response.get("Item") for response in responses]
        assert found == [{"t": N(1999)}, None, {"t": N(7)}, {"t": N(12)}]
        assert all(response["TableName"] == readings.name for response in responses)
