"""Starts and stops servers, and reads their CPU time, memory and disk space."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bench.harness import Argument, Failure, progress, words

_START_SECONDS_MAX = 120
_STOP_SECONDS_MAX = 30
_SETTLE_SECONDS_MAX = 60
_SETTLE_STEP_SECONDS = 0.1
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


def _own_cpu_seconds(pid: int) -> float:
    """From the clock that clock_getcpuclockid(3) names, as /proc counts only hundredths."""
    return time.clock_gettime(~pid << 3 | 2)


def cpu_seconds(servers: Iterable[Server]) -> float:
    """User and system time of the servers' threads and descendants, living or dead."""
    seconds: dict[int, float] = {}
    children: dict[int, list[int]] = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            pid = int(entry.name)
            # proc(5), counted from the state: the parent is 1; cutime and cstime are 13 and 14.
            fields = (entry / "stat").read_bytes().rpartition(b")")[2].split()
            reaped = sum(map(int, fields[13:15])) / os.sysconf("SC_CLK_TCK")
            seconds[pid] = _own_cpu_seconds(pid) + reaped
            children.setdefault(int(fields[1]), []).append(pid)

    def with_descendants(pid: int) -> float:
        return seconds[pid] + sum(map(with_descendants, children.get(pid, [])))

    return sum(with_descendants(server.process.pid) for server in servers)


def settled_cpu_seconds(servers: Sequence[Server], quiet_seconds: float = 0) -> float:
    """Waits for work that was put off, such as compaction, so that its cause is charged for it.
    Work that rests between its turns needs `quiet_seconds` longer than a rest."""
    used = cpu_seconds(servers)
    started = last_busy = time.monotonic()
    while time.monotonic() - started < _SETTLE_SECONDS_MAX:
        time.sleep(_SETTLE_STEP_SECONDS)
        before, used = used, cpu_seconds(servers)
        if used - before > _IDLE_CORES * _SETTLE_STEP_SECONDS:
            last_busy = time.monotonic()
        elif time.monotonic() - last_busy >= quiet_seconds:
            return used
    progress(f"the servers are still busy after {_SETTLE_SECONDS_MAX} s; the rest is not counted")
    return used


def idle_cores(servers: Sequence[Server], seconds: float) -> float:
    used = settled_cpu_seconds(servers)
    time.sleep(seconds)
    return (cpu_seconds(servers) - used) / seconds


def disk_bytes(directory: Path) -> int:
    total = 0
    for folder, _, names in os.walk(directory):
        for name in names:
            # A running server deletes files.
            with suppress(FileNotFoundError):
                total += 512 * Path(folder, name).stat().st_blocks
    return total
