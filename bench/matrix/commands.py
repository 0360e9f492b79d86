"""How long each command of the command line takes, against a Cleave with one loaded table."""

import argparse
import statistics
import time
from pathlib import Path

from bench.harness import Argument, progress, run
from bench.load import Table
from bench.matrix.tables import Cleave

_KEY = "user0000000007"
# A command that takes less than this is run again, and changes nothing.
_BRIEF_SECONDS = 0.2


def _local(file: Path) -> dict[str, list[Argument]]:
    return {
        "--version": ["--version"],
        "hash": ["hash", "cassandra-murmur3", _KEY],
        "plan": ["plan", file, "--key", "pk", "--sort", "sk"],
    }


def _reading(table: str) -> dict[str, list[Argument]]:
    return {
        "status": ["status"],
        "locate": ["locate", table, _KEY, 7],
        "hot": ["hot"],
        "move list": ["move", "list"],
        "sql, one item": ["sql", f"SELECT * FROM \"{table}\" WHERE pk = '{_KEY}' AND sk = 7"],
        "sql, every item": ["sql", f'SELECT * FROM "{table}"'],
        "check": ["check"],
    }


def _changing(table: str, file: Path) -> dict[str, list[Argument]]:
    return {
        "export": ["export", table, file],
        "backup": ["backup", file.with_name("backup")],
        "import": ["import", "imported", file, "--key", "pk", "--sort", "sk"],
        "salt": ["salt", table, _KEY],
        "unsalt": ["unsalt", table, _KEY],
        "repartition": ["repartition", table, "--by", "range"],
    }


def time_commands(options: argparse.Namespace, cleave: Cleave, table: Table) -> dict[str, float]:
    """Milliseconds from start to exit."""

    def seconds(arguments: list[Argument]) -> float:
        started = time.monotonic()
        run([options.cleave, *arguments])
        return time.monotonic() - started

    def typical_seconds(arguments: list[Argument]) -> float:
        first = seconds(arguments)
        if first > _BRIEF_SECONDS:
            return first
        return statistics.median(seconds(arguments) for _ in range(5))

    cleave.load(table)
    file, endpoint = cleave.home / "items.csv", ["--endpoint", cleave.routers[0].url]
    times = {}
    for commands, suffix, timer in (
        (_reading(table.name), endpoint, typical_seconds),
        (_changing(table.name, file), endpoint, seconds),
        (_local(file), [], typical_seconds),
    ):
        for name, arguments in commands.items():
            progress(f"cleave {name}")
            times[name] = 1e3 * timer([*arguments, *suffix])
    return times
