"""The workloads whose answers only a checker, or a sum, can judge."""

import itertools
import json
import subprocess
import time

from background import Background, is_retryable, may_have_applied
from harness import ApiError
from traffic import Traffic

PAUSE_S = 0.03


def key_of(number):
    return {"pk": {"S": f"key-{number:06}"}}


class Scans(Traffic):
    pause_s = PAUSE_S


class Registers(Background):
    """Clients read, write and swap a few items, and Porcupine judges the history."""

    pause_s = PAUSE_S
    CLIENTS, LIVE = 5, 6
    UNKNOWNS_MAX = 3  # each doubles the checker's search, so the clients then take a new register

    def __init__(self, routers, table, checker, home):
        super().__init__(routers, self.CLIENTS, faults=True)
        self.table, self.checker, self.home = table, checker, home
        self.history, self.latest = [], {}
        self.unknown_counts = [0] * self.LIVE
        self.values = itertools.count(1)
        routers[0].create_table(table, "pk:S")

    def act(self, call, chance, client):
        slot = chance.randrange(self.LIVE)
        register = slot + self.LIVE * (self.unknown_counts[slot] // self.UNKNOWNS_MAX)
        kind = chance.choice(["read", "read", "write", "swap"])
        entry = {"client": client, "register": register, "kind": kind, "outcome": "ok"}
        entry |= {"expected": self.latest.get(register, 0), "value": next(self.values)}
        if kind == "write" and chance.random() < 0.2:
            entry["value"] = 0
        entry["start"] = time.monotonic_ns()
        try:
            self._send(call, entry)
        except (ApiError, OSError) as error:
            if is_retryable(error):
                if kind != "read" and may_have_applied(error):
                    self.history.append(entry | {"outcome": "unknown"})
                    self.unknown_counts[slot] += 1
                raise
            assert error.name == "ConditionalCheckFailedException", error
            entry["outcome"] = "refused"
        self.history.append(entry | {"end": time.monotonic_ns()})
        if entry["outcome"] == "ok":
            self.latest[register] = entry["value"]

    def _send(self, call, entry):
        key = key_of(entry["register"])
        item = key | {"value": {"N": str(entry["value"])}}
        if entry["kind"] == "read":
            reply = call("GetItem", TableName=self.table, Key=key, ConsistentRead=True)
            entry["value"] = int(reply["Item"]["value"]["N"]) if "Item" in reply else 0
        elif entry["kind"] == "swap":
            old = (
                {"Value": {"N": str(entry["expected"])}} if entry["expected"] else {"Exists": False}
            )
            call("PutItem", TableName=self.table, Item=item, Expected={"value": old})
        elif entry["value"]:
            call("PutItem", TableName=self.table, Item=item)
        else:
            call("DeleteItem", TableName=self.table, Key=key)

    def check_at_rest(self, call):
        history = self.home / "history.json"
        history.write_text(json.dumps(self.history))
        command = [self.checker, history, self.home / "history.html"]
        verdict = subprocess.run(command, capture_output=True, text=True)
        assert verdict.returncode == 0, verdict.stderr


class Transfers(Background):
    """Transactions move money between accounts, and every snapshot of them has the same total."""

    pause_s = 3 * PAUSE_S
    CLIENTS, ACCOUNTS, OPENING = 3, 16, 100

    def __init__(self, routers, table):
        super().__init__(routers, self.CLIENTS, faults=True)
        self.table = table
        routers[0].create_table(table, "pk:S")
        opening = {"balance": {"N": str(self.OPENING)}}
        routers[0].put_items(table, [key_of(number) | opening for number in range(self.ACCOUNTS)])

    def act(self, call, chance, client):
        try:
            if client == 0:
                self.check_at_rest(call)
            else:
                self._transfer(call, *chance.sample(range(self.ACCOUNTS), 2), chance.randint(1, 40))
        except ApiError as error:
            reasons = {reason["Code"] for reason in error.body.get("CancellationReasons", [])}
            if not reasons or reasons - {"None", "ConditionalCheckFailed", "TransactionConflict"}:
                raise

    def _transfer(self, call, payer, payee, amount):
        def update(account, change):
            return {
                "TableName": self.table,
                "Key": key_of(account),
                "UpdateExpression": "ADD balance :change",
                "ConditionExpression": "balance >= :least",
                "ExpressionAttributeValues": {
                    ":change": {"N": str(change)},
                    ":least": {"N": str(-change)},
                },
            }

        updates = [{"Update": update(payer, -amount)}, {"Update": update(payee, amount)}]
        call("TransactWriteItems", TransactItems=updates)

    def check_at_rest(self, call):
        gets = [{"Get": {"TableName": self.table, "Key": key_of(n)}} for n in range(self.ACCOUNTS)]
        replies = call("TransactGetItems", TransactItems=gets)["Responses"]
        balances = [int(reply["Item"]["balance"]["N"]) for reply in replies]
        assert sum(balances) == self.ACCOUNTS * self.OPENING and min(balances) >= 0, balances
