"""Every read gives the same pages on many shards, under any scheme and while rows move, as on one
shard. A model in Python says what the pages must add up to.

CLEAVE_QUERY_SEEDS=50 runs more seeds."""

import base64
import operator
import os
import random
from dataclasses import dataclass, field
from decimal import Decimal

import pytest
from harness import Server, index_request

SEEDS = range(int(os.environ.get("CLEAVE_QUERY_SEEDS", 1)))
READS = 90
READS_BETWEEN_CHANGES = 15

# Prefixes of one another, and the bytes that the key encoding escapes or cannot increment.
VALUES = {
    "S": ["\0", "\1", "A", "a", "a\0", "a\0b", "a\1", "ab", "abc", "b", "é", "～", "🚀"],
    "N": [Decimal(n) for n in "-1e9 -10 -2.5 -1 0 0.001 1 1.5 2 10 11 100 1e30".split()],  # noqa: SIM905
    "B": [bytes.fromhex(h) for h in "00 0000 01 0102 02 61 7f 80 fe feff ff ff00 ffff".split()],  # noqa: SIM905
}
COMPARISONS = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
LAYOUTS = {
    "fixed": (["p:S", "s:N"], {"cleave:partitioning": "hash"}),
    "ring": (["p:B", "s:B"], {"cleave:placement": "ring:8"}),
    "random-ring": (["p:N"], {"cleave:placement": "random-ring:4", "cleave:hash": "dynamo"}),
    "range": (["p:N", "s:S"], {"cleave:partitioning": "range", "cleave:split-at": "-1 1 2 11"}),
    "index": (["p:N", "s:S"], {"cleave:index:ordered:partitioning": "range"}),
    "tuples": (["p:S", "q:N:HASH", "s:N", "t:B"], {"cleave:partitioning": "hash"}),
}


def typed(value):
    if isinstance(value, bytes):
        return {"B": base64.b64encode(value).decode()}
    return {"S": value} if isinstance(value, str) else {"N": f"{value:f}"}


def typed_item(row, names=None):
    return {name: typed(value) for name, value in row.items() if not names or name in names}


@dataclass
class Term:
    """A condition on one attribute, in the words that expressions and PartiQL share."""

    name: str
    kind: str
    values: list

    def text(self, placeholder):
        a, *b = map(placeholder, self.values)
        if self.kind == "begins_with":
            return f"begins_with({self.name}, {a})"
        if self.kind == "IN":
            return f"{self.name} IN ({', '.join([a, *b])})"
        return f"{self.name} {self.kind} {' AND '.join([a, *b])}"

    def holds(self, row):
        if self.name not in row:
            return False
        value = row[self.name]
        if self.kind == "begins_with":
            return value.startswith(self.values[0])
        if self.kind == "IN":
            return value in self.values
        if self.kind == "BETWEEN":
            return self.values[0] <= value <= self.values[1]
        return COMPARISONS[self.kind](value, self.values[0])


@dataclass
class Read:
    operation: str
    request: dict
    expected: list
    tie_columns: list = field(default_factory=list)  # if set, only these have a promised order


class Model:
    """With `index`, the attributes of `key` are the index's, and the table's key is `id`."""

    def __init__(self, rng, table, key, index):
        self.rng, self.table, self.index = rng, table, index
        self.types = dict(part.split(":")[:2] for part in key)
        self.key = list(self.types)
        self.types["v"] = "N"
        keys = {tuple(self.value(name) for name in self.key) for _ in range(300)}
        # Python orders strings by code point, which is the order of their UTF-8.
        self.rows = [dict(zip(self.key, values, strict=True)) for values in sorted(keys)]
        if index:
            tied = [row for row in self.rows for _ in range(rng.choice([1, 1, 3]))]
            self.rows = [{**row, "id": Decimal(i)} for i, row in enumerate(tied)]
        for row in self.rows:
            if rng.random() < 0.9:
                row["v"] = self.value("v")

    def source(self):
        return {"TableName": self.table, **({"IndexName": self.index} if self.index else {})}

    def value(self, name):
        return self.rng.choice(VALUES[self.types[name]])

    def term(self, name, *more_kinds):
        kinds = [*COMPARISONS, "=", "BETWEEN", *more_kinds]
        kind = self.rng.choice(kinds + ["begins_with"] * (self.types[name] != "N"))
        count = {"BETWEEN": 2, "IN": 4}.get(kind, 1)
        return Term(name, kind, sorted(self.value(name) for _ in range(count)))

    def terms(self, names, *more_kinds):
        return [self.term(name, *more_kinds) for name in names if self.rng.random() < 0.5]

    def columns(self):
        return self.rng.choice([None, self.rng.sample(list(self.types), 2)])

    def limit(self):
        return self.rng.choice([{}, {"Limit": self.rng.choice([3, 7, 20, 60])}])

    def query_or_scan(self):
        rng, values = self.rng, {}
        operation = rng.choice(["Query", "Query", "Query", "Scan"])
        keys = self.terms(self.key) if operation == "Query" else []
        filters, columns = self.terms(["v"], "IN"), self.columns()
        forward = operation == "Scan" or rng.random() < 0.5

        def placeholder(value):
            values[f":v{len(values)}"] = typed(value)
            return f":v{len(values) - 1}"

        request = {
            **self.source(),
            "KeyConditionExpression": " AND ".join(term.text(placeholder) for term in keys),
            "FilterExpression": " AND ".join(term.text(placeholder) for term in filters),
            "ProjectionExpression": ", ".join(columns or []),
            "ExpressionAttributeValues": values,
            **self.limit(),
        }
        request = {name: value for name, value in request.items() if value}
        if not forward:
            request["ScanIndexForward"] = False
        rows = [row for row in self.rows if all(term.holds(row) for term in keys + filters)]
        expected = [typed_item(row, columns) for row in rows[:: 1 if forward else -1]]
        return Read(operation, request, expected)

    def select(self):
        rng, parameters = self.rng, []
        branches = [self.terms(self.types, "IN") for _ in range(rng.choice([1, 1, 2, 3]))]
        branches = [branch for branch in branches if branch]
        order = [(name, rng.random() < 0.5) for name in rng.sample(list(self.types), 2)]
        order = rng.choice([[], order[:1], order, [(name, order[0][1]) for name in self.key]])
        limit = rng.choice([None, 0, 1, 5, 25])
        columns = None if order else self.columns()

        def placeholder(value):
            parameters.append(typed(value))
            return "?"

        text = f'SELECT {", ".join(columns or "*")} FROM "{self.table}"'
        if self.index:
            text += f".{self.index}"
        if branches:
            where = (" AND ".join(term.text(placeholder) for term in terms) for terms in branches)
            text += f" WHERE {' OR '.join(where)}"
        if order:
            text += " ORDER BY " + ", ".join(name + " DESC" * down for name, down in order)
        if limit is not None:
            text += f" LIMIT {limit}"
        rows = [
            row
            for row in self.rows
            if not branches or any(all(term.holds(row) for term in terms) for terms in branches)
        ]
        for name, down in reversed(order):
            having = [row for row in rows if name in row]
            having.sort(key=operator.itemgetter(name), reverse=down)
            rows = having + [row for row in rows if name not in row]
        request = {"Statement": text, **self.limit()}
        if parameters:
            request["Parameters"] = parameters
        expected = [typed_item(row, columns) for row in rows[:limit]]
        return Read("ExecuteStatement", request, expected, [name for name, _ in order])


