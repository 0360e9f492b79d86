"""What is measured: the operations, and the cases that each vary one thing from the base."""

from dataclasses import dataclass, replace
from typing import Literal

from bench.harness import Argument
from bench.load import CONNECTIONS, Table

EMBEDDED = "embedded"
POSTGRES = "postgresql"
BASE = "base"
PAGE = -1  # as many rows as the case has in a page
_STREAMED_ITEMS_MAX = 20_000


@dataclass(frozen=True)
class Operation:
    title: str
    workload: str
    # What the floor is charged for: rows read by key, rows read in order, and rows written.
    reads: int = 0
    walks: int = 0
    writes: int = 0
    table: Literal["plain", "spread", "indexed", "streamed"] = "plain"
    segments: int = 0
    # Whether every case has it, and not only the base.
    core: bool = False


# Reads come first, so that they find the table as it was loaded.
OPERATIONS = (
    Operation("Get", "get", reads=1, core=True),
    Operation("Get of a missing item", "get-missing", reads=1),
    Operation("Batch get", "batch-get", reads=PAGE, core=True),
    Operation("Transaction of two gets", "transaction-get", reads=2),
    Operation("Query", "query", walks=PAGE, core=True),
    Operation("Query, descending", "query-back", walks=PAGE),
    Operation("Query, filtered", "query-filter", walks=PAGE),
    Operation("Query, counting", "query-count", walks=PAGE),
    Operation("Scan page", "scan-page", walks=PAGE, core=True),
    Operation("Scan page, filtered", "scan-filter", walks=PAGE),
    Operation("Whole scan", "scan", walks=PAGE, segments=1),
    Operation("Whole scan, 16 segments", "scan", walks=PAGE, segments=16),
    Operation("Whole scan, 1,000 segments", "scan", walks=PAGE, segments=1000),
    Operation("PartiQL select", "select", reads=1),
    Operation("PartiQL batch of selects", "partiql-batch", reads=25),
    Operation("Put", "put", writes=1, core=True),
    Operation("Conditional put", "put-if", reads=1, writes=1),
    Operation("Update", "update", reads=1, writes=1, core=True),
    Operation("Hot increment", "increment", reads=1, writes=1),
    Operation("Batch write", "batch-write", writes=25, core=True),
    Operation("Transaction of two puts", "transaction", writes=2, core=True),
    Operation("PartiQL update", "partiql-update", reads=1, writes=1),
    Operation("PartiQL transaction", "partiql-transaction", reads=2, writes=2),
    Operation("Insert", "insert", writes=1),
    Operation("Delete", "delete", writes=1),
    Operation("Range across partition keys", "range", walks=PAGE, table="spread"),
    Operation("Index query", "index-query", walks=PAGE, table="indexed"),
    Operation("Put with two indexes", "put", reads=1, writes=4, table="indexed"),
    Operation("Stream read", "stream", walks=PAGE, table="streamed"),
    Operation("Put with a stream", "put", writes=2, table="streamed"),
)


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    items: int = 100_000
    item_bytes: int = 300
    connections: int = CONNECTIONS
    rows: int = 100
    # Of all shards together. A case that has it gets servers of its own, and no peers.
    cache_mib: int | None = None

    def table(self, kind: str = "plain") -> Table:
        name = f"{kind}-{self.items}-{self.item_bytes}"
        table = Table(name, self.items, 100, item_bytes=self.item_bytes)
        if kind == "spread":
            return replace(table, partition_items=1)
        if kind == "streamed":
            return replace(table, items=min(self.items, _STREAMED_ITEMS_MAX), stream=True)
        return replace(table, indexes=kind == "indexed")

    def arguments(self, operation: Operation) -> list[Argument]:
        connections = min(self.connections, operation.segments or self.connections)
        return ["--connections", connections, "--rows", self.rows]

    def rows_of(self, count: int) -> int:
        """No batch is larger than a page, and a transaction has two items in every case."""
        return self.rows if count == PAGE else count if count <= 4 else min(count, self.rows)


CASES = (
    Case(BASE, "Base"),
    Case("one", "1 connection", connections=1),
    Case("many", "256 connections", connections=256),
    Case("small", "100 B items", item_bytes=100),
    # The cache holds this many, a page of 1 MB two, and --max-buffers the requests of 16 clients.
    Case("big", "400 KB items", items=200, item_bytes=390 << 10, rows=2, connections=16),
    Case("uncached", "Data 10× the cache", items=1_000_000, cache_mib=32),
    Case("large", "Ten million items", items=10_000_000, cache_mib=464),
)
