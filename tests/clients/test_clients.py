"""Installs the current release of each client, and runs its program against four embedded shards.

Each program checks its own results. A client whose toolchain is missing is skipped, by name.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import REPOSITORY, Server

SOURCES = Path(__file__).parent
INSTALLED = REPOSITORY / "build" / "clients"


@pytest.fixture
def run(tmp_path):
    """Runs a command with a new server as its endpoint, for every AWS service."""
    with Server("--data", tmp_path / "data", "--shards", 4) as server:
        environment = os.environ | {
            "CLEAVE_ENDPOINT": server.endpoint,
            "AWS_ENDPOINT_URL": server.endpoint,
            "AWS_REGION": "us-east-1",
            "TF_VAR_endpoint": server.endpoint,
        }

        def run_in(directory, *command):
            done = subprocess.run(command, cwd=directory, env=environment, capture_output=True)
            assert done.returncode == 0, (done.stdout + done.stderr).decode()
            return done.stdout.decode()

        yield run_in


def workspace(name, *tools):
    """A copy of the client's sources, so that nothing is installed beside them."""
    for tool in tools:
        if not shutil.which(tool):
            pytest.skip(f"{name} is untested: {tool} is not installed")
    return shutil.copytree(SOURCES / name, INSTALLED / name, dirs_exist_ok=True)


@pytest.mark.parametrize("program", ["with_boto3.py", "with_pynamodb.py"])
def test_python(run, program):
    here = workspace("python")
    run(here, sys.executable, "-m", "venv", "venv")
    run(here, "venv/bin/pip", "install", "--upgrade", "boto3", "pynamodb")
    print(run(here, "venv/bin/python", program))


@pytest.mark.parametrize("program", ["with_sdk.mjs", "with_electrodb.mjs"])
def test_javascript(run, program):
    here = workspace("javascript", "node", "npm")
    run(here, "npm", "update", "--no-audit", "--no-fund")
    run(here, "node", program)
    print(run(here, "npm", "list"))


def test_go(run):
    here = workspace("go", "go")
    run(here, "go", "mod", "tidy")
    print(run(here, "go", "run", "."))


def test_java(run):
    here = workspace("java", "mvn", "java")
    run(here, "mvn", "--batch-mode", "--quiet", "compile", "dependency:build-classpath")
    libraries = (here / "target" / "classpath").read_text()
    print(run(here, "java", "-cp", f"target/classes:{libraries}", "Orders"))


def test_terraform(run):
    here = workspace("terraform", "micromamba")
    tools = INSTALLED / "opentofu"
    if not tools.exists():
        packages = ("opentofu", "terraform-provider-aws")
        run(here, "micromamba", "create", "--yes", "-p", tools, "-c", "conda-forge", *packages)
    for state in here.glob("terraform.tfstate*"):
        state.unlink()

    def tofu(*arguments):
        return run(here, tools / "bin" / "tofu", *arguments, "-no-color")

    tofu("init", "-upgrade", f"-plugin-dir={tools / 'plugins'}")
    for stage in ("-var=second_index=false", "-var=second_index=true"):
        tofu("apply", "-auto-approve", stage)
        tofu("plan", "-detailed-exitcode", stage)  # fails if it plans any change
    tofu("destroy", "-auto-approve", stage)
    print(tofu("version"))
