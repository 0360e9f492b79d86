"""An order book: an index, a transaction, PartiQL, expiry and a stream."""

import os
import time
from decimal import Decimal

import boto3
from boto3.dynamodb.conditions import Key

endpoint = os.environ["CLEAVE_ENDPOINT"]
dynamodb = boto3.resource("dynamodb", endpoint_url=endpoint)
client = dynamodb.meta.client
orders = dynamodb.create_table(
    TableName="orders",
    AttributeDefinitions=[
        {"AttributeName": "customer", "AttributeType": "S"},
        {"AttributeName": "id", "AttributeType": "N"},
        {"AttributeName": "stage", "AttributeType": "S"},
    ],
    KeySchema=[
        {"AttributeName": "customer", "KeyType": "HASH"},
        {"AttributeName": "id", "KeyType": "RANGE"},
    ],
    GlobalSecondaryIndexes=[
        {
            "IndexName": "by-stage",
            "KeySchema": [{"AttributeName": "stage", "KeyType": "HASH"}],
            "Projection": {"ProjectionType": "ALL"},
        }
    ],
    StreamSpecification={"StreamEnabled": True, "StreamViewType": "NEW_IMAGE"},
    BillingMode="PAY_PER_REQUEST",
)
orders.wait_until_exists()
client.update_time_to_live(
    TableName="orders", TimeToLiveSpecification={"Enabled": True, "AttributeName": "expires"}
)

with orders.batch_writer() as batch:
    for number in range(60):
        batch.put_item({"customer": "c1", "id": number, "stage": "open", "total": Decimal("9.95")})

ship = {
    "TableName": "orders",
    "Key": {"customer": "c1", "id": 7},
    "UpdateExpression": "SET stage = :shipped",
    "ConditionExpression": "stage <> :shipped",
    "ExpressionAttributeValues": {":shipped": "shipped"},
}
client.transact_write_items(TransactItems=[{"Update": ship}])
try:
    client.transact_write_items(TransactItems=[{"Update": ship}])
    raise AssertionError("the order was shipped twice")
except client.exceptions.TransactionCanceledException as error:
    assert error.response["CancellationReasons"][0]["Code"] == "ConditionalCheckFailed"

shipped = orders.query(IndexName="by-stage", KeyConditionExpression=Key("stage").eq("shipped"))
assert [(item["id"], item["total"]) for item in shipped["Items"]] == [(7, Decimal("9.95"))]
latest = client.execute_statement(
    Statement="SELECT id FROM orders WHERE customer = ? AND id > 57", Parameters=["c1"]
)
assert latest["Items"] == [{"id": 58}, {"id": 59}]

streams = boto3.client("dynamodbstreams", endpoint_url=endpoint)
arn = orders.latest_stream_arn
iterators = [
    streams.get_shard_iterator(
        StreamArn=arn, ShardId=shard["ShardId"], ShardIteratorType="TRIM_HORIZON"
    )["ShardIterator"]
    for shard in streams.describe_stream(StreamArn=arn)["StreamDescription"]["Shards"]
]
events, deadline = [], time.monotonic() + 30
while len(events) < 61 and time.monotonic() < deadline:
    time.sleep(0.1)
    pages = [streams.get_records(ShardIterator=iterator) for iterator in iterators]
    iterators = [page["NextShardIterator"] for page in pages]
    events += [record["eventName"] for page in pages for record in page["Records"]]
assert sorted(events) == ["INSERT"] * 60 + ["MODIFY"]

orders.delete()
orders.wait_until_not_exists()
print("boto3", boto3.__version__)
