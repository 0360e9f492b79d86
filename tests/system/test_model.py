"""Random operations give the same answers on one shard, on several under each scheme, and in a
dictionary. CLEAVE_SEEDS=N runs more seeds."""

import operator
import os
import random
from decimal import Decimal

import pytest
from harness import ApiError, N, S, Server

SEEDS = range(int(os.environ.get("CLEAVE_SEEDS", 2)))
STEPS = 400
TABLE = "model"

USERS = ["a", "a\0", "a\1b", "ab", "b", "m", "z", "é", "～", "🚀"]
TIMES = [Decimal(text) for text in ("-1E20", "-2", "-0.5", "0", "0.5", "2", "10", "1E20")]
SCHEMES = [
    {"cleave:placement": "fixed:4096"},
    {"cleave:placement": "fixed:7", "cleave:hash": "cassandra-murmur3"},
    {"cleave:placement": "ring:8"},
    {"cleave:placement": "random-ring:2"},
    {"cleave:partitioning": "range", "cleave:split-at": "ab m é"},
]
COMPARISONS = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
FAILED = "ConditionalCheckFailedException"


def number(value):
    return N(f"{value:f}")


def key_json(key):
    return {"pk": S(key[0]), "sk": number(key[1])}


def item_json(key, attributes):
    """The model's attributes are all whole numbers."""
    return key_json(key) | {name: N(value) for name, value in attributes.items()}


class Model:
    """Each step changes the dictionary, and returns a request and the answer that it should get.
    Python orders strings by code point, which is also the order of their UTF-8."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.items = {}

    def step(self):
        steps = [self.put, self.put, self.update, self.update, self.delete, self.get]
        steps += [self.batch_write, self.batch_get, self.query, self.query_across, self.scan]
        return self.random.choice(steps)()

    def keys(self, most):
        pairs = [(user, time) for user in USERS for time in TIMES]
        return self.random.sample(pairs, self.random.randint(1, most))

    def attributes(self):
        return {name: self.random.randrange(5) for name in "nv" if self.random.random() < 0.8}

    def stored(self, key):
        return item_json(key, self.items[key])

    def condition(self):
        """A condition's text, its values, and the same as a function of an item or None."""
        sign, limit = self.random.choice(list(COMPARISONS)), self.random.randrange(5)

        def compares(item):
            return item is not None and "n" in item and COMPARISONS[sign](item["n"], limit)

        return self.random.choice(
            [
                ("attribute_not_exists(pk)", {}, lambda item: item is None),
                ("attribute_exists(v)", {}, lambda item: item is not None and "v" in item),
                (f"n {sign} :limit", {":limit": N(limit)}, compares),
                (f"NOT n {sign} :limit", {":limit": N(limit)}, lambda item: not compares(item)),
            ]
        )

    def write(self, operation, key, after, request, values=None):
        before, values = self.items.get(key), values or {}
        request |= {"TableName": TABLE, "ReturnValues": "ALL_OLD"}
        passes = True
        if self.random.random() < 0.4:
            request["ConditionExpression"], more, holds = self.condition()
            values, passes = values | more, holds(before)
        if values:
            request["ExpressionAttributeValues"] = values
        if not passes:
            return operation, request, FAILED
        self.set(key, after)
        return operation, request, {} if before is None else {"Attributes": item_json(key, before)}

    def set(self, key, attributes):
        if attributes is None:
            self.items.pop(key, None)
        else:
            self.items[key] = attributes

    def put(self):
        [key], attributes = self.keys(1), self.attributes()
        return self.write("PutItem", key, attributes, {"Item": item_json(key, attributes)})

    def delete(self):
        [key] = self.keys(1)
        return self.write("DeleteItem", key, None, {"Key": key_json(key)})

    def update(self):
        [key], step = self.keys(1), self.random.randint(-2, 2)
        old = self.items.get(key, {})
        text, new = self.random.choice(
            [
                ("ADD n :step", old | {"n": old.get("n", 0) + step}),
                ("SET n = :step REMOVE v", {"n": step}),
                (
                    "SET v = if_not_exists(n, :step), n = :step",
                    {"v": old.get("n", step), "n": step},
                ),
            ]
        )
        request = {"Key": key_json(key), "UpdateExpression": text}
        return self.write("UpdateItem", key, new, request, {":step": N(step)})

    def get(self):
        [key] = self.keys(1)
        answer = {"Item": self.stored(key)} if key in self.items else {}
        return "GetItem", {"TableName": TABLE, "Key": key_json(key)}, answer

    def batch_write(self):
        writes = []
        for key in self.keys(10):
            self.set(key, self.attributes() if self.random.random() < 0.7 else None)
            if key in self.items:
                writes.append({"PutRequest": {"Item": self.stored(key)}})
            else:
                writes.append({"DeleteRequest": {"Key": key_json(key)}})
        return "BatchWriteItem", {"RequestItems": {TABLE: writes}}, {"UnprocessedItems": {}}

    def batch_get(self):
        keys = self.keys(30)
        found = [self.stored(key) for key in keys if key in self.items]
        request = {"RequestItems": {TABLE: {"Keys": [key_json(key) for key in keys]}}}
        return "BatchGetItem", request, {"Responses": {TABLE: found}, "UnprocessedKeys": {}}

    def read(self, operation, keys, request, values):
        """The answer is the items of all the pages."""
        request |= {"TableName": TABLE, "Limit": self.random.choice([3, 11, 1000])}
        if self.random.random() < 0.4:
            request["FilterExpression"], values[":least"] = "n >= :least", N(2)
            keys = [key for key in keys if self.items[key].get("n", 0) >= 2]
        if values:
            request["ExpressionAttributeValues"] = values
        if operation == "Query":
            request["ScanIndexForward"] = self.random.random() < 0.5
        ordered = sorted(keys, reverse=not request.get("ScanIndexForward", True))
        return operation, request, [self.stored(key) for key in ordered]

    def query(self):
        [(user, time)], sign = self.keys(1), self.random.choice(list(COMPARISONS))
        keys = [key for key in self.items if key[0] == user and COMPARISONS[sign](key[1], time)]
        request = {"KeyConditionExpression": f"pk = :user AND sk {sign} :time"}
        return self.read("Query", keys, request, {":user": S(user), ":time": number(time)})

    def query_across(self):
        low, high = sorted(self.random.choices(USERS, k=2))
        keys = [key for key in self.items if low <= key[0] <= high]
        request = {"KeyConditionExpression": "pk BETWEEN :low AND :high"}
        return self.read("Query", keys, request, {":low": S(low), ":high": S(high)})

    def scan(self):
        return self.read("Scan", list(self.items), {}, {})


