"""The parts of a replicated cluster, as processes on one machine."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PATIENCE_S = 180
ROLE = "cleave"

# PostgreSQL refuses to run as root.
OWNER = "postgres" if os.geteuid() == 0 else None


class Failure(Exception):
    pass


@dataclass(frozen=True)
class Host:
    """Where a service listens, and the words that run a command there."""

    address: str = "127.0.0.1"
    enter: Sequence[str] = ()


_ports_taken: set[int] = set()


def free_port() -> int:
    """Below the ports that outgoing connections take, so it stays free across a restart."""
    while True:
        port = 20000 + secrets.randbelow(12000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            if port not in _ports_taken:
                _ports_taken.add(port)
                return port


def postgres_programs() -> Path:
    found = Path("/usr/lib/postgresql").glob("*/bin")
    return max(found, key=lambda path: float(path.parent.name))


def private_directory(path: Path) -> Path:
    path.mkdir(exist_ok=True)
    path.chmod(0o700)
    if OWNER:
        shutil.chown(path, OWNER, OWNER)
    return path


class Service:
    def __init__(self, home: Path, name: str, host: Host, command: Sequence[object]) -> None:
        self.name, self.host = name, host
        self.log = home / f"{name}.log"
        self.command = [str(word) for word in command]
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.host.enter, *self.command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                start_new_session=True,
            )

    def wait_until(self, ready: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not ready():
            if not self.process or self.process.poll() is not None or time.monotonic() > deadline:
                last_words = "\n".join(self.log.read_text().splitlines()[-10:])
                raise Failure(f"{self.name} did not become ready:\n{last_words}")
            time.sleep(0.2)

    def pids(self) -> list[int]:
        return [self.process.pid] if self.process and self.process.poll() is None else []

    def send(self, number: signal.Signals) -> None:
        for pid in self.pids():
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def kill(self) -> None:
        """As if its machine had died."""
        self.send(signal.SIGKILL)
        if self.process:
            self.process.wait()
        self.process = None


def fetch(host: Host, port: int, path: str) -> bytes | None:
    """The body of a successful GET."""
    with suppress(OSError), socket.create_connection((host.address, port), timeout=2) as peer:
        peer.sendall(f"GET {path} HTTP/1.0\r\nHost: {host.address}:{port}\r\n\r\n".encode())
        head, _, body = peer.makefile("rb").read().partition(b"\r\n\r\n")
        return body if head.split()[1:2] == [b"200"] else None
    return None


class Etcd(Service):
    """One member. Production needs three, on machines of their own."""

    def __init__(self, home: Path, host: Host) -> None:
        self.port = free_port()
        clients, peers = f"http://{host.address}:{self.port}", f"http://127.0.0.1:{free_port()}"
        command: list[object] = ["etcd", "--data-dir", home / "etcd"]
        command += ["--listen-client-urls", clients, "--advertise-client-urls", clients]
        command += ["--listen-peer-urls", peers, "--initial-advertise-peer-urls", peers]
        super().__init__(home, "etcd", host, [*command, "--initial-cluster", f"default={peers}"])

    def wait(self) -> None:
        self.wait_until(lambda: fetch(self.host, self.port, "/health"))


class Member(Service):
    """A Patroni and its PostgreSQL server."""

    def __init__(self, home: Path, name: str, host: Host, settings: dict[str, Any]) -> None:
        self.port, self.api_port = free_port(), free_port()
        self.directory = private_directory(home / name)
        self.configuration = self.directory / "patroni.yml"
        api, address = f"{host.address}:{self.api_port}", f"{host.address}:{self.port}"
        own = {"listen": address, "connect_address": address, "data_dir": f"{self.directory}/data"}
        own |= {"bin_dir": str(postgres_programs()), "pgpass": f"{self.directory}/pgpass"}
        settings = settings | {
            "name": name,
            "restapi": {"listen": api, "connect_address": api},
            "postgresql": settings["postgresql"] | own,
        }
        self.configuration.write_text(json.dumps(settings, indent=2))
        as_owner = ["setpriv", f"--reuid={OWNER}", f"--regid={OWNER}", "--clear-groups"]
        command = [*(as_owner if OWNER else []), "patroni", self.configuration]
        super().__init__(home, name, host, command)

    def pids(self) -> list[int]:
        """The server is no child of Patroni's, and outlives it."""
        pids = super().pids()
        with suppress(OSError, ValueError):
            data = self.directory / "data"
            server = int((data / "postmaster.pid").read_text().partition("\n")[0])
            # The file may be left from a crash, and its number be another process's by now.
            if Path(f"/proc/{server}/cwd").resolve() == data.resolve():
                children = Path(f"/proc/{server}/task/{server}/children").read_text()
                pids += [server, *map(int, children.split())]
        return pids

    def plays(self, role: str) -> bool:
        return fetch(self.host, self.api_port, f"/{role}") is not None


