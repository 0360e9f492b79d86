"""Fixtures and steps for tests of clusters on PostgreSQL."""

from functools import cache

from harness import cleave
from postgres import Postgres, wait_until


@cache
def shared_postgres():
    """Leave it running. Each of its databases can be a shard."""
    return Postgres()


def new_shard(server=None):
    """The URL of an empty database."""
    server = server or shared_postgres()
    return server.url(server.create_database())


def database_of(url):
    return url.rpartition("/")[2]


def start_cluster(start_server, urls, *flags, router_count=1):
    """Returns the routers. The shards are named s1, s2 and so on."""
    cleave("init", urls[0])
    routers = [start_server("--join", urls[0], *flags) for _ in range(router_count)]
    for number, url in enumerate(urls[1:], start=2):
        routers[0].cli("shard", "add", f"s{number}", url)
    return routers


def rows_moved(router, table):
    """By all of the table's moves, finished or not."""
    return router.cli_json("move", "list")["tables"][table]["rows_ever_moved"]


def wait_for_more_rows_moved(router, table):
    before = rows_moved(router, table)
    wait_until(lambda: rows_moved(router, table) > before, lambda: router.cli("move", "list"))


def wait_for_moves(router):
    wait_until(
        lambda: not router.cli_json("move", "list")["moves"], lambda: router.cli("move", "list")
    )


def rows_by_shard(router, table):
    """From `cleave check`, which must find no problem and no row left over."""
    report = router.cli_json("check", check=False)
    assert report["ok"], report["problems"]
    return report["tables"][table]["rows_by_shard"]


def assert_spread(router, traffic, shards):
    """The table's items are on these shards and nowhere else, each once."""
    rows = rows_by_shard(router, traffic.table)
    assert sorted(rows) == sorted(shards) and min(rows.values()) > 0, rows
    assert sum(rows.values()) == traffic.item_count, rows
