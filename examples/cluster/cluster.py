#!/usr/bin/python3
"""Runs Cleave's routers on replicated PostgreSQL shards, on this machine, until Ctrl-C.

The data is thrown away at the end.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from services import Etcd, Failure, Host, Router, Service, Shard

PACKAGES = "postgresql patroni etcd-server python3-etcd"
MEMBERS = 3  # so that writes go on when one is lost
TTL_S = 20  # how long a dead primary keeps its place; the least that Patroni supports


class Cluster:
    """`place` gives the host of each service, by its name."""

    def __init__(self, home: Path, cleave: Path, place: Callable[[str], Host]) -> None:
        self.home, self.cleave, self.place = home, cleave, place
        self.services: list[Service] = []
        self.shards: list[Shard] = []
        self.routers: list[Router] = []
        self._with_passwords = ["env", f"PGPASSFILE={home / 'pgpass'}"]

    def start_shards(self, count: int, ttl: int = TTL_S) -> None:
        """They are in no Cleave cluster yet."""
        if not (shutil.which("patroni") and shutil.which("etcd")):
            raise Failure(f"first run: sudo apt-get install --no-install-recommends {PACKAGES}")
        etcd = Etcd(self.home, self.place("etcd"))
        self.services.append(etcd)
        etcd.start()
        etcd.wait()
        for name in (f"s{number + 1}" for number in range(count)):
            hosts = [self.place(f"{name}{chr(ord('a') + i)}") for i in range(MEMBERS)]
            shard = Shard(self.home, name, hosts, etcd, ttl)
            self.shards.append(shard)
            self.services += shard.members
            shard.start()
        for shard in self.shards:
            shard.create_database(self.home / "pgpass")

    def start_router(self, port: int, *flags: object) -> Router:
        name = f"router{len(self.routers) + 1}"
        serve = [*self._with_passwords, self.cleave, "serve", *flags]
        router = Router(self.home, name, self.place(name), port, serve)
        self.routers.append(router)
        self.services.append(router)
        router.start()
        router.wait()
        return router

    def form(self, shard_count: int, router_ports: Sequence[int], *flags: object) -> None:
        """Makes one Cleave cluster of the first shards."""
        first, *others = self.shards[:shard_count]
        self.run("init", first.url)
        for port in router_ports:
            self.start_router(port, "--join", first.url, *flags)
        for shard in others:
            self.run("shard", "add", shard.name, shard.url, "--endpoint", self.routers[0].endpoint)

    def run(self, *arguments: str) -> str:
        command = [*self._with_passwords, str(self.cleave), *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            raise Failure(f"cleave {arguments[0]} failed: {done.stderr.strip()}")
        return done.stdout

    def kill(self) -> None:
        for service in reversed(self.services):
            service.kill()


@contextmanager
def temporary_cluster(cleave: Path) -> Iterator[Cluster]:
    if not cleave.is_file():
        raise Failure(f"{cleave} is not built: run make")
    with tempfile.TemporaryDirectory(prefix="cleave-cluster-") as name:
        # PostgreSQL may run as another user.
        os.chmod(name, 0o711)
        cluster = Cluster(Path(name), cleave.resolve(), lambda _: Host())
        try:
            yield cluster
        finally:
            cluster.kill()


def describe(cluster: Cluster) -> None:
    first, spare = cluster.shards[0], cluster.shards[-1]
    print("\nRouters:", *(router.endpoint for router in cluster.routers))
    print(f"Logs: {cluster.home}\n\nIn another terminal:")
    print(f"  export CLEAVE_ENDPOINT={cluster.routers[0].endpoint}")
    print(f"  {cluster.cleave} bench load")
    print(f"  {cluster.cleave} shard add {spare.name} {spare.url}")
    print(f"  {cluster.cleave} status")
    print(f"  patronictl -c {first.members[0].configuration} switchover --force", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--cleave", type=Path, default=Path(__file__).resolve().parents[2] / "build" / "cleave")
    add("--shards", type=int, default=2, help="one more is started, as a spare (default 2)")
    add("--routers", type=int, default=2, help="(default 2)")
    add("--port", type=int, default=8000, help="the first router's; the others follow it")
    options = parser.parse_args()
    if options.shards < 1 or options.routers < 1:
        parser.error("a cluster needs a shard and a router")
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        with temporary_cluster(options.cleave) as cluster:
            print(f"Starting {(options.shards + 1) * MEMBERS} PostgreSQL servers...", flush=True)
            cluster.start_shards(options.shards + 1)
            cluster.form(options.shards, range(options.port, options.port + options.routers))
            describe(cluster)
            signal.pause()
    except Failure as failure:
        sys.exit(f"cluster: {failure}")
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