class Shard:
    """PostgreSQL servers under Patroni: a primary, a synchronous standby, and any others."""

    def __init__(self, home: Path, name: str, hosts: Sequence[Host], etcd: Etcd, ttl: int) -> None:
        self.name, self.ttl = name, ttl
        self._admin_password = secrets.token_hex(16)
        settings = self._settings(etcd, ttl)
        self.members = [
            Member(home, f"{name}{chr(ord('a') + i)}", host, settings)
            for i, host in enumerate(hosts)
        ]
        addresses = ",".join(f"{member.host.address}:{member.port}" for member in self.members)
        self.url = f"postgresql://{ROLE}@{addresses}/cleave"

    def _settings(self, etcd: Etcd, ttl: int) -> dict[str, Any]:
        admin = {"username": "postgres", "password": self._admin_password}
        replicator = {"username": "replicator", "password": secrets.token_hex(16)}
        shared = {
            "ttl": ttl,
            "loop_wait": max(ttl // 10, 1),
            "retry_timeout": ttl * 2 // 5,
            # Only a standby that has every acknowledged write is promoted. With none, writes wait.
            "synchronous_mode": True,
            "synchronous_mode_strict": True,
            "postgresql": {"use_pg_rewind": True},
        }
        return {
            "scope": self.name,
            # Production needs "required". Here it would reboot the machine when a member is killed.
            "watchdog": {"mode": "off"},
            "etcd3": {"host": f"{etcd.host.address}:{etcd.port}"},
            "bootstrap": {"dcs": shared, "initdb": ["data-checksums", "no-locale", "no-sync"]},
            "postgresql": {
                "authentication": {"superuser": admin, "replication": replicator},
                "basebackup": [{"checkpoint": "fast"}],
                "parameters": {"unix_socket_directories": "", "shared_buffers": "64MB"},
                "pg_hba": [
                    f"host {database} all samenet scram-sha-256"
                    for database in ("all", "replication")
                ],
            },
        }

    def start(self) -> None:
        for member in self.members:
            member.start()

    def member_that_plays(self, role: str) -> Member | None:
        return next((member for member in self.members if member.plays(role)), None)

    def wait(self) -> Member:
        """Until there is a primary with a synchronous standby. Returns the primary."""
        running = next(member for member in self.members if member.process)
        while True:
            running.wait_until(lambda: self.member_that_plays("synchronous"))
            if primary := self.member_that_plays("primary"):
                return primary
            running.wait_until(lambda: self.member_that_plays("primary"))

    def create_database(self, password_file: Path) -> None:
        """For a role that is no superuser. Its password goes into libpq's `password_file`."""
        primary, password = self.wait(), secrets.token_hex(16)
        admin = f"postgresql://postgres@{primary.host.address}:{primary.port}/postgres"
        subprocess.run(
            [postgres_programs() / "psql", "-Xq", "--set=ON_ERROR_STOP=1", admin],
            input=f"CREATE ROLE {ROLE} LOGIN PASSWORD '{password}';"
            f"CREATE DATABASE cleave OWNER {ROLE};",
            env=os.environ | {"PGPASSWORD": self._admin_password},
            text=True,
            check=True,
        )
        password_file.touch(0o600)
        with password_file.open("a") as lines:
            for member in self.members:
                lines.write(f"{member.host.address}:{member.port}:cleave:{ROLE}:{password}\n")


class Router(Service):
    def __init__(self, home: Path, name: str, host: Host, port: int, serve: Sequence[object]):
        self.port, self.endpoint = port, f"http://{host.address}:{port}"
        super().__init__(home, name, host, [*serve, "--listen", f"{host.address}:{port}"])

    def wait(self) -> None:
        self.wait_until(lambda: fetch(self.host, self.port, "/") is not None)
