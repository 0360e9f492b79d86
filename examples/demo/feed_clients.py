"""The demo's application: people post to their feeds, and read them. It never retries."""

import http.client
import itertools
import json
import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

TABLE = "feed"
USERS = 20_000
BATCH = 25
POSTS_PER_SECOND = 4000
READS_PER_SECOND = 200


class Client:
    def __init__(self, endpoint: str) -> None:
        self._connection = http.client.HTTPConnection(urlsplit(endpoint).netloc, timeout=30)

    def call(self, operation: str, **request: Any) -> tuple[Any, int]:
        """Gives the reply, and how many shards were asked for it."""
        target = {"X-Amz-Target": f"DynamoDB_20120810.{operation}"}
        self._connection.request("POST", "/", json.dumps(request).encode(), target)
        response = self._connection.getresponse()
        reply = json.load(response)
        if response.status != 200:
            raise RuntimeError(f"{operation}: {reply['message']}")
        return reply, int(response.headers["x-cleave-shards"])

    def metrics(self) -> str:
        self._connection.request("GET", "/metrics")
        return self._connection.getresponse().read().decode()


def user_name(number: int) -> str:
    return f"user-{number:05}"


@dataclass
class Feeds:
    endpoint: str
    celebrity: str | None = None  # who gets four in five of the new posts
    posts: int = 0  # that were acknowledged
    latencies: list[float] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    _times: "itertools.count[int]" = field(default_factory=itertools.count)
    _threads: list[threading.Thread] = field(default_factory=list)
    _stopping: threading.Event = field(default_factory=threading.Event)

    def create_table(self, client: Client) -> None:
        key = [("user", "S", "HASH"), ("time", "N", "RANGE")]
        client.call(
            "CreateTable",
            TableName=TABLE,
            AttributeDefinitions=[{"AttributeName": n, "AttributeType": t} for n, t, _ in key],
            KeySchema=[{"AttributeName": name, "KeyType": role} for name, _, role in key],
            BillingMode="PAY_PER_REQUEST",
            Tags=[{"Key": "cleave:split-bytes", "Value": str(1 << 20)}],
        )

    def _new_post(self) -> dict[str, Any]:
        famous = self.celebrity if random.random() < 0.8 else None
        return {
            "user": {"S": famous or user_name(random.randrange(USERS))},
            "time": {"N": str(next(self._times))},
            "text": {"S": random.randbytes(40).hex()},
        }

    def post(self, client: Client) -> None:
        puts = [{"PutRequest": {"Item": self._new_post()}} for _ in range(BATCH)]
        reply, _ = client.call("BatchWriteItem", RequestItems={TABLE: puts})
        left = len(reply["UnprocessedItems"].get(TABLE, []))
        self.posts += BATCH - left
        if left:
            raise RuntimeError(f"BatchWriteItem left {left} items unprocessed")

    def read(self, client: Client) -> None:
        client.call(
            "Query",
            TableName=TABLE,
            KeyConditionExpression="#user = :user",
            ExpressionAttributeNames={"#user": "user"},
            ExpressionAttributeValues={":user": {"S": user_name(random.randrange(USERS))}},
            ScanIndexForward=False,
            Limit=20,
        )

    def _repeat(self, action: Callable[[Client], None], per_second: float) -> None:
        client, due = Client(self.endpoint), time.monotonic()
        while not self._stopping.wait(due - time.monotonic()):
            started = time.monotonic()
            try:
                action(client)
            except (OSError, RuntimeError, http.client.HTTPException) as error:
                self.failures.append(str(error))
                client = Client(self.endpoint)
            self.latencies.append(time.monotonic() - started)
            due = max(due + 1 / per_second, started - 1)

    def start(self) -> None:
        for work in [(self.post, POSTS_PER_SECOND / BATCH), (self.read, READS_PER_SECOND)]:
            self._threads.append(threading.Thread(target=self._repeat, args=work))
            self._threads[-1].start()

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()
