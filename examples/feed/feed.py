"""One feed of posts, stored under three keys, and what four questions cost under each.

Start a server with several shards (`make run`), and then run this. It makes three tables, and
deletes them when it ends.
"""

import argparse
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

USERS = [f"user-{number:02}" for number in range(40)]
DAYS = [str(date(2027, 1, 1) + timedelta(days=day)) for day in range(59)]
READER = "user-07"

Item = dict[str, dict[str, str]]
Request = dict[str, Any]


def post(user: str, day: str) -> Item:
    """Every table stores the same item, and takes its key from different attributes."""
    time = f"{day}T09:00"
    texts = {"user": user, "time": time, "user_time": f"{user} {time}", "text": f"Hello on {day}"}
    return {name: {"S": text} for name, text in texts.items()}


@dataclass(frozen=True)
class Layout:
    name: str
    key: tuple[str, ...]  # the partition key, and then any sort key
    tags: dict[str, str]


LAYOUTS = (
    # A `cleave:` tag also lets Query take a range of partition keys.
    Layout("hash", ("user_time",), {"cleave:partitioning": "hash"}),
    Layout(
        "range",
        ("time", "user"),
        {"cleave:partitioning": "range", "cleave:split-at": "2027-01-16 2027-02 2027-02-15"},
    ),
    Layout("compound", ("user", "time"), {"cleave:partitioning": "hash"}),
)


@dataclass(frozen=True)
class Answer:
    posts: list[Item]
    shards: int
    rows_read: int


def cost_of(reply: dict[str, Any]) -> tuple[int, int]:
    headers = reply["ResponseMetadata"]["HTTPHeaders"]
    return int(headers["x-cleave-shards"]), int(headers["x-cleave-rows-read"])


class Feed:
    def __init__(self, client: Any, layout: Layout) -> None:
        self.client = client
        self.layout = layout
        self.table = f"feed-example-{layout.name}"

    def create(self) -> None:
        key = self.layout.key
        self.client.create_table(
            TableName=self.table,
            AttributeDefinitions=[{"AttributeName": name, "AttributeType": "S"} for name in key],
            KeySchema=[
                {"AttributeName": name, "KeyType": "RANGE" if place else "HASH"}
                for place, name in enumerate(key)
            ],
            BillingMode="PAY_PER_REQUEST",
            Tags=[{"Key": name, "Value": value} for name, value in self.layout.tags.items()],
        )

    def write(self, posts: list[Item]) -> int:
        """Gives the most shards that one batch went to."""
        shards = 0
        for first in range(0, len(posts), 25):
            left = {self.table: [{"PutRequest": {"Item": item}} for item in posts[first:][:25]]}
            while left:
                reply = self.client.batch_write_item(RequestItems=left)
                shards = max(shards, cost_of(reply)[0])
                left = reply["UnprocessedItems"]
        return shards

    def get(self, item: Item) -> Answer:
        key = {name: item[name] for name in self.layout.key}
        reply = self.client.get_item(TableName=self.table, Key=key)
        return Answer([reply["Item"]], *cost_of(reply))

    def read(self, operation: str, request: Request) -> Answer:
        pages = list(self.client.get_paginator(operation).paginate(TableName=self.table, **request))
        costs = [cost_of(page) for page in pages]
        return Answer(
            [item for page in pages for item in page["Items"]],
            max(shards for shards, _ in costs),
            sum(rows for _, rows in costs),
        )


def where(key: str | None, keep: str | None = None, **values: str) -> Request:
    """A key condition and a filter. "user" and "time" are reserved words, so they get aliases."""
    request: Request = {"KeyConditionExpression": key, "FilterExpression": keep}
    request["ExpressionAttributeValues"] = {f":{name}": {"S": v} for name, v in values.items()}
    request["ExpressionAttributeNames"] = {
        f"#{name}": name for name in ("user", "time") if f"#{name}" in f"{key} {keep}"
    }
    return {name: value for name, value in request.items() if value}


def one_post(feed: Feed) -> Answer:
    return feed.get(post(READER, DAYS[9]))


def one_users_month(feed: Feed) -> Answer:
    in_month = "begins_with(#time, :month)"
    if feed.layout.name == "hash":
        request = where("begins_with(user_time, :start)", start=f"{READER} 2027-02")
    else:
        request = where(f"#user = :user AND {in_month}", user=READER, month="2027-02")
    return feed.read("query", request)


def everyones_day(feed: Feed) -> Answer:
    on_day = "begins_with(#time, :day)"
    if feed.layout.name == "hash":
        return feed.read("scan", where(None, on_day, day=DAYS[9]))
    return feed.read("query", where(on_day, day=DAYS[9]))


QUESTIONS: dict[str, Callable[[Feed], Answer]] = {
    "One post": one_post,
    "One user's month": one_users_month,
    "Everyone's day": everyones_day,
}


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def print_row(title: str, cells: list[str]) -> None:
    print(f"{title:30}{''.join(f'{cell:24}' for cell in cells)}".rstrip())


def compare(feeds: list[Feed]) -> None:
    *history, today = [[post(user, day) for user in USERS] for day in DAYS]
    for feed in feeds:
        feed.write([item for day in history for item in day])
    print_row("", [f"{feed.layout.name} ({', '.join(feed.layout.key)})" for feed in feeds])
    print_row("Today's new posts go to", [plural(feed.write(today), "shard") for feed in feeds])
    for title, question in QUESTIONS.items():
        answers = [question(feed) for feed in feeds]
        found = [sorted(item["user_time"]["S"] for item in answer.posts) for answer in answers]
        if any(posts != found[0] for posts in found):
            sys.exit(f"feed: the tables gave different answers to: {title}")
        costs = [f"{plural(a.shards, 'shard')}, {plural(a.rows_read, 'row')}" for a in answers]
        print_row(f"{title} ({plural(len(found[0]), 'post')})", costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--endpoint", default=os.environ.get("CLEAVE_ENDPOINT", "http://127.0.0.1:8000")
    )
    client = boto3.client(
        "dynamodb",
        endpoint_url=parser.parse_args().endpoint,
        region_name="us-east-1",
        # A server without --keys accepts any.
        aws_access_key_id=os.environ.get("AWS_ACCESS_KEY_ID", "example"),
        aws_secret_access_key=os.environ.get("AWS_SECRET_ACCESS_KEY", "example"),
        config=Config(retries={"mode": "standard"}),
    )
    feeds = [Feed(client, layout) for layout in LAYOUTS]
    try:
        with ExitStack() as cleanup:
            for feed in feeds:
                feed.create()
                cleanup.callback(client.delete_table, TableName=feed.table)
            compare(feeds)
    except (BotoCoreError, ClientError) as error:
        sys.exit(f"feed: {error}")


if __name__ == "__main__":
    main()
