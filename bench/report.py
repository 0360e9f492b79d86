"""Prints results as Markdown tables, which read well in a terminal too."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple

from bench.load import Cost

Cell = str | float

# Costs by the name of the system, then by workload.
Costs = Mapping[str, Mapping[str, Cost]]


def figure(value: float) -> str:
    """Three significant digits, or all of the whole ones."""
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"


def print_table(heading: Sequence[str], body: Iterable[Sequence[Cell]]) -> None:
    rows = list(body)
    texts = [[cell if isinstance(cell, str) else figure(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(heading, *texts, strict=True)]
    numeric = [any(not isinstance(row[i], str) for row in rows) for i in range(len(heading))]
    rule = ["-" * (width - 1) + "-:"[right] for width, right in zip(widths, numeric, strict=True)]
    print()
    for row in [heading, rule, *texts]:
        cells = zip(row, widths, numeric, strict=True)
        padded = [text.rjust(width) if right else text.ljust(width) for text, width, right in cells]
        print(f"| {' | '.join(padded)} |", flush=True)


def print_costs(costs: Costs, titles: Mapping[str, str]) -> None:
    print_table(
        ["Operation", "Server", "Server CPU µs", "Client CPU µs", "Per second", "p50 ms", "p99 ms"],
        (
            [title, name, *astuple(by_workload[workload])]
            for workload, title in titles.items()
            for name, by_workload in costs.items()
            if workload in by_workload
        ),
    )


class Targets:
    """Figures beside what they ought to be."""

    def __init__(self) -> None:
        self._rows: list[list[Cell]] = []

    def at_least(self, what: str, value: float, target: float) -> None:
        self._add(what, value, f"≥ {target:g}", value >= target)

    def at_most(self, what: str, value: float, target: float) -> None:
        self._add(what, value, f"≤ {target:g}", value <= target)

    def _add(self, what: str, value: float, target: str, met: bool) -> None:
        self._rows.append([what, value, target, "met" if met else "MISSED"])

    def print(self) -> None:
        if self._rows:
            print_table(["Figure", "Measured", "Target", "Verdict"], self._rows)
