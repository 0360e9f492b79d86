"""Times a move, and what it does to the writes around it."""

import math
import time
from dataclasses import dataclass

from bench.harness import Failure, progress
from bench.load import System, Table, Tally
from bench.processes import cpu_seconds, settled_cpu_seconds
from bench.sharded import Move

_INTERVAL_MS = 20


@dataclass(frozen=True)
class Writes:
    per_second: float
    longest_ms: float


@dataclass(frozen=True)
class MoveResult:
    rows: int
    seconds: float
    cpu_seconds: float | None = None  # of the servers, when they do nothing else
    before: Writes | None = None
    during: Writes | None = None

    @property
    def rows_per_second(self) -> float:
        return self.rows / self.seconds


def writes_between(tally: Tally, start: float, end: float, linger: float = 0) -> Writes:
    """Times are Unix times. A write that ends up to `linger` seconds late may be the longest."""

    def interval_at(moment: float) -> int:
        return math.floor(float(moment - tally["started_at"]) * 1000 / _INTERVAL_MS)

    first, last = interval_at(start), interval_at(end)
    if first < 0:
        raise Failure("the writers were slow to start; run again on a quieter machine")
    timeline = tally["timeline"]
    operations = sum(interval["operations"] for interval in timeline[first : last + 1])
    lingering = timeline[first : interval_at(end + linger) + 1]
    return Writes(
        per_second=operations * 1000 / ((last + 1 - first) * _INTERVAL_MS),
        longest_ms=max((interval["max_ms"] for interval in lingering), default=0),
    )


def measure_idle(system: System, move: Move) -> MoveResult:
    progress(f"{system.name}: moving rows")
    used = settled_cpu_seconds(system.servers)
    start = time.monotonic()
    rows = move()
    seconds = time.monotonic() - start
    return MoveResult(rows, seconds, cpu_seconds(system.servers) - used)


def measure_under_writes(system: System, move: Move, table: Table, seconds: int) -> MoveResult:
    """The writers warm up for `seconds`, and are then watched for as long before the move."""
    progress(f"{system.name}: moving rows under writes")
    settled_cpu_seconds(system.servers)
    with system.writing(table, _INTERVAL_MS) as tally:
        time.sleep(2 * seconds)
        start = time.time()
        rows = move()
        end = time.time()
    before = writes_between(tally, start - seconds, start - _INTERVAL_MS / 1000)
    # Writes that the move held up end after it, so the rest of the timeline counts too.
    during = writes_between(tally, start, end, linger=tally["seconds"])
    return MoveResult(rows, end - start, before=before, during=during)
