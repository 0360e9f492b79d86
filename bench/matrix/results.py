"""The figures so far, which a file can keep between runs, and the tables made of them."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from bench.load import Cost
from bench.matrix.plan import BASE, CASES, EMBEDDED, OPERATIONS, POSTGRES
from bench.report import Cell, Targets, figure, print_table

CLEAVE = "Cleave"
FLOOR = "Floor"
RANKED = 20
PEER_RATIO_TARGET = 3
SEGMENTS_RATIO_TARGET = 4


@dataclass(frozen=True)
class Comparison:
    shards: str
    case: str
    operation: str
    ours: Cost
    floor_us: float | None
    peer: str | None
    peer_us: float | None


class Results:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        # By "shards/case/operation", and then by server.
        self._costs: dict[str, dict[str, dict[str, float]]] = {}
        if path and path.exists():
            self._costs = json.loads(path.read_text())

    def add(self, shards: str, case: str, operation: str, server: str, cost: Cost) -> None:
        self._costs.setdefault(f"{shards}/{case}/{operation}", {})[server] = asdict(cost)
        if self._path:
            self._path.write_text(json.dumps(self._costs, indent=1))
        line = f"{shards:11}{case:9}{operation:29}{server:20}{figure(cost.server_cpu_us):>9} µs"
        if server != FLOOR:
            line += f"{cost.per_second:10,.0f}/s   p99 {figure(cost.p99_ms)} ms"
        print(line, flush=True)

    def _compare(self, shards: str, case: str, operation: str) -> Comparison | None:
        costs = self._costs.get(f"{shards}/{case}/{operation}", {})
        if CLEAVE not in costs:
            return None
        peers = {name: cost["server_cpu_us"] for name, cost in costs.items() if name != CLEAVE}
        floor_us = peers.pop(FLOOR, None)
        best = min(peers, key=peers.__getitem__, default=None)
        peer_us = peers[best] if best else None
        return Comparison(shards, case, operation, Cost(**costs[CLEAVE]), floor_us, best, peer_us)

    def _comparisons(self) -> Iterator[Comparison]:
        for name in self._costs:
            if comparison := self._compare(*name.split("/")):
                yield comparison

    def _print_base(self, shards: str) -> None:
        found = (self._compare(shards, BASE, operation.title) for operation in OPERATIONS)
        rows: list[list[Cell]] = [
            [
                *(it.operation, it.ours.server_cpu_us, it.floor_us or "", it.peer_us or ""),
                *((it.peer or "").partition(",")[0], it.ours.per_second, it.ours.p99_ms),
            ]
            for it in found
            if it
        ]
        if rows:
            print(f"\nThe base case on {shards} shards. Server CPU in µs.")
            heading = ["Operation", CLEAVE, FLOOR, "Best peer", "Which", "Cleave, a second"]
            print_table([*heading, "Its p99, ms"], rows)

    def _print_cases(self, shards: str) -> None:
        cases = [case for case in CASES if case.name != BASE]
        rows: list[list[Cell]] = []
        for operation in OPERATIONS:
            found = [self._compare(shards, case.name, operation.title) for case in cases]
            if any(found):
                rows.append([operation.title, *map(_beside_others, found)])
        if rows:
            print(f"\nOther cases on {shards} shards. µs of Cleave / the floor / the best peer.")
            print_table(["Operation", *(case.title for case in cases)], rows)

    def _print_gaps(self) -> None:
        to_floor, to_peer = [], []
        for it in self._comparisons():
            ours = it.ours.server_cpu_us
            where = (it.shards, it.case, it.operation, ours)
            if it.floor_us:
                to_floor.append((*where, it.floor_us, ours / it.floor_us))
            if it.peer and it.peer_us:
                to_peer.append((*where, it.peer, it.peer_us, it.peer_us / ours))
        heading = ["Shards", "Case", "Operation", "Cleave, µs"]
        if to_floor:
            print("\nThe widest gaps to the floor.")
            to_floor.sort(key=lambda row: -row[-1])
            print_table([*heading, "Floor, µs", "Cleave over it"], to_floor[:RANKED])
        if to_peer:
            missed = sum(row[-1] < PEER_RATIO_TARGET for row in to_peer)
            print(
                f"\nThe narrowest leads. {missed} of {len(to_peer)} are under {PEER_RATIO_TARGET}×."
            )
            to_peer.sort(key=lambda row: row[-1])
            shown = to_peer[: max(RANKED, missed)]
            print_table([*heading, "Best peer", "Its µs", "Over Cleave"], shown)

    def _judge_segments(self) -> None:
        targets = Targets()
        for it in self._comparisons():
            plain = self._compare(it.shards, it.case, "Whole scan")
            if plain and it.operation == "Whole scan, 16 segments":
                ratio = it.ours.server_cpu_us / plain.ours.server_cpu_us
                what = f"16 segments over one: {it.shards}, {it.case}"
                targets.at_most(what, ratio, SEGMENTS_RATIO_TARGET)
        targets.print()

    def print(self) -> None:
        for shards in EMBEDDED, POSTGRES:
            self._print_base(shards)
            self._print_cases(shards)
        self._judge_segments()
        self._print_gaps()


def _beside_others(comparison: Comparison | None) -> str:
    if not comparison:
        return ""
    costs = (comparison.ours.server_cpu_us, comparison.floor_us, comparison.peer_us)
    return " / ".join(figure(cost) if cost else "–" for cost in costs)
