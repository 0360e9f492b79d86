"""One Cassandra node on loopback, and the Java client that drives it."""

import argparse
import json
import signal
import subprocess
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import programs
from bench.harness import Argument, Failure, scratch_directory, words
from bench.load import System, Table, Tally, only_tally
from bench.processes import accepts_connections, free_port, serving

_HERE = Path(__file__).resolve().parent
_LOGGING = f"-Dlogback.configurationFile={_HERE / 'logback.xml'}"
# What Cassandra reaches into on Java 17.
_OPENED = [
    *(f"java.base/java.{name}" for name in ("io", "lang", "lang.module", "lang.reflect", "math")),
    *(f"java.base/java.{name}" for name in ("net", "nio", "util", "util.concurrent")),
    "java.base/java.util.concurrent.atomic",
    *(f"java.base/jdk.internal.{name}" for name in ("loader", "math", "misc", "module", "ref")),
    *(f"java.base/jdk.internal.{name}" for name in ("reflect", "util.jar")),
    "java.base/sun.nio.ch",
    "java.management/com.sun.jmx.remote.security",
    "java.rmi/sun.rmi.registry",
    "java.rmi/sun.rmi.server",
    "java.sql/java.sql",
    "jdk.management/com.sun.management.internal",
]
# The parallel collector takes the least CPU. Assertions are off, and there is no JMX port.
_JVM = (
    "-Xms4G",
    "-Xmx4G",
    "-Xmn2G",
    "-XX:+UseParallelGC",
    "-XX:+UseTransparentHugePages",
    "-XX:-UseDynamicNumberOfCompilerThreads",
)


def _settings(port: int, changes: dict[str, Any]) -> dict[str, Any]:
    """Those of cassandra_latest.yaml that bear on speed, with every write synced."""
    storage_port = free_port()
    seeds = {
        "class_name": "org.apache.cassandra.locator.SimpleSeedProvider",
        "parameters": [{"seeds": f"127.0.0.1:{storage_port}"}],
    }
    return {
        "listen_address": "127.0.0.1",
        "rpc_address": "127.0.0.1",
        "storage_port": storage_port,
        "native_transport_port": port,
        "start_native_transport": True,
        "seed_provider": [seeds],
        "partitioner": "org.apache.cassandra.dht.Murmur3Partitioner",
        "endpoint_snitch": "SimpleSnitch",
        "dynamic_snitch": False,
        "num_tokens": 1,
        "storage_compatibility_mode": "NONE",
        "commitlog_sync": "group",
        "commitlog_sync_group_window": "1ms",
        "memtable": {"configurations": {"default": {"class_name": "TrieMemtable"}}},
        "memtable_allocation_type": "offheap_objects",
        "sstable": {"selected_format": "bti"},
        "concurrent_writes": 64,
        "concurrent_counter_writes": 64,
        "write_request_timeout": "30s",
        "counter_write_request_timeout": "30s",
        "read_request_timeout": "30s",
        **changes,
    }


@dataclass(frozen=True)
class _Driven(System):
    """Its client stays running, and takes each run's arguments as a line."""

    process: subprocess.Popen[str]
    log: Path

    def drive(self, table: Table, workload: str, *options: Argument) -> Tally:
        assert self.process.stdin and self.process.stdout
        print(*self.command(table, workload, *options), file=self.process.stdin, flush=True)
        if answer := self.process.stdout.readline():
            return only_tally(answer)
        raise Failure(f"Cassandra's client failed:\n{self.log.read_text()[-2000:]}")


def compiler_seconds(cassandra: System) -> float:
    nanoseconds = 0
    for thread in Path(f"/proc/{cassandra.servers[0].process.pid}/task").iterdir():
        with suppress(OSError):
            if "CompilerThre" in (thread / "comm").read_text():
                nanoseconds += int((thread / "schedstat").read_text().split()[0])
    return nanoseconds / 1e9


def find_jars(options: argparse.Namespace) -> Path:
    """Gives the server's own. The others lie beside it."""
    return programs.jar(options, "cassandra", "cassandra-all", _HERE / "pom.xml")


def start_cassandra(
    options: argparse.Namespace, stack: ExitStack, changes: dict[str, Any]
) -> System:
    """It stops with `stack`. `changes` are to its settings."""
    jars = find_jars(options).parent
    java: list[Argument] = [programs.java(), "-cp", jars / "*", _LOGGING]
    home, port = stack.enter_context(scratch_directory(options)), free_port()
    # JSON is YAML.
    (home / "cassandra.yaml").write_text(json.dumps(_settings(port, changes)))
    (home / "triggers").mkdir()
    command = [
        *java,
        *_JVM,
        *(f"--add-opens={package}=ALL-UNNAMED" for package in _OPENED),
        f"-javaagent:{next(jars.glob('jamm-*.jar'))}",
        f"-Dcassandra.config={(home / 'cassandra.yaml').as_uri()}",
        f"-Dcassandra.storagedir={home}",
        f"-Dcassandra.triggers_dir={home / 'triggers'}",
        "-Dcassandra-foreground=yes",
        "-Dcassandra.skip_wait_for_gossip_to_settle=0",
        "org.apache.cassandra.service.CassandraDaemon",
    ]
    # The data is thrown away.
    server = stack.enter_context(serving(command, home / "cassandra.log", signal.SIGKILL))
    server.wait_until(lambda: accepts_connections(port), poll_seconds=0.2)

    log = home / "client.log"
    client = subprocess.Popen(
        words([*java, "-XX:+UseSerialGC", _HERE / "CassandraClient.java", port]),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stack.enter_context(log.open("w")),
        text=True,
    )
    stack.enter_context(client)
    stack.callback(client.kill)
    return _Driven("Cassandra", [server], [], client, log)
