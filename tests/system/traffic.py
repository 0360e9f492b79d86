"""Reads, writes and paged scans that run in the background and check every answer.

Each key has one writer, so its history is a list of values. A read must return one that was
current at some moment while it ran; a scan must do so for every key, and show none twice.
"""

from dataclasses import dataclass, field

from background import Background

WRITERS = 3
PAGE_ITEMS = 97
SORT_KEYS = 4


def key_of(number):
    return {"pk": {"S": f"key-{number // SORT_KEYS:06}"}, "sk": {"N": str(number % SORT_KEYS)}}


def item_of(number, value):
    return {**key_of(number), "value": {"N": str(value)}, "padding": {"S": "x" * 100}}


def number_of(item):
    return int(item["pk"]["S"].removeprefix("key-")) * SORT_KEYS + int(item["sk"]["N"])


def value_of(item):
    return int(item["value"]["N"]) if item else None


@dataclass
class History:
    values: list = field(default_factory=lambda: [0])  # None is absent; the last may be in flight
    acknowledged: int = 0  # an index into them

    def check(self, number, value, since):
        allowed = self.values[since:]
        assert value in allowed, f"item {number} is {value}, and should be among {allowed}"


class Traffic(Background):
    """Creates and fills its table."""

    def __init__(self, routers, table, count=1200, faults=False, **table_options):
        super().__init__(routers, WRITERS + 1, faults)
        self.table = table
        self.histories = [History() for _ in range(count)]
        routers[0].create_table(table, "pk:S", "sk:N", **table_options)
        routers[0].put_items(table, [item_of(number, 0) for number in range(count)])

    def act(self, call, chance, client):
        if client < WRITERS:
            self._write_and_read(call, chance, client)
        else:
            self.check_scan(call)

    def check_at_rest(self, call):
        self.item_count = self.check_scan(call)

    def check_scan(self, call):
        since = [history.acknowledged for history in self.histories]
        seen, start = {}, {}
        while True:
            page = call(
                "Scan", TableName=self.table, ConsistentRead=True, Limit=PAGE_ITEMS, **start
            )
            for item in page["Items"]:
                assert number_of(item) not in seen, f"a scan returned {item} twice"
                seen[number_of(item)] = value_of(item)
            if "LastEvaluatedKey" not in page:
                break
            start = {"ExclusiveStartKey": page["LastEvaluatedKey"]}
        for number, history in enumerate(self.histories):
            history.check(number, seen.get(number), since[number])
        return len(seen)

    def _write_and_read(self, call, chance, writer):
        number = chance.randrange(writer, len(self.histories), WRITERS)
        history = self.histories[number]
        request = {"TableName": self.table, "Key": key_of(number)}
        # A write that failed may yet take effect, so it stays its key's last.
        if history.acknowledged == len(history.values) - 1:
            old, kind = history.values[-1], chance.choice(["put", "add", "delete"])
            if kind == "put":
                history.values.append(chance.randrange(10**12))
                call("PutItem", TableName=self.table, Item=item_of(number, history.values[-1]))
            elif kind == "add":
                history.values.append((old or 0) + 1)
                one = {"value": {"Action": "ADD", "Value": {"N": "1"}}}
                call("UpdateItem", **request, AttributeUpdates=one)
            else:
                history.values.append(None)
                call("DeleteItem", **request)
            history.acknowledged += 1

        number = chance.choice([number, chance.randrange(len(self.histories))])
        since = self.histories[number].acknowledged
        reply = call("GetItem", TableName=self.table, Key=key_of(number), ConsistentRead=True)
        self.histories[number].check(number, value_of(reply.get("Item")), since)
