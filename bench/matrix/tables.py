"""Operations on whole tables: a thousand small ones, and deleting a large one."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from bench.cleave_cluster import CleaveCluster
from bench.dynamodb_client import Client, defined
from bench.embedded_cleave import EmbeddedCleave
from bench.harness import progress
from bench.load import System, Table
from bench.processes import disk_bytes, idle_cores, settled_cpu_seconds
from bench.report import Cell, print_table

Cleave = EmbeddedCleave | CleaveCluster

_IDLE_SECONDS = 3
_ITEM = {"id": {"N": "1"}}
_ARN = "arn:aws:dynamodb:us-east-1:000000000000:table/"
_TAG = {"Key": "team", "Value": "a"}

# Each is given a table's name. They run in this order.
Calls = dict[str, Callable[[str], dict[str, Any]]]
_USING: Calls = {
    "PutItem": lambda name: {"TableName": name, "Item": _ITEM},
    "GetItem": lambda name: {"TableName": name, "Key": _ITEM},
}
_MAKING: Calls = {
    "CreateTable": lambda name: {
        "TableName": name,
        "BillingMode": "PAY_PER_REQUEST",
        **defined("id"),
    },
    "DescribeTable": lambda name: {"TableName": name},
    "ListTables": lambda name: {"ExclusiveStartTableName": name},
    **_USING,
}
_CHANGING: Calls = {
    "UpdateTable": lambda name: {
        "TableName": name,
        "BillingMode": "PROVISIONED",
        "ProvisionedThroughput": {"ReadCapacityUnits": 5, "WriteCapacityUnits": 5},
    },
    "TagResource": lambda name: {"ResourceArn": _ARN + name, "Tags": [_TAG]},
    "ListTagsOfResource": lambda name: {"ResourceArn": _ARN + name},
    "DescribeTimeToLive": lambda name: {"TableName": name},
    "DeleteTable": lambda name: {"TableName": name},
}

# Server CPU in µs and milliseconds of waiting, for one call, by its action.
Timings = dict[str, tuple[float, float]]


def _time_calls(system: System, url: str, calls: Calls, count: int) -> Timings:
    timings = {}
    with closing(Client(url)) as client:
        for action, parameters in calls.items():
            progress(f"{system.name}: {action} on {count:,} tables")
            used, started = settled_cpu_seconds(system.servers), time.monotonic()
            for number in range(count):
                client.call(action, **parameters(f"table{number:04}"))
            seconds = time.monotonic() - started
            used = settled_cpu_seconds(system.servers) - used
            timings[action] = (1e6 * used / count, 1e3 * seconds / count)
    return timings


def time_peer(system: System, url: str, count: int) -> Timings:
    return _time_calls(system, url, _MAKING | _CHANGING, count)


def _idle_row(state: str, cleave: Cleave) -> list[Cell]:
    share = idle_cores(cleave.system.servers, _IDLE_SECONDS)
    router = cleave.routers[0]
    return [
        state,
        1e3 * router.ready_seconds,
        100 * share,
        router.server.memory_bytes("VmRSS") / 1e6,
    ]


def time_cleave(cleave: Cleave, count: int) -> Timings:
    """Needs a Cleave that has no tables. Prints what idle ones cost."""
    states = [_idle_row("No tables", cleave)]
    timings = _time_calls(cleave.system, cleave.routers[0].url, _MAKING, count)
    states.append(_idle_row(f"{count:,} tables", cleave))
    states[-1][1] = ""
    cleave.restart()
    states.append(_idle_row(f"{count:,} tables, restarted", cleave))
    again = _time_calls(cleave.system, cleave.routers[0].url, _USING, count)
    timings["PutItem, first after a restart"] = again["PutItem"]
    timings |= _time_calls(cleave.system, cleave.routers[0].url, _CHANGING, count)
    print_table(["State", "Ready, ms", "Idle CPU, % of a core", "Router's resident MB"], states)
    return timings


def print_timings(by_server: dict[str, Timings]) -> None:
    """The first server is Cleave."""
    ours = next(iter(by_server.values()))
    print_table(
        ["Action", *(f"{name}, CPU µs" for name in by_server), "Cleave's latency, ms"],
        (
            [action, *(it[action][0] if action in it else "" for it in by_server.values()), ms]
            for action, (_, ms) in ours.items()
        ),
    )


def time_deletion(cleave: Cleave, table: Table) -> None:
    """Rows go after the answer, so this watches until the servers have been quiet for a while."""
    servers = cleave.system.servers
    before, disk = settled_cpu_seconds(servers), disk_bytes(cleave.home)
    started = time.monotonic()
    with closing(Client(cleave.routers[0].url)) as client:
        client.call("DeleteTable", TableName=table.name)
    answered = time.monotonic()
    used = settled_cpu_seconds(servers, _IDLE_SECONDS)
    busy_seconds = time.monotonic() - started - _IDLE_SECONDS
    row: list[Cell] = [table.items, 1e3 * (answered - started), busy_seconds, used - before]
    print_table(
        ["Items deleted", "Answer, ms", "Busy, s", "CPU, s", "MB on disk", "MB afterwards"],
        [[*row, disk / 1e6, disk_bytes(cleave.home) / 1e6]],
    )
