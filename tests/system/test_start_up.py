"""What stops `cleave serve` from starting is said in one line, and nothing is lost by trying."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BINARY, Server, cleave

ITEMS = [{"pk": {"N": str(number)}} for number in range(100)]
NOBODY = 65534


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Half of its items are in a table file, and half only in the log."""
    path = tmp_path_factory.mktemp("start-up") / "data"
    with Server("--data", path, "--shards", 2) as server:
        server.create_table("items", "pk:N")
        server.put_items("items", ITEMS[:50])
        server.restart()
        server.put_items("items", ITEMS[50:])
        server.kill()
    return path


@pytest.fixture
def data(original, tmp_path):
    return shutil.copytree(original, tmp_path / "data")


def assert_one_line(result, *words):
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    assert all(str(word) in line for word in words), line


def assert_refused(data, *words, listen="127.0.0.1:0"):
    assert_one_line(cleave("serve", "--data", data, "--listen", listen, check=False), *words)


def assert_intact(data):
    with Server("--data", data) as server:
        assert server.call("Scan", TableName="items")["Count"] == len(ITEMS)


def test_a_port_in_use(server, tmp_path):
    address = f"127.0.0.1:{server.port}"
    assert_refused(tmp_path / "data", address, "already in use", listen=address)
    assert not (tmp_path / "data").exists()


def test_a_locked_directory(start_server, data):
    first = start_server("--data", data)
    assert_refused(data, data, "is locked")
    assert first.call("Scan", TableName="items")["Count"] == len(ITEMS)


def test_an_unwritable_directory():
    # Root can write anywhere, and another user may not be able to reach the checkout.
    with tempfile.TemporaryDirectory() as home:
        os.chmod(home, 0o755)
        data = Path(home, "data")
        data.mkdir(0o555)
        command = [shutil.copy(BINARY, home), "serve", "--data", data, "--listen", "127.0.0.1:0"]
        user = NOBODY if os.geteuid() == 0 else None
        result = subprocess.run(command, capture_output=True, text=True, user=user, timeout=60)
        assert_one_line(result, data, "Permission denied")


def test_somebody_elses_directory(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert_refused(tmp_path, tmp_path, "not a Cleave data directory")
    assert os.listdir(tmp_path) == ["notes.txt"]


def test_a_newer_format(data):
    (data / "CLEAVE").write_text("cleave data format 2\n")
    assert_refused(data, data, "newer Cleave", "format 2")


@pytest.mark.parametrize("pattern", ["*.sst", "*.log", "MANIFEST-*"])
def test_a_damaged_file_and_its_repair(data, pattern):
    # All of them, as the kill may have left one that is no longer, or not yet, in use.
    files = {path: path.read_bytes() for path in data.glob(pattern) if path.stat().st_size}
    for path, whole in files.items():
        at = len(whole) // 10
        path.write_bytes(whole[:at] + b"\xde\xad\xbe\xef" + whole[at + 4 :])
    assert_refused(data, data, "is damaged")
    for path in files:
        path.unlink()
    assert_refused(data, data, "is damaged")
    for path, whole in files.items():
        path.write_bytes(whole)
    assert_intact(data)


def test_restarts_leave_no_files_behind(data):
    for _ in range(3):
        assert_intact(data)
    assert not list(data.glob("*.dbtmp"))


def test_a_missing_shard_and_its_return(data, tmp_path):
    shard, elsewhere = tmp_path / "shard", tmp_path / "elsewhere"
    with Server("--data", data) as server:
        server.cli("shard", "add", "extra", shard)
    shard.rename(elsewhere)
    assert_refused(data, "Shard extra", shard, "No such file")
    shard.mkdir()
    assert_refused(data, "Shard extra", shard, "holds no data")
    elsewhere.rename(shard)
    assert_intact(data)
