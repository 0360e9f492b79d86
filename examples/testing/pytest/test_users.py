from typing import Any


def test_a_user_is_stored(dynamodb: Any) -> None:
    users = dynamodb.create_table(
        TableName="users",
        AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}],
        KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
        BillingMode="PAY_PER_REQUEST",
    )
    users.put_item(Item={"id": "u1", "posts": 3})
    assert users.get_item(Key={"id": "u1"})["Item"]["posts"] == 3


def test_each_test_starts_empty(dynamodb: Any) -> None:
    assert list(dynamodb.tables.all()) == []