class Changes:
    """Starts a move between two pages whenever one is due, and does not wait for it."""

    def __init__(self, rng, server, model):
        self.rng, self.server, self.model = rng, server, model
        self.due = self.started = 0
        self.steps = [self.add_shard, self.salt, self.repartition]

    def add_shard(self):
        self.server.cli("shard", "add", f"added{self.started}", "embedded", "--detach")

    def repartition(self):
        how = self.rng.choice(["--by=range", "--placement=ring:3", "--placement=fixed:7"])
        self.server.cli("repartition", self.model.table, how, "--detach")

    def salt(self):
        if len(self.model.key) == 1 or self.model.index:
            return
        rows = [row for row in self.model.rows if "\0" not in str(row["p"])]
        row = self.rng.choice(rows)
        key = [text for name in "pq" if name in row for text in typed(row[name]).values()]
        self.server.cli("salt", "--detach", "--", self.model.table, *key)

    def between_pages(self):
        if self.started < self.due:
            self.steps[self.started % len(self.steps)]()
            self.started += 1


def pages_of(server, read, between=lambda: None):
    request, pages = dict(read.request), []
    while True:
        page = server.call(read.operation, **request)
        pages.append(page)
        if "NextToken" in page:
            request["NextToken"] = page.pop("NextToken")
        elif "LastEvaluatedKey" in page:
            request["ExclusiveStartKey"] = page["LastEvaluatedKey"]
        else:
            return pages
        between()


def check_against_model(read, items, all_items):
    if not read.tie_columns:
        assert items == read.expected, read.request
        return

    def ranks(sequence):
        return [[item.get(name) for name in read.tie_columns] for item in sequence]

    assert ranks(items) == ranks(read.expected), read.request
    assert len({repr(item) for item in items}) == len(items), read.request
    assert all(item in all_items for item in items), read.request


@pytest.fixture(scope="module")
def one_shard():
    with Server("--memory", "--shards", 1) as server:
        yield server


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_many_shards_answer_as_one(one_shard, start_server, table_name, layout, seed):
    rng = random.Random(f"{layout} {seed}")
    key, tags = LAYOUTS[layout]
    model = Model(rng, table_name, key, "ordered" if layout == "index" else None)
    all_items = [typed_item(row) for row in model.rows]
    many = start_server("--memory", "--shards", rng.choice([3, 5]))
    for server in one_shard, many:
        if model.index:
            indexes = [index_request(model.index, *model.key)]
            server.create_table(
                table_name, "id:N", tags=tags, indexed=key, GlobalSecondaryIndexes=indexes
            )
        else:
            server.create_table(table_name, *key, tags=tags)
        server.put_items(table_name, all_items)
    many.cli("move", "throttle", 1000)
    changes = Changes(rng, many, model)

    for number in range(READS):
        changes.due += number % READS_BETWEEN_CHANGES == 0
        read = rng.choice([model.query_or_scan, model.select])()
        pages = pages_of(many, read, changes.between_pages)
        assert pages == pages_of(one_shard, read), read.request
        check_against_model(read, [item for page in pages for item in page["Items"]], all_items)

    segments = [
        Read("Scan", {**model.source(), "Segment": i, "TotalSegments": 5, "Limit": 4}, [])
        for i in range(5)
    ]
    found = []
    for read in segments:
        pages = pages_of(many, read, changes.between_pages)
        assert pages == pages_of(one_shard, read)
        found += [item for page in pages for item in page["Items"]]
    assert sorted(found, key=all_items.index) == all_items
    assert changes.started >= len(changes.steps)
