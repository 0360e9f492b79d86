"""Measures operations on one running system, loading each table when it is first needed."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from bench.harness import Argument
from bench.load import Cost, System, Table, Tally, cost_of
from bench.matrix.plan import Case, Operation

# A warm-up ends after this many operations, or after a second.
_WARM_UP_OPERATIONS = 10_000


class Runner:
    """`other_tables` gives the kind of table that a workload gets in place of its usual one."""

    def __init__(
        self,
        system: System,
        load: Callable[[Table], object],
        seconds: int,
        other_tables: Mapping[str, str] | None = None,
    ) -> None:
        self._other_tables = other_tables or {}
        self.system = system
        self._load = load
        self._seconds = seconds
        self._loaded: set[Table] = set()
        self._inserted: dict[Table, int] = {}

    def table(self, case: Case, kind: str = "plain") -> Table:
        table = case.table(kind)
        if table not in self._loaded:
            self._load(table)
            self._loaded.add(table)
        return table

    def measure(self, case: Case, operation: Operation) -> Cost:
        table = self.table(case, self._other_tables.get(operation.workload, operation.table))
        workload, arguments = operation.workload, case.arguments(operation)
        if operation.segments:
            # Pages are as large as they can be, and the cost is that of `rows` rows.
            arguments += ["--segments", operation.segments, "--rows", 10_000]
            return _for_rows(case.rows, *self.system.run_once(table, workload, *arguments))
        if workload == "delete":
            return self._delete(table, arguments)
        if workload != "insert":
            # Enough gets to meet most items of a table that can be cached.
            count = 3 * table.items if workload == "get" else _WARM_UP_OPERATIONS
            self.system.drive(table, workload, *arguments, "--duration", 1, "--operations", count)
        tally, cpu = self.system.run_once(table, workload, *arguments, "--duration", self._seconds)
        if workload == "insert":
            self._inserted[table] = tally["operations"]
        return _for_rows(case.rows, tally, cpu) if workload == "stream" else cost_of(tally, cpu)

    def _delete(self, table: Table, arguments: list[Argument]) -> Cost:
        if table not in self._inserted:
            tally = self.system.drive(table, "insert", *arguments, "--duration", self._seconds)
            self._inserted[table] = tally["operations"]
        count = self._inserted.pop(table)
        return cost_of(*self.system.run_once(table, "delete", *arguments, "--operations", count))


def _for_rows(rows: int, tally: Tally, cpu_seconds: float) -> Cost:
    """For workloads whose pages differ in size."""
    cost = cost_of(tally | {"operations": max(tally["items"], 1) / rows}, cpu_seconds)
    return replace(cost, per_second=tally["items_per_second"] / rows)