def answer_of(server, table, operation, request):
    def rename(value, old, new):
        if isinstance(value, dict):
            return {new if k == old else k: rename(v, old, new) for k, v in value.items()}
        if isinstance(value, list):
            return [rename(element, old, new) for element in value]
        return new if value == old else value

    request = rename(request, TABLE, table)
    if operation in ("Query", "Scan"):
        return server.items(operation, **request)
    try:
        return rename(server.call(operation, **request), table, TABLE)
    except ApiError as error:
        return error.name


@pytest.fixture(scope="module")
def single_shard():
    with Server("--memory", "--shards", 1) as running:
        yield running


@pytest.mark.parametrize("seed", SEEDS)
def test_every_scheme_agrees_with_the_model(server, single_shard, make_table, table_name, seed):
    single_shard.create_table(table_name, "pk:S", "sk:N", tags=SCHEMES[0])
    subjects = [("one shard", single_shard, table_name)]
    subjects += [(tags, server, make_table("pk:S", "sk:N", tags=tags)) for tags in SCHEMES]
    model = Model(seed)
    for step in range(STEPS):
        operation, request, expected = model.step()
        for label, subject, table in subjects:
            actual = answer_of(subject, table, operation, request)
            assert actual == expected, (step, label, operation, request)
    for tags, subject, table in subjects[1:]:
        asked = subject.request("Scan", TableName=table).headers["x-cleave-shards"]
        assert int(asked) > 1, tags
