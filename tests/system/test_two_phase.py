"""Transactions, indexes and streams on PostgreSQL, while routers die and shards drain."""

import random
import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from clusters import new_shard, start_cluster, wait_for_moves
from harness import ApiError, Connection, index_request
from postgres import wait_until

ACCOUNTS, OPENING_BALANCE = 12, 100
STREAMS = "DynamoDBStreams_20120810."


def key(number):
    return {"id": {"N": str(number)}}


def index_on(attribute):
    return index_request(f"by-{attribute}", attribute)


def numbers(*names):
    return [{"AttributeName": name, "AttributeType": "N"} for name in names]


def change(number, amount):
    return {
        "Update": {
            "TableName": "bank",
            "Key": key(number),
            "UpdateExpression": "ADD balance :amount, transfers :one",
            "ExpressionAttributeValues": {":amount": {"N": str(amount)}, ":one": {"N": "1"}},
        }
    }


class Bank:
    """Clients that repeat each request, on any router, until it is answered."""

    def __init__(self, routers):
        self.routers, self.stopping = routers, threading.Event()
        self.done = Counter()

    def insist(self, chooser, operation, **parameters):
        for _ in range(1000):
            router = chooser.choice(self.routers)
            try:
                connection = Connection(router.host, router.port)
                try:
                    return connection.call(operation, **parameters)
                finally:
                    connection.close()
            except (OSError, IndexError):
                continue
            except ApiError as error:
                assert error.status >= 500 or "Conflict" in str(error), error
        raise AssertionError(f"{operation} never succeeded")

    def transfer(self, seed):
        chooser = random.Random(seed)
        while not self.stopping.is_set():
            (payer, payee), amount = chooser.sample(range(ACCOUNTS), 2), chooser.randint(1, 9)
            actions = [change(payer, -amount), change(payee, amount)]
            token = str(uuid.uuid4())
            self.insist(
                chooser, "TransactWriteItems", TransactItems=actions, ClientRequestToken=token
            )
            self.done[seed] += 1

    def audit(self, seed):
        chooser = random.Random(seed)
        while not self.stopping.wait(0.02):
            # With an account that does not exist, the read has to lock what it reads.
            count = ACCOUNTS + chooser.randint(0, 1)
            gets = [{"Get": {"TableName": "bank", "Key": key(n)}} for n in range(count)]
            found = self.insist(chooser, "TransactGetItems", TransactItems=gets)["Responses"]
            balances = [int(entry["Item"]["balance"]["N"]) for entry in found[:ACCOUNTS]]
            assert sum(balances) == ACCOUNTS * OPENING_BALANCE, balances
            self.done["audits"] += 1

    @property
    def transfers(self):
        return sum(count for seed, count in list(self.done.items()) if seed != "audits")


def replay(router, arn):
    """The items that the stream describes. Each record must start from where the last one ended."""
    items = {}
    for shard in router.call(STREAMS + "DescribeStream", StreamArn=arn)["StreamDescription"][
        "Shards"
    ]:
        iterator = router.call(
            STREAMS + "GetShardIterator",
            StreamArn=arn,
            ShardId=shard["ShardId"],
            ShardIteratorType="TRIM_HORIZON",
        )["ShardIterator"]
        while (page := router.call(STREAMS + "GetRecords", ShardIterator=iterator))["Records"]:
            iterator = page["NextShardIterator"]
            for record in (record["dynamodb"] for record in page["Records"]):
                number = record["Keys"]["id"]["N"]
                assert record.get("OldImage") == items.get(number)
                items[number] = record["NewImage"]
    return items


def by_id(router, **parameters):
    found = router.items("Scan", TableName="bank", **parameters)
    assert len({item["id"]["N"] for item in found}) == len(found)
    return {item["id"]["N"]: item for item in found}


def test_money_indexes_and_the_stream_stay_right(start_server):
    routers = start_cluster(start_server, [new_shard() for _ in range(3)], router_count=2)
    steady, victim = routers
    arn = steady.create_table(
        "bank",
        "id:N",
        AttributeDefinitions=numbers("id", "balance"),
        GlobalSecondaryIndexes=[index_on("balance")],
        StreamSpecification={"StreamEnabled": True, "StreamViewType": "NEW_AND_OLD_IMAGES"},
    )["LatestStreamArn"]
    opening = {"balance": {"N": str(OPENING_BALANCE)}, "transfers": {"N": "0"}}
    steady.put_items("bank", [key(number) | opening for number in range(ACCOUNTS)])

    bank = Bank(routers)
    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(bank.transfer, seed) for seed in (1, 2)]
        clients.append(pool.submit(bank.audit, 3))

        def let_work_happen():
            transfers, audits = bank.transfers + 5, bank.done["audits"] + 1
            wait_until(
                lambda: (
                    (bank.transfers >= transfers and bank.done["audits"] >= audits)
                    or any(client.done() for client in clients)
                ),
                lambda: bank.done,
            )

        try:
            let_work_happen()
            steady.call(
                "UpdateTable",
                TableName="bank",
                AttributeDefinitions=numbers("transfers"),
                GlobalSecondaryIndexUpdates=[{"Create": index_on("transfers")}],
            )
            for step in (["drain", "s1"], ["add", "s4", new_shard()], ["drain", "s2"]):
                steady.cli("shard", *step, "--detach")
                victim.kill()
                victim.flags = ["--join", steady.cli_json("status")["shards"][-1]["location"]]
                victim.start()
                steady, victim = victim, steady
                let_work_happen()
                wait_for_moves(steady)
        finally:
            bank.stopping.set()
        for client in clients:
            client.result()

    items = by_id(steady)
    assert sum(int(item["balance"]["N"]) for item in items.values()) == ACCOUNTS * OPENING_BALANCE
    assert sum(int(item["transfers"]["N"]) for item in items.values()) == 2 * bank.transfers

    def table():
        return steady.call("DescribeTable", TableName="bank")["Table"]

    wait_until(
        lambda: all(i["IndexStatus"] == "ACTIVE" for i in table()["GlobalSecondaryIndexes"]), table
    )
    assert by_id(steady, IndexName="by-balance") == items
    assert by_id(steady, IndexName="by-transfers") == items
    wait_until(lambda: replay(steady, arn) == items, lambda: (replay(steady, arn), items))

    def is_tidy():
        report = steady.cli_json("check")
        return report["rows_locked"] == 0 == report["tables"]["#transactions"]["rows"]

    wait_until(is_tidy, lambda: steady.cli("check").stdout)
