"""What bench.cluster needs of a sharded store."""

from collections.abc import Callable
from typing import Protocol

from bench.load import System, Table

SHARDS = 3

# Carries out a move that is ready to start, and gives the number of rows that it moved.
Move = Callable[[], int]


class Cluster(Protocol):
    @property
    def system(self) -> System: ...

    def load(self, table: Table) -> None:
        """Creates the table, hashed over every shard, and fills it."""

    def prepare_growth(self, table: Table) -> Move:
        """Starts one more shard. The move gives it an equal share of the only table."""
