"""Runs workloads on real routers and shards while it breaks them and moves their rows.

Rounds alternate between routers on Patroni's shards and one embedded router. Each ends by healing
everything, demanding progress, and checking the histories. It needs root, and Debian's postgresql,
patroni, etcd-server, python3-etcd, nftables, iproute2, libfaketime and golang.
"""

import argparse
import json
import os
import random
import shutil
import sys
import time
import traceback
from contextlib import ExitStack
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
sys.path += [str(REPOSITORY / "tests" / "system"), str(REPOSITORY / "examples" / "cluster")]

from cluster import Cluster
from clusters import rows_by_shard, wait_for_moves
from credentials import Signer, write_keys
from harness import BINARY, PATIENCE_S, Connection, Server, index_request
from services import Failure, Host

import faults
import network
from reshaper import Reshaper
from workloads import Registers, Scans, Transfers

TTL_S = 8  # Patroni's, far below what production should use
FAULT_S = (0.2, 2, 5, TTL_S + 6)
PORT = 8000
INDEXED = {"indexed": ["value:N"], "GlobalSecondaryIndexes": [index_request("by-value", "value")]}


class SignedConnection(Connection):
    def __init__(self, server):
        super().__init__(server.host, server.port)
        self.signer = Signer(server, "admin")

    def request(self, operation, parameters):
        body = json.dumps(parameters).encode()
        return super().request(operation, body, self.signer.headers(operation, body))


class Client(Server):
    """The harness's way to a router that is already running."""

    def __init__(self, router):
        self.host, self.port, self.endpoint = router.host.address, router.port, router.endpoint
        self.connections = {}

    def connect(self):
        return SignedConnection(self)

    def call(self, operation, **parameters):
        with self.connect() as connection:
            return connection.call(operation, **parameters)


def say(*words):
    print(time.strftime("%H:%M:%S"), *words, flush=True)


def start_cluster(mode, hosts):
    home = Path("/run") / mode
    home.mkdir()
    keys = write_keys(home / "keys")

    def place(name):
        host = hosts.add_host(f"{mode[0]}-{name}")
        network.mount_disk(home / name)
        if not name.startswith("router"):
            return host
        faults.clock_file(home, name).write_text("+0\n")
        faketime = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
        clock = [
            # libfaketime and jemalloc each wait for the other to start, so glibc allocates instead.
            f"LD_PRELOAD={faketime}:libstdc++.so.6:libc.so.6",
            f"FAKETIME_TIMESTAMP_FILE={faults.clock_file(home, name)}",
            "FAKETIME_CACHE_DURATION=1",
            "FAKETIME_DONT_FAKE_MONOTONIC=1",
        ]
        return Host(host.address, (*host.enter, "env", *clock))

    cluster = Cluster(home, Path(BINARY), place)
    flags = ["--keys", keys, "--deadline-ms", 3000, "--threads", 2]
    if mode == "embedded":
        cluster.start_router(PORT, "--data", home / "router1" / "data", "--shards", 2, *flags)
    else:
        cluster.start_shards(3, TTL_S)
        cluster.form(2, [PORT] * 3, *flags)
    return cluster


def wait_for_router(router):
    """One that starts during a failover says so and ends. Its service manager would try again."""
    for _ in range(PATIENCE_S):
        try:
            return router.wait()
        except Failure:
            last_words = router.log.read_text().splitlines()[-1]
            if router.process.poll() != 1 or "is unavailable" not in last_words:
                raise
            time.sleep(1)
            router.start()
    return router.wait()


def wait_until_healed(cluster):
    """Raises if a process has ended by itself."""
    for shard in cluster.shards:
        shard.wait()
        for member in shard.members:
            member.wait_until(lambda m=member: m.plays("replica") or m.plays("primary"))
    for router in cluster.routers:
        wait_for_router(router)


def patiently(step, *arguments):
    """Patroni can report a primary before it takes writes."""
    for _ in range(PATIENCE_S):
        try:
            return step(*arguments)
        except AssertionError as error:
            if "is unavailable" not in str(error):
                raise
            time.sleep(1)
    return step(*arguments)


def run_round(cluster, number, chance, options):
    routers = [Client(router) for router in cluster.routers]
    locations = {shard.name: shard.url for shard in cluster.shards}
    workloads = [
        Registers(routers, f"registers-{number}", options.output / "checker", options.output),
        Transfers(routers, f"transfers-{number}"),
        Scans(routers, f"scans-{number}", count=600, faults=True, **chance.choice([{}, INDEXED])),
    ]
    tables = [workload.table for workload in workloads]
    with ExitStack() as running:
        for workload in workloads:
            running.enter_context(workload)
        with Reshaper(routers, locations, tables, random.Random(chance.random())) as reshaper:
            end = time.monotonic() + options.round_seconds / (1 if cluster.shards else 3)
            while time.monotonic() < end and not any(workload.errors for workload in workloads):
                time.sleep(chance.uniform(1, 4))
                fault = chance.choice(faults.REPLICATED if cluster.shards else faults.EMBEDDED)
                seconds = chance.choice(FAULT_S if cluster.shards else FAULT_S[:-1])
                with fault(cluster, chance) as victim:
                    say(f"  {fault.__name__}: {victim}, for {seconds} s")
                    time.sleep(seconds)
                wait_until_healed(cluster)
        for workload in workloads:
            workload.wait_for_progress()
        patiently(routers[0].cli, "move", "throttle", "off")
        patiently(wait_for_moves, routers[0])
    scans = workloads[-1]
    assert sum(patiently(rows_by_shard, routers[0], scans.table).values()) == scans.item_count
    for table in tables:
        routers[0].call("DeleteTable", TableName=table)
    done = sum(sum(workload.rounds) for workload in workloads)
    failed = sum(workload.failed_requests for workload in workloads)
    say(f"  passed: {done} operations, {failed} retryable errors, {dict(reshaper.accepted)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="$CLEAVE_BIN names the binary.")
    add = parser.add_argument
    add("--minutes", type=float, default=10, help="when to start no more rounds (default 10)")
    add("--round-seconds", type=int, default=90, help="an embedded round has a third (default 90)")
    add("--only", choices=["replicated", "embedded"])
    add("--seed", type=int, default=int(time.time()), help="chooses the faults, not their timing")
    add("--output", type=Path, default=REPOSITORY / "build" / "torture", help="for logs")
    options = parser.parse_args()
    options.output = options.output.resolve()
    if not network.is_isolated():
        options.output.mkdir(parents=True, exist_ok=True)
        checker = Path(__file__).parent / "checker"
        network.run("go", "build", "-buildvcs=false", "-o", options.output / "checker", cwd=checker)
    network.isolate()
    os.environ |= Signer(None, "admin").environment()

    say(f"seed {options.seed}")
    chance, hosts = random.Random(options.seed), network.Network()
    modes = [options.only] if options.only else ["replicated", "embedded"]
    end, number, status = time.monotonic() + 60 * options.minutes, 0, 0
    try:
        clusters = {mode: start_cluster(mode, hosts) for mode in modes}
        while number == 0 or time.monotonic() < end:
            mode = modes[number % len(modes)]
            number += 1
            say(f"round {number}, {mode}")
            run_round(clusters[mode], number, chance, options)
        say(f"No violation in {number} rounds.")
    except (Exception, KeyboardInterrupt):
        traceback.print_exc()
        say(f"FAILED in round {number}. The logs are in {options.output}.")
        status = 1
    for log in Path("/run").glob("*/*.log"):
        shutil.copy(log, options.output / f"{log.parent.name}-{log.name}")
    sys.exit(status)


if __name__ == "__main__":
    main()
