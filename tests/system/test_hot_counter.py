"""One item, incremented through four routers on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor

from clusters import new_shard, start_cluster
from harness import N, S

WRITERS = 3  # on each router
INCREMENTS = 40


def test_every_increment_counts_once_and_gets_a_total_of_its_own(start_server):
    routers = start_cluster(start_server, [new_shard(), new_shard()], router_count=4)
    routers[0].create_table("likes", "pk:S")

    def count(router):
        replies = [
            router.call(
                "UpdateItem",
                TableName="likes",
                Key={"pk": S("post")},
                UpdateExpression="ADD likes :one",
                ExpressionAttributeValues={":one": N(1)},
                ReturnValues="UPDATED_NEW",
            )
            for _ in range(INCREMENTS)
        ]
        return [int(reply["Attributes"]["likes"]["N"]) for reply in replies]

    writers = routers * WRITERS
    with ThreadPoolExecutor(len(writers)) as pool:
        totals = [total for seen in pool.map(count, writers) for total in seen]
    assert sorted(totals) == list(range(1, len(writers) * INCREMENTS + 1))
    stored = routers[1].call("GetItem", TableName="likes", Key={"pk": S("post")})
    assert stored["Item"]["likes"] == N(len(totals))
