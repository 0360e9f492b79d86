"""Fixtures for tests that run the real binary. harness.py has the parts."""

import itertools
from contextlib import ExitStack

import pytest
from harness import Server

table_numbers = itertools.count()


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    data = tmp_path_factory.mktemp("shared") / "data"
    # Its connections lie idle while tests with servers of their own run.
    with Server("--data", data, "--shards", 4, "--idle-seconds", 3600) as running:
        yield running


@pytest.fixture
def server(shared_server):
    """Four embedded shards, shared by all tests: leave it running, and name tables afresh."""
    yield shared_server
    shared_server.check_alive()


@pytest.fixture
def start_server():
    """Starts servers of the test's own, with any flags, and stops them when it ends."""
    with ExitStack() as servers:
        yield lambda *flags, **options: servers.enter_context(Server(*flags, **options))


@pytest.fixture
def table_name():
    """A name that no other test uses."""
    return f"table-{next(table_numbers)}"


@pytest.fixture
def make_table(server):
    """Creates tables on the shared server, as Server.create_table does, and returns their names."""

    def make(*key, **parameters):
        name = f"table-{next(table_numbers)}"
        server.create_table(name, *key, **parameters)
        return name

    return make
