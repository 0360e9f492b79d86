"""MongoDB: a mongos, a config server, and shards that are replica sets of one."""

import argparse
import json
import signal
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from bench import programs
from bench.harness import Argument, run, scratch_directory
from bench.load import System, Table
from bench.processes import Server, accepts_connections, free_port, serving
from bench.sharded import SHARDS, Move

_DATABASE = "bench"
# Journalled like Cleave's writes, and spared the bookkeeping of retries.
_CLIENT_OPTIONS = "w=1&journal=true&retryWrites=false&retryReads=false"
_QUIET = (
    *("--bind_ip", "127.0.0.1", "--nounixsocket", "--quiet", "--slowms", "1000000"),
    *("--setParameter", "diagnosticDataCollectionEnabled=false"),
)
_NEW_SHARD = f"s{SHARDS + 1}"
WORKLOADS = (
    *("get", "batch-get", "query", "range"),
    *("put", "update", "increment", "batch-write", "insert", "delete"),
)


def find_programs(options: argparse.Namespace) -> tuple[Path, Path, Path]:
    return (
        programs.peer(options, "mongod"),
        programs.peer(options, "mongos"),
        programs.helper(options, "mongodb_client", packages="libmongoc-dev"),
    )


def _hash_bound(fraction: float) -> dict[str, Any]:
    """The hashed _id that lies that far through all of them."""
    return {"_id": {"$numberLong": str(round((fraction - 0.5) * 2**64))}}


class MongoCluster:
    """Everything that it starts stops with `stack`. With `deleting`, a move ends only once the
    source has deleted its rows, as Cleave's does."""

    def __init__(
        self, options: argparse.Namespace, stack: ExitStack, deleting: bool = False
    ) -> None:
        self._deleting = deleting
        self._mongod, mongos, self._client = find_programs(options)
        self._stack = stack
        self._home = stack.enter_context(scratch_directory(options))
        self._servers: list[Server] = []

        config = self._start_replica_set("config", "--configsvr")
        self._address = self._start("mongos", mongos, "--configdb", config)
        for number in range(SHARDS):
            self._add_shard(f"s{number + 1}")
        # Moves are asked for by name, as the balancer would rest between them.
        self._command({"balancerStop": 1})
        largest_chunks = {"_id": "chunksize", "value": 1024}
        self._command({"insert": "settings", "documents": [largest_chunks]}, "config")
        uri = f"mongodb://{self._address}/?{_CLIENT_OPTIONS}"
        client: list[Argument] = [self._client, "--endpoint", uri, "--database", _DATABASE]
        self.system = System("MongoDB", self._servers, client)

    def load(self, table: Table) -> None:
        clustered = {"key": {"_id": 1}, "unique": True}
        self._command({"create": table.name, "clusteredIndex": clustered}, _DATABASE)
        key = "_id" if table.partition_items == 1 else "pk"
        self._command({"shardCollection": f"{_DATABASE}.{table.name}", "key": {key: "hashed"}})
        self.system.load(table)

    def prepare_growth(self, table: Table) -> Move:
        self._add_shard(_NEW_SHARD)
        namespace = f"{_DATABASE}.{table.name}"

        def move() -> int:
            # Each shard starts with one equal chunk, and gives up a piece from inside it.
            for chunk in range(SHARDS):
                low = (chunk + 0.5) / SHARDS
                high = low + 1 / SHARDS / (SHARDS + 1)
                bounds = {"min": _hash_bound(low), "max": _hash_bound(high)}
                how = {"toShard": _NEW_SHARD, "waitForDelete": self._deleting}
                self._command({"moveRange": namespace, **how, **bounds})
            return self._rows_by_shard(table)[_NEW_SHARD]

        return move

    def _rows_by_shard(self, table: Table) -> dict[str, int]:
        pipeline: list[Any] = [{"$collStats": {"count": {}}}]
        reply = self._command(
            {"aggregate": table.name, "pipeline": pipeline, "cursor": {}}, _DATABASE
        )
        return {shard["shard"]: shard["count"] for shard in reply["cursor"]["firstBatch"]}

    def _command(self, command: dict[str, Any], database: str = "admin", address: str = "") -> Any:
        uri = (
            f"mongodb://{address or self._address}/?directConnection=true&socketTimeoutMS=86400000"
        )
        where = ["--endpoint", uri, "--database", database]
        return json.loads(run([self._client, *where, json.dumps(command)]))

    def _add_shard(self, name: str) -> None:
        self._command({"addShard": self._start_replica_set(name, "--shardsvr"), "name": name})

    def _start_replica_set(self, name: str, role: str) -> str:
        data = self._home / name
        data.mkdir()
        storage: list[Argument] = ["--dbpath", data, "--wiredTigerCacheSizeGB", 1]
        if self._deleting:
            storage += ["--setParameter", "rangeDeleterBatchDelayMS=0"]
        address = self._start(name, self._mongod, role, "--replSet", name, *storage)
        members = [{"_id": 0, "host": address}]
        self._command({"replSetInitiate": {"_id": name, "members": members}}, address=address)
        self._servers[-1].wait_until(
            lambda: self._command({"hello": 1}, address=address)["isWritablePrimary"],
            poll_seconds=0.2,
        )
        return f"{name}/{address}"

    def _start(self, name: str, *command: Argument) -> str:
        port = free_port()
        # The data is thrown away, and a clean shutdown lingers for 15 s.
        server = self._stack.enter_context(
            serving([*command, *_QUIET, "--port", port], self._home / f"{name}.log", signal.SIGKILL)
        )
        server.wait_until(lambda: accepts_connections(port), poll_seconds=0.05)
        self._servers.append(server)
        return f"127.0.0.1:{port}"
