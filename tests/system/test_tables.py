"""Operations on tables and their tags, and what tools ask about them."""

import time

import pytest
from harness import S, index_request, refusal, table_request

INVALID = "ValidationException"
NOT_FOUND = "ResourceNotFoundException"


def units(read, write):
    return {"ReadCapacityUnits": read, "WriteCapacityUnits": write}


def describe(server, table):
    return server.call("DescribeTable", TableName=table)["Table"]


def tags_of(server, arn):
    return {
        t["Key"]: t["Value"] for t in server.call("ListTagsOfResource", ResourceArn=arn)["Tags"]
    }


def test_a_table_from_creation_to_deletion(server, table_name):
    client = server.client()
    client.create_table(**table_request(table_name, "user:S", "at:N"))
    client.get_waiter("table_exists").wait(TableName=table_name)
    with pytest.raises(client.exceptions.ResourceInUseException):
        client.create_table(**table_request(table_name, "other:S"))
    client.put_item(TableName=table_name, Item={"user": S("u"), "at": {"N": "1"}})

    table = client.describe_table(TableName=table_name)["Table"]
    assert table["KeySchema"] == table_request("", "user:S", "at:N")["KeySchema"]
    assert [a["AttributeName"] for a in table["AttributeDefinitions"]] == ["at", "user"]
    assert table["ItemCount"] == 1 and table["TableSizeBytes"] > 0
    assert abs(table["CreationDateTime"].timestamp() - time.time()) < 600

    assert (
        client.delete_table(TableName=table_name)["TableDescription"]["TableStatus"] == "DELETING"
    )
    client.get_waiter("table_not_exists").wait(TableName=table_name)
    again = server.create_table(table_name, "user:S", "at:N")
    assert again["TableId"] != table["TableId"]
    assert server.get(table_name, {"user": S("u"), "at": {"N": "1"}}) is None


def test_every_thread_sees_a_table_that_was_made_anew(start_server):
    server = start_server("--memory", "--threads", 2)
    connections = [server.connect() for _ in range(6)]
    for key, value in (("pk:S", S("1")), ("pk:N", {"N": "1"}), ("pk:S", S("1"))):
        server.create_table("phoenix", key)
        for connection in connections:
            connection.call("PutItem", TableName="phoenix", Item={"pk": value})
        server.call("DeleteTable", TableName="phoenix")
    for connection in connections:
        with connection, refusal(NOT_FOUND):
            connection.call("GetItem", TableName="phoenix", Key={"pk": S("1")})


def test_tables_are_listed_in_byte_order(start_server):
    server = start_server("--memory")
    names = ["---", "Zed", "shop_q_z", "shop_qb", "x" * 255]
    for name in reversed(names):
        server.create_table(name, "pk:S")
    pages = server.client().get_paginator("list_tables").paginate(PaginationConfig={"PageSize": 1})
    assert [page["TableNames"] for page in pages] == [[name] for name in names]
    with refusal(INVALID, "less than or equal to 100"):
        server.call("ListTables", Limit=101)


def test_an_arn_names_its_table_in_any_region_and_account(server, make_table):
    table = make_table("pk:S")
    arn = f"arn:aws:dynamodb:eu-west-2:123456789012:table/{table}"
    server.call("PutItem", TableName=arn, Item={"pk": S("a")})
    assert server.get(describe(server, arn)["TableArn"], {"pk": S("a")}) == {"pk": S("a")}
    for wrong in (f"{arn}/index/i", arn.replace("dynamodb", "s3"), "arn:aws", f"{arn}!"):
        with refusal(INVALID, "tableName"):
            describe(server, wrong)


@pytest.mark.parametrize(
    ("key", "parameters", "text"),
    [
        (["a:S:RANGE"], {}, "The first KeySchemaElement is not a HASH key type"),
        (["a:S", "b:S:HASH"], {}, "The second KeySchemaElement is not a RANGE key type"),
        (["a:S", "b:S", "c:S"], {}, "Member must have length less than or equal to 2"),
        (["a:S", "a:S"], {}, "have the same name"),
        (["a:BOOL"], {}, "enum value set: [B, N, S]"),
        (["a:S"], {"KeySchema": [{"AttributeName": "b", "KeyType": "HASH"}]}, "Keys: [b]"),
        (["a:S", "b:S"], {"KeySchema": [{"AttributeName": "a", "KeyType": "HASH"}]}, "exactly"),
        (["a:S"], {"BillingMode": "PROVISIONED"}, "must both be specified"),
        (["a:S"], {"ProvisionedThroughput": units(1, 1)}, "Neither ReadCapacityUnits"),
        (["a:S"], {"ProvisionedThroughput": units(0, 0)}, "2 validation errors detected"),
        (["a:S"], {"tags": {"cleave:partition": "range"}}, "cleave:partitioning"),
        (["a:S"], {"tags": {"cleave:partitioning": "ranged"}}, "hash or range"),
        (["a:S"], {"tags": {"aws:x": "y"}}, "reserved"),
        (["a:S"], {"SSESpecification": {"Enabled": True}}, "does not support SSESpecification"),
        (["a:S"], {"ResourcePolicy": "{}"}, "does not support ResourcePolicy"),
        ([f"{c}:S:HASH" for c in "abcde"], {"tags": {"cleave:hash": "xxh3"}}, "at most 4 HASH"),
        (["a:S", "b:S", "c:S:HASH"], {"tags": {"cleave:hash": "xxh3"}}, "must precede"),
    ],
)
def test_a_bad_definition_creates_nothing(server, table_name, key, parameters, text):
    with refusal(INVALID, text):
        server.create_table(table_name, *key, **parameters)
    with refusal(NOT_FOUND, f"Table: {table_name} not found"):
        describe(server, table_name)


