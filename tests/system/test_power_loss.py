"""Power loss: the disk keeps what was synced, and of the rest nothing, or a torn part.

One server runs under sync_recorder.c. From its journal, the data directory is then rebuilt as a
power cut after any one sync would have left it, and another server is started on that.
$POWER_CUTS says how many moments are tried.
"""

import os
import random
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import Server
from ledger import TABLE, Ledger

CUTS = int(os.environ.get("POWER_CUTS", 12))


@dataclass
class Recording:
    data: Path
    record: Path
    ledger: Ledger
    table_created: int  # as the ledger's times are: the size of the journal

    def syncs(self):
        """Each line of the journal, with the size that the journal then had."""
        size = 0
        for line in (self.record / "journal").read_text().splitlines(keepends=True):
            size += len(line)
            yield size, line.split()

    def rebuild(self, moment, target, choice):
        """RocksDB only appends to its files, so each one's past is a prefix of it.

        Only the sync that comes next can be torn. The bytes of a later one may not have been
        written yet, and may rely on the syncs between.
        """
        sizes, next_sizes, listings = {}, {}, {}
        for time, (kind, inode, *rest) in self.syncs():
            if kind == "file":
                (sizes if time <= moment else next_sizes)[inode] = int(rest[0])
            elif time <= moment:
                listings[int(inode)] = dict(entry.split("/") for entry in rest)
            if time > moment:
                break
        if self.data.name not in listings.get(self.data.parent.stat().st_ino, {}):
            return
        target.mkdir()
        for name, inode in listings[self.data.stat().st_ino].items():
            contents, synced = (self.record / inode).read_bytes(), sizes.get(inode, 0)
            torn = choice.randint(0, max(next_sizes.get(inode, 0) - synced, 0))
            tail = choice.choice([b"", contents[synced : synced + torn], bytes(torn)])
            (target / name).write_bytes(contents[:synced] + tail)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    home = tmp_path_factory.mktemp("power")
    library, record, data = home / "recorder.so", home / "record", home / "disk" / "data"
    source = Path(__file__).with_name("sync_recorder.c")
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, source], check=True)
    record.mkdir()
    data.parent.mkdir()
    env = {
        "LD_PRELOAD": str(library),
        "SYNC_RECORD": str(record),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }
    ledger = Ledger(item_size=4000, clock=lambda: (record / "journal").stat().st_size)
    # With so little memory, the writes fill several logs and cause a compaction.
    with Server("--data", data, "--shards", 4, "--max-memory", "16M", env=env) as server:
        server.create_table(TABLE, "pk:S")
        table_created = ledger.clock()
        with ledger.writing(server, 300):
            server.kill()
        server.start()
        with ledger.writing(server, 1200):
            server.kill()
    return Recording(data, record, ledger, table_created)


def test_a_power_cut_loses_nothing_acknowledged(recording, tmp_path):
    choice = random.Random(1)
    syncs = list(recording.syncs())
    # Files come and go around the syncs of the directory, so half of the cuts are near those.
    changes = [i for i, (_, words) in enumerate(syncs) if words[0] == "directory"]
    near = sorted({i + step for i in changes for step in (-1, 0, 1)} & set(range(len(syncs))))
    cuts = choice.sample(near, min(CUTS // 2, len(near)))
    cuts += choice.sample(range(len(syncs)), min(CUTS - len(cuts), len(syncs)))
    for cut in sorted({*cuts, len(syncs) - 1}):
        moment, data = syncs[cut][0], tmp_path / f"after-sync-{cut}"
        recording.rebuild(moment, data, choice)
        with Server("--data", data) as server:
            if moment >= recording.table_created:
                assert recording.ledger.lost(server, until=moment) == [], data.name
            server.create_table("afterwards", "pk:S")


def test_the_method_keeps_no_bytes_from_after_a_later_sync(tmp_path):
    data, record = tmp_path / "data", tmp_path / "record"
    data.mkdir()
    record.mkdir()
    (record / "1").write_text("old,new")
    lines = [
        f"directory {tmp_path.stat().st_ino} data/{data.stat().st_ino}\n",
        f"directory {data.stat().st_ino} MANIFEST/1\n",
        "file 1 3\n",
        f"directory {data.stat().st_ino} MANIFEST/1 new/2\n",
        "file 1 7\n",
    ]
    (record / "journal").write_text("".join(lines))
    for seed in range(20):
        target = tmp_path / str(seed)
        moment = len("".join(lines[:3]))
        Recording(data, record, None, 0).rebuild(moment, target, random.Random(seed))
        assert (target / "MANIFEST").read_text() == "old"


def test_the_method_sees_a_write_that_was_acknowledged_before_its_sync(recording, tmp_path):
    last_answer = max(time for time, _, _ in recording.ledger.acknowledged)
    earlier = [time for time, _ in recording.syncs() if time < last_answer][-20]
    recording.rebuild(earlier, tmp_path / "data", random.Random(1))
    with Server("--data", tmp_path / "data") as server:
        assert recording.ledger.lost(server, until=last_answer)
