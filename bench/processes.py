"""Starts and stops servers, and reads their CPU time and memory from /proc."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bench.harness import Argument, Failure, words

_START_SECONDS_MAX = 120
_STOP_SECONDS_MAX = 30
_SETTLE_SECONDS_MAX = 30
_IDLE_CORES = 0.15


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    log: Path
    started: float

    def wait_until(self, ready: Callable[[], bool], poll_seconds: float = 0.001) -> float:
        """Gives the seconds since the server was started."""
        while not ready():
            exited = self.process.poll() is not None
            if exited or time.monotonic() - self.started > _START_SECONDS_MAX:
                last_words = "\n".join(self.log.read_text().splitlines()[-5:])
                raise Failure(f"{self.log.stem} did not start:\n{last_words}")
            time.sleep(poll_seconds)
        return time.monotonic() - self.started

    def memory_bytes(self, field: str) -> int:
        """VmRSS is what is resident now, and VmHWM the most there has been."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(status.partition(f"{field}:")[2].split()[0])


@contextmanager
def serving(
    command: Sequence[Argument],
    log: Path,
    stop_signal: signal.Signals = signal.SIGTERM,
    user: int | None = None,
) -> Iterator[Server]:
    with log.open("w") as output:
        started = time.monotonic()
        process = subprocess.Popen(
            words(command), stdout=output, stderr=output, cwd=log.parent, user=user
        )
    try:
        yield Server(process, log, started)
    finally:
        process.send_signal(stop_signal)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_STOP_SECONDS_MAX)
        process.kill()
        process.wait()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def accepts_connections(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def cpu_seconds(servers: Iterable[Server]) -> float:
    """User and system time of the servers' threads and descendants, living or dead."""
    ticks: dict[int, int] = {}
    children: dict[int, list[int]] = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            # proc(5), counted from the state: the parent is 1; utime, stime, cutime, cstime 11 on.
            fields = (entry / "stat").read_bytes().rpartition(b")")[2].split()
            ticks[int(entry.name)] = sum(map(int, fields[11:15]))
            children.setdefault(int(fields[1]), []).append(int(entry.name))

    def with_descendants(pid: int) -> int:
        return ticks[pid] + sum(map(with_descendants, children.get(pid, [])))

    total = sum(with_descendants(server.process.pid) for server in servers)
    return total / os.sysconf("SC_CLK_TCK")


def settled_cpu_seconds(servers: Sequence[Server]) -> float:
    """Waits for work that was put off, such as compaction, so that its cause is charged for it."""
    pause = 0.25
    used = cpu_seconds(servers)
    for _ in range(int(_SETTLE_SECONDS_MAX / pause)):
        time.sleep(pause)
        before, used = used, cpu_seconds(servers)
        if used - before < _IDLE_CORES * pause:
            break
    return used
