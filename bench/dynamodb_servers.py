"""The servers that speak the DynamoDB API: Cleave's router, its peers, and the floor."""

import argparse
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench import programs
from bench.harness import Argument, Missing, scratch_directory
from bench.processes import Server, accepts_connections, free_port, serving


@dataclass(frozen=True)
class Endpoint:
    server: Server
    url: str
    ready_seconds: float


@dataclass(frozen=True)
class Peer:
    product: str
    storage: str
    durability: str
    arguments: Sequence[str]

    def lacks(self, workload: str) -> bool:
        newer = workload.startswith(("transaction", "select", "partiql", "stream"))
        return workload == "range" or (newer and self.product == "dynalite")

    @property
    def name(self) -> str:
        return f"{self.product}, {self.storage}"


_DYNALITE = ("--createTableMs", "0")
_DYNOXIDE = ("serve", "--log", "quiet")
PEERS = (
    Peer("dynalite", "in memory", "keeps nothing", _DYNALITE),
    Peer("dynalite", "LevelDB", "does not sync writes", (*_DYNALITE, "--path", "data")),
    Peer("Dynoxide", "in memory", "keeps nothing", _DYNOXIDE),
    Peer("Dynoxide", "SQLite file", "syncs each write", (*_DYNOXIDE, "--db-path", "data")),
)


def installed_peers(options: argparse.Namespace) -> list[Peer]:
    """Says how to get those that are not."""
    products = [] if options.alone else list(dict.fromkeys(peer.product for peer in PEERS))
    found = []
    for product in products:
        try:
            programs.peer(options, product.lower())
            found.append(product)
        except Missing as missing:
            print(f"Left out: {missing}")
    return [peer for peer in PEERS if peer.product in found]


@contextmanager
def peer_server(options: argparse.Namespace, peer: Peer) -> Iterator[Endpoint]:
    port = free_port()
    program = programs.peer(options, peer.product.lower())
    command: list[Argument] = [program, *peer.arguments, "--host", "127.0.0.1", "--port", port]
    with (
        scratch_directory(options) as home,
        serving(command, home / f"{program.name}.log") as server,
    ):
        ready_seconds = server.wait_until(lambda: accepts_connections(port))
        yield Endpoint(server, f"http://127.0.0.1:{port}", ready_seconds)


@contextmanager
def _announcing(command: Sequence[Argument], log: Path) -> Iterator[Endpoint]:
    def urls() -> list[str]:
        return re.findall(r"listening on (\S+)\n", log.read_text())

    with serving(command, log) as server:
        ready_seconds = server.wait_until(lambda: bool(urls()))
        yield Endpoint(server, urls()[0], ready_seconds)


def router(
    options: argparse.Namespace, log: Path, *arguments: Argument
) -> AbstractContextManager[Endpoint]:
    threads = ["--threads", options.threads] if options.threads else []
    command = [options.cleave, "serve", "--listen", "127.0.0.1:0", *threads, *arguments]
    return _announcing(command, log)


def embedded_router(
    options: argparse.Namespace, home: Path, *arguments: Argument
) -> AbstractContextManager[Endpoint]:
    return router(options, home / "cleave.log", "--data", home / "data", "--shards", 4, *arguments)


def floor(options: argparse.Namespace, home: Path) -> AbstractContextManager[Endpoint]:
    return _announcing([programs.helper(options, "floor")], home / "floor.log")


def client(options: argparse.Namespace, *endpoints: Endpoint) -> list[Argument]:
    urls = ",".join(endpoint.url for endpoint in endpoints)
    return [options.cleave, "bench", "--json", "--consistent", "--endpoint", urls]


def ranging_client(options: argparse.Namespace, *endpoints: Endpoint) -> list[Argument]:
    """Its tables have a tag that lets a query span partition keys."""
    return [*client(options, *endpoints), "--tags", "cleave:partitioning=hash"]
