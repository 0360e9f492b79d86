"""examples/feed runs, and prints what the guide says that it does."""

import re
import subprocess
import sys

from harness import PATIENCE_S, REPOSITORY


def run_example(server):
    command = [sys.executable, REPOSITORY / "examples/feed/feed.py", "--endpoint", server.endpoint]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)


def without_row_counts(text):
    """They depend on the sizes of batches, which a router learns as it goes."""
    return re.sub(r", [\d,]+ rows? *", "; ", text)


def test_the_guide_shows_its_output(start_server):
    server = start_server("--memory", "--shards", 4)
    result = run_example(server)
    assert result.returncode == 0, result.stderr
    assert len(result.stdout.splitlines()) == 5
    guide = (REPOSITORY / "docs/partitioning.md").read_text()
    assert without_row_counts(result.stdout) in without_row_counts(guide)
    assert server.call("ListTables")["TableNames"] == []


def test_it_leaves_a_table_of_the_same_name_alone(start_server):
    server = start_server("--memory")
    server.create_table("feed-example-range", "pk:S")
    result = run_example(server)
    assert result.returncode == 1 and "feed-example-range" in result.stderr
    assert server.call("ListTables")["TableNames"] == ["feed-example-range"]
