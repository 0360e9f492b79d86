"""A failover under Patroni, with examples/cluster. It takes a minute: set CLEAVE_SLOW=1."""

import os
import sys
from pathlib import Path

import pytest
from clusters import assert_spread, wait_for_more_rows_moved, wait_for_moves
from harness import BINARY, REPOSITORY
from traffic import Traffic

pytestmark = pytest.mark.skipif(not os.environ.get("CLEAVE_SLOW"), reason="needs CLEAVE_SLOW=1")


def test_killing_a_primary_in_the_middle_of_a_move_loses_nothing(start_server):
    sys.path.append(str(REPOSITORY / "examples" / "cluster"))
    from cluster import temporary_cluster

    with temporary_cluster(Path(BINARY)) as cluster:
        cluster.start_shards(2, ttl=10)
        source, destination = cluster.shards
        cluster.run("init", source.url)
        passwords = {"PGPASSFILE": str(cluster.home / "pgpass")}
        routers = [start_server("--join", source.url, env=passwords) for _ in range(2)]
        with Traffic(routers, "items", count=8000, faults=True) as traffic:
            routers[0].cli("move", "throttle", 100)
            routers[0].cli("shard", "add", destination.name, destination.url, "--detach")
            # The source holds the catalog too.
            for shard in (destination, source):
                wait_for_more_rows_moved(routers[0], "items")
                assert routers[0].cli_json("move", "list")["moves"]
                primary = shard.wait()
                primary.kill()
                assert shard.wait() is not primary
                traffic.wait_for_progress()
            routers[0].cli("move", "throttle", "off")
            wait_for_moves(routers[0])
        assert_spread(routers[1], traffic, ["s1", "s2"])
        for router in routers:
            router.stop()
