"""Draws the charts of docs/performance.md from that page's own tables.

Each `![...](charts/NAME.svg)` shows the last table before it. Needs Debian's python3-matplotlib.
"""

import argparse
import math
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

try:
    from matplotlib import rcParams, ticker
    from matplotlib.figure import Figure
except ImportError:
    sys.exit("bench: matplotlib is missing. To get it: sudo apt-get install python3-matplotlib")

WIDTH_INCHES = 7.5
# The background is the reader's, so each colour has to show on white and on black.
INK = "#7d8590"
STYLES = (
    *(("#2f81f7", "o"), ("#db6d28", "s"), ("#2da44e", "D")),
    *(("#bf5af2", "^"), ("#d9455f", "v"), ("#1b9aaa", "P")),
)


@dataclass(frozen=True)
class Table:
    heading: list[str]
    rows: list[list[str]]

    @property
    def labels(self) -> list[str]:
        return [row[0].replace("`", "") for row in self.rows]

    def numbers(self, column: int) -> list[float]:
        """The first in each cell."""
        found = (re.match(r"[\d,]+\.?\d*", row[column]) for row in self.rows)
        return [float(it[0].replace(",", "")) if it else math.nan for it in found]

    def series(self, columns: slice) -> Iterator[tuple[str, list[float], str, str]]:
        """A name, numbers, a colour and a marker, for each column that has numbers."""
        for column, style in zip(range(len(self.heading))[columns], cycle(STYLES)):
            if not all(map(math.isnan, numbers := self.numbers(column))):
                yield self.heading[column], numbers, *style


def make_logarithmic(axis: Any) -> None:
    axis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
    axis.set_major_formatter(lambda value, _: f"{value:,g}")
    axis.set_minor_locator(ticker.NullLocator())


def add_legend(figure: Any) -> None:
    """In a strip of its own, above the plot."""
    entries = len(figure.axes[0].get_legend_handles_labels()[1])
    columns = entries if entries <= 4 else 3
    figure.legend(loc="upper center", ncol=columns, frameon=False)
    strip_inches = 0.1 + 0.2 * math.ceil(entries / columns)
    figure.tight_layout(rect=(0, 0, 1, 1 - strip_inches / figure.get_figheight()))


def dots(table: Table, columns: slice, unit: str) -> Any:
    """A line of dots for each row, on a scale where equal ratios are equal distances."""
    figure = Figure((WIDTH_INCHES, 1.2 + 0.22 * len(table.rows)))
    axes = figure.subplots()
    places = range(len(table.rows))
    for name, numbers, colour, marker in table.series(columns):
        axes.plot(numbers, places, marker, color=colour, label=name.removesuffix(", µs"))
    axes.set(xscale="log", xlabel=f"{unit} (log scale)", ylim=(len(places) - 0.5, -0.5))
    axes.set_yticks(places, table.labels)
    make_logarithmic(axes.xaxis)
    add_legend(figure)
    return figure


def lines(table: Table, columns: slice, unit: str) -> Any:
    figure = Figure((WIDTH_INCHES, 3.2))
    axes = figure.subplots()
    for name, numbers, colour, marker in table.series(columns):
        axes.plot(table.labels, numbers, marker=marker, color=colour, label=name)
    axes.set(yscale="log", xlabel=table.heading[0], ylabel=f"{unit} (log scale)")
    make_logarithmic(axes.yaxis)
    add_legend(figure)
    return figure


def panels(table: Table) -> Any:
    """One for each column, from zero, against the first."""
    count = len(table.heading) - 1
    figure = Figure((WIDTH_INCHES, 0.5 + count))
    stacked = figure.subplots(count, sharex=True)
    for axes, (name, numbers, _, _) in zip(stacked, table.series(slice(1, None)), strict=True):
        axes.plot(table.numbers(0), numbers, color=STYLES[0][0])
        axes.set_ylim(0, 1.15 * max(numbers))
        axes.set_title(name, loc="left", fontsize="medium")
        axes.yaxis.set_major_formatter("{x:,g}")
    stacked[-1].set_xlabel(table.heading[0])
    figure.tight_layout()
    return figure


CPU = "Server CPU, µs"
# By the part of a chart's name before any hyphen.
CHARTS: dict[str, Callable[[Table], Any]] = {
    "cpu": partial(dots, columns=slice(1, None), unit=CPU),
    "pair": partial(dots, columns=slice(1, 3), unit=CPU),
    "base": partial(dots, columns=slice(1, -2), unit=CPU),
    "moves": partial(dots, columns=slice(1, 3), unit="Rows a second"),
    "rate": partial(dots, columns=slice(1, 2), unit="Items a second"),
    "time": partial(dots, columns=slice(1, None), unit="Milliseconds"),
    "growth": partial(lines, columns=slice(1, -1), unit=CPU),
    "soak": panels,
}


def charted_tables(page: str) -> Iterator[tuple[str, Table]]:
    """Each chart's name, and its table."""
    table = Table([], [])
    for block in page.split("\n\n"):
        if block.startswith("|"):
            heading, _, *rows = (
                [cell.strip() for cell in line.strip()[1:-1].split("|")]
                for line in block.splitlines()
            )
            table = Table(heading, rows)
        for name in re.findall(r"\]\(charts/([\w-]+)\.svg\)", block):
            yield name, table


def draw(page: Path) -> None:
    inked = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
    rcParams.update(dict.fromkeys((*inked, "grid.color"), INK))
    rcParams.update({"axes.grid": True, "grid.alpha": 0.25, "font.size": 9, "lines.markersize": 5})
    rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    # Text stays text, and the same table gives the same bytes.
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "cleave"})
    rcParams["font.sans-serif"] = ["DejaVu Sans"]

    folder = page.with_name("charts")
    folder.mkdir(exist_ok=True)
    unused = set(folder.glob("*.svg"))
    for name, table in charted_tables(page.read_text()):
        chart = CHARTS.get(name.partition("-")[0])
        if not chart or not table.rows:
            sys.exit(f"bench: {name}.svg needs a table, and to start with one of {list(CHARTS)}")
        path = folder / f"{name}.svg"
        chart(table).savefig(path, transparent=True, metadata={"Date": None, "Creator": None})
        unused.discard(path)
        print(path)
    for path in sorted(unused):
        print(f"{path} is no longer used")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", nargs="?", type=Path, default="docs/performance.md")
    draw(parser.parse_args().page)