def test_options_are_kept_across_a_restart(start_server, tmp_path):
    server = start_server("--data", tmp_path / "data")
    server.create_table("kept", "pk:S", BillingMode=None, ProvisionedThroughput=units(5, 6))
    assert "BillingModeSummary" not in describe(server, "kept")
    with refusal(INVALID, "will not change"):
        server.call("UpdateTable", TableName="kept", ProvisionedThroughput=units(5, 6))
    with refusal(INVALID, "At least one of"):
        server.call("UpdateTable", TableName="kept")
    server.call(
        "UpdateTable",
        TableName="kept",
        BillingMode="PAY_PER_REQUEST",
        OnDemandThroughput={"MaxReadRequestUnits": 7, "MaxWriteRequestUnits": 8},
        WarmThroughput={"ReadUnitsPerSecond": 20000},
        TableClass="STANDARD_INFREQUENT_ACCESS",
    )
    server.call("UpdateTable", TableName="kept", OnDemandThroughput={"MaxReadRequestUnits": -1})
    server.restart()
    table = describe(server, "kept")
    assert table["BillingModeSummary"]["BillingMode"] == "PAY_PER_REQUEST"
    assert table["ProvisionedThroughput"] == {**units(0, 0), "NumberOfDecreasesToday": 0}
    assert table["OnDemandThroughput"] == {"MaxWriteRequestUnits": 8}
    assert table["TableClassSummary"] == {"TableClass": "STANDARD_INFREQUENT_ACCESS"}
    assert table["WarmThroughput"] == {
        "ReadUnitsPerSecond": 20000,
        "WriteUnitsPerSecond": 4000,
        "Status": "ACTIVE",
    }


def test_deletion_protection(server, make_table):
    table = make_table("pk:S", DeletionProtectionEnabled=True)
    with refusal(INVALID, "protected against deletion"):
        server.call("DeleteTable", TableName=table)
    server.call("UpdateTable", TableName=table, TableClass="STANDARD")
    assert describe(server, table)["DeletionProtectionEnabled"] is True
    server.call("UpdateTable", TableName=table, DeletionProtectionEnabled=False)
    server.call("DeleteTable", TableName=table)


def test_tags(server, make_table):
    arn = describe(server, make_table("pk:S", tags={"a": "1", "b": "2"}))["TableArn"]

    def tag(*pairs):
        server.call("TagResource", ResourceArn=arn, Tags=[{"Key": k, "Value": v} for k, v in pairs])

    tag(("b", ""), ("c", "3"))
    server.call("UntagResource", ResourceArn=arn, TagKeys=["a", "absent"])
    with refusal(INVALID, "Duplicate Tag Keys"):
        tag(("d", "1"), ("d", "2"))
    with refusal(INVALID, "at most 50 tags"):
        tag(*((str(i), "") for i in range(49)))
    with refusal(INVALID, "cleave:partitioning"):
        tag(("Cleave:Partitioning", "range"))
    assert tags_of(server, arn) == {"b": "", "c": "3"}
    with refusal(NOT_FOUND):
        tags_of(server, arn + "-missing")
    with refusal(INVALID, "Invalid ResourceArn"):
        tags_of(server, "not-an-arn")


def test_a_key_of_several_attributes_keeps_its_tag(server, make_table):
    table = make_table("a:S", "b:S", "c:S", tags={"cleave:hash": "xxh3"})
    with refusal(INVALID, "must keep a cleave: tag"):
        arn = describe(server, table)["TableArn"]
        server.call("UntagResource", ResourceArn=arn, TagKeys=["cleave:hash"])


def test_features_of_the_cloud_are_off_and_stay_off(server, make_table):
    table = make_table("pk:S")
    client = server.client()

    def set_recovery(enabled):
        specification = {"PointInTimeRecoveryEnabled": enabled}
        return server.call(
            "UpdateContinuousBackups",
            TableName=table,
            PointInTimeRecoverySpecification=specification,
        )

    with refusal(INVALID, "does not support point-in-time recovery"):
        set_recovery(True)
    for reply in (set_recovery(False), client.describe_continuous_backups(TableName=table)):
        recovery = reply["ContinuousBackupsDescription"]["PointInTimeRecoveryDescription"]
        assert recovery == {"PointInTimeRecoveryStatus": "DISABLED"}
    with pytest.raises(client.exceptions.TableNotFoundException):
        client.describe_continuous_backups(TableName="missing")
    kinesis = client.describe_kinesis_streaming_destination(TableName=table)
    assert kinesis["KinesisDataStreamDestinations"] == []
    assert client.list_backups()["BackupSummaries"] == []
    with refusal("PolicyNotFoundException"):
        server.call("GetResourcePolicy", ResourceArn=describe(server, table)["TableArn"])
    assert client.describe_endpoints()["Endpoints"][0]["Address"] == f"{server.host}:{server.port}"
    assert client.describe_limits()["TableMaxWriteCapacityUnits"] > 0


def test_insights_are_described_only_for_an_index_that_exists(server, make_table):
    indexes = [index_request("by-day", "day")]
    table = make_table("pk:S", indexed=["day:N"], GlobalSecondaryIndexes=indexes)
    asked = {"TableName": table, "IndexName": "by-day"}
    described = server.call("DescribeContributorInsights", **asked)
    assert described == {**asked, "ContributorInsightsStatus": "DISABLED"}
    with refusal("ResourceNotFoundException", "Index: absent not found"):
        server.call("DescribeContributorInsights", TableName=table, IndexName="absent")
