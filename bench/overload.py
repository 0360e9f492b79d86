"""Memory and recovery under 10,000 connections, slow senders, and ten times the load that the
router sustains. Each case gets a router of its own, with the default limits."""

import argparse
import gzip
import json
import re
import resource
import selectors
import socket
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from bench import dynamodb_servers, harness
from bench.load import System, Table
from bench.report import Cell, print_table

TABLE = Table("overload", items=20_000, partition_items=100)
SECONDS = 8


def request(operation: str, compressed: bool = False, /, **parameters: Any) -> bytes:
    body = json.dumps(parameters).encode()
    head = f"POST / HTTP/1.1\r\nX-Amz-Target: DynamoDB_20120810.{operation}\r\n"
    if compressed:
        body = gzip.compress(body)
        head += "Content-Encoding: gzip\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


PROBE = request("Scan", TableName=TABLE.name, Limit=1)
PAGE = request("Scan", TableName=TABLE.name)


class Caller:
    """A connection with at most one request in flight."""

    _scratch = bytearray(1 << 20)

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port))
        self._awaited = 0
        self._outcome = ""

    def receive(self) -> str | None:
        """Reads what has come, and gives the outcome once that is all of the response."""
        try:
            size = self.socket.recv_into(self._scratch)
        except ConnectionError:
            size = 0
        if size == 0:
            return "cut"
        if self._awaited == 0:
            start = bytes(self._scratch[: min(size, 1024)])
            length = re.search(rb"Content-Length: (\d+)", start)
            self._awaited = start.index(b"\r\n\r\n") + 4 + int(length[1] if length else 0)
            refusal = "throttled" if b"ThrottlingException" in start else "failed"
            self._outcome = "ok" if start.startswith(b"HTTP/1.1 200") else refusal
        self._awaited -= size
        return None if self._awaited else self._outcome

    def call(self, message: bytes) -> str:
        self.socket.sendall(message)
        while not (outcome := self.receive()):
            pass
        return outcome


@dataclass
class Crowd:
    port: int
    callers: list[Caller]

    def offer(
        self, messages: Callable[[int], bytes], rate: float, seconds: float, most: int
    ) -> Counter[str]:
        """Sends `rate` requests a second, as far as `most` connections are free for them."""
        tally: Counter[str] = Counter()
        free, started = self.callers[:most], time.monotonic()
        with selectors.DefaultSelector() as selector:
            for caller in free:
                selector.register(caller.socket, selectors.EVENT_READ, caller)
            while (elapsed := time.monotonic() - started) < seconds:
                while free and tally["sent"] < rate * elapsed:
                    free.pop().socket.sendall(messages(tally["sent"]))
                    tally["sent"] += 1
                for key, _ in selector.select(0.001):
                    if outcome := key.data.receive():
                        tally[outcome] += 1
                        if outcome == "cut":
                            selector.unregister(key.fileobj)
                        else:
                            free.append(key.data)
        return tally


@contextmanager
def gathered(port: int, count: int) -> Iterator[Crowd]:
    with ExitStack() as stack:
        callers = [Caller(port) for _ in range(count)]
        for caller in callers:
            stack.enter_context(caller.socket)
        yield Crowd(port, callers)


def milliseconds_to_serve(port: int) -> float:
    """Until a new client gets an answer that is not a refusal."""
    started = time.monotonic()
    while True:
        with gathered(port, 1) as crowd:
            if crowd.callers[0].call(PROBE) == "ok":
                return 1000 * (time.monotonic() - started)
        time.sleep(0.01)


def idle(crowd: Crowd) -> str:
    outcomes = Counter(caller.call(PROBE) for caller in crowd.callers)
    return f"{outcomes['ok']:,} served; another waits {milliseconds_to_serve(crowd.port):.1f} ms"


def slow(crowd: Crowd) -> str:
    """Half never finish their headers, and half never finish a body of 16 MB."""
    starts = [
        b"POST / HTTP/1.1\r\nX-Slow: ",
        b"POST / HTTP/1.1\r\nContent-Length: 16000000\r\n\r\n",
    ]
    for number, caller in enumerate(crowd.callers):
        caller.socket.sendall(starts[number % 2])
    worst = 0.0
    for _ in range(SECONDS):
        for number, caller in enumerate(crowd.callers):
            with suppress(ConnectionError):
                caller.socket.sendall(b"x" * (1, 8000)[number % 2])
        time.sleep(0.5)
        worst = max(worst, milliseconds_to_serve(crowd.port))
    return f"another waits at most {worst:.1f} ms"


def flood(crowd: Crowd, messages: Callable[[int], bytes]) -> str:
    with gathered(crowd.port, 64) as few:
        sustained = few.offer(messages, float("inf"), 3, 64)["ok"] / 3
    tally = crowd.offer(messages, 10 * sustained, SECONDS, len(crowd.callers))
    rates = ", ".join(f"{count / SECONDS:,.0f} {outcome}" for outcome, count in tally.items())
    reached = tally["sent"] / SECONDS / sustained
    return f"{reached:.1f}× reached; a second: {sustained:,.0f} sustained, {rates}"


def pages(crowd: Crowd) -> str:
    return flood(crowd, lambda _: PAGE)


def puts(crowd: Crowd, value: dict[str, Any], compressed: bool) -> str:
    key = [{"AttributeName": "pk", "KeyType": "HASH"}]
    types = [{"AttributeName": "pk", "AttributeType": "N"}]
    table = {"KeySchema": key, "AttributeDefinitions": types, "BillingMode": "PAY_PER_REQUEST"}
    crowd.callers[0].call(request("CreateTable", False, TableName="large", **table))
    items = [{"pk": {"N": str(n)}, "value": value} for n in range(100 if compressed else 1000)]
    messages = [request("PutItem", compressed, TableName="large", Item=item) for item in items]
    return flood(crowd, lambda number: messages[number % len(messages)])


def dense_puts(crowd: Crowd) -> str:
    """Cheap to send and costly to serve, so that one client can send ten times too many."""
    return puts(crowd, {"L": [{"N": "1"}] * 20_000}, compressed=True)


def large_puts(crowd: Crowd) -> str:
    """These cost the client nearly as much as the router, so it falls short of ten times."""
    return puts(crowd, {"S": "x" * 50_000}, compressed=False)


CASES = {
    "Idle connections": idle,
    "Slow senders": slow,
    "A flood of scans of 1 MB": pages,
    "A flood of gzipped puts of 20,000 numbers": dense_puts,
    "A flood of puts of 50 KB": large_puts,
}


def run_case(options: argparse.Namespace, title: str) -> list[Cell]:
    with (
        harness.scratch_directory(options) as home,
        dynamodb_servers.embedded_router(options, home) as router,
    ):
        System(title, [router.server], dynamodb_servers.client(options, router)).load(TABLE)
        port = urlsplit(router.url).port or 0
        with gathered(port, 1000 if options.quick else 10_000) as crowd:
            meanwhile = CASES[title](crowd)
        recovery_ms = milliseconds_to_serve(port)
        return [title, router.server.memory_bytes("VmHWM") / 2**20, recovery_ms, meanwhile]


def benchmark(options: argparse.Namespace) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    rows = [run_case(options, title) for title in CASES]
    print_table(["Case", "Peak MiB", "Served again after, ms", "Meanwhile"], rows)


if __name__ == "__main__":
    harness.main(benchmark, harness.new_parser(__doc__).parse_args())
