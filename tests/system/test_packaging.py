"""The manual page, the shell completion, and the set-up that users copy into their tests."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BINARY, REPOSITORY, cleave

PACKAGING = REPOSITORY / "packaging"
ENVIRONMENT = os.environ | {"PATH": f"{Path(BINARY).parent}:{os.environ['PATH']}"}


def output_of(*command, **options):
    return subprocess.check_output(command, text=True, env=ENVIRONMENT, **options)


def test_the_manual_has_every_command_and_option():
    manual = output_of("sh", PACKAGING / "manual.sh", BINARY).replace("\\-", "-")
    listing = cleave("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    commands = [line.split()[0] for line in listing.splitlines()]
    assert re.findall(r"^\.SS cleave (.*)", manual, re.MULTILINE) == commands
    assert ".TP\n\\fB--keys\\fR \\fIFILE\\fR\n" in manual
    assert ".TP\n\\fB--memory\\fR\n" in manual


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ser", ["serve"]),
        ("serve --tls", ["--tls-cert", "--tls-key"]),
        ("shard ", ["add", "drain", "forget"]),
        ("serve --keys ", []),
        ("nonsense --", []),
    ],
)
def test_completion(typed, offered):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _cleave cleave "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    words = ["cleave", *typed.split(" ")]
    assert output_of("bash", "-c", script, PACKAGING / "cleave.bash", *words).split() == offered


def test_the_pytest_example():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "."]
    assert "2 passed" in output_of(*command, cwd=REPOSITORY / "examples/testing/pytest")


@pytest.mark.skipif(not os.environ.get("CLEAVE_SLOW"), reason="set CLEAVE_SLOW=1")
def test_the_demo():
    """It checks for itself that no request failed and no post was lost."""
    demo = [sys.executable, REPOSITORY / "examples/demo/demo.py", "--quick", "--cleave", BINARY]
    output = output_of(*demo, stdin=subprocess.DEVNULL)
    assert "salted the key" in output
    assert "asked 5 shards before" in output
