"""Finds the programs that the benchmarks run. Nothing is installed unasked."""

import argparse
import os
import shutil
from pathlib import Path

from bench.harness import Missing

# For each: its folder among the peers, where it is in there, and the command that puts it there.
_MONGODB = ("mongodb", "bin", "micromamba create -y -p {0} -c conda-forge mongodb")
_PEERS = {
    "dynalite": (
        "dynalite",
        "node_modules/.bin",
        "mkdir -p {0} && npm install --prefix {0} dynalite",
    ),
    "dynoxide": (
        "dynoxide",
        "bin",
        "cargo install dynoxide-rs --root {0} --no-default-features"
        " --features native-sqlite,http-server,cli",
    ),
    "mongod": _MONGODB,
    "mongos": _MONGODB,
}


def peer(options: argparse.Namespace, name: str) -> Path:
    folder, inside, install = _PEERS[name]
    home = options.peers.resolve() / folder
    found = shutil.which(name, path=os.pathsep.join([str(home / inside), *os.get_exec_path()]))
    if not found:
        raise Missing(f"{name} is not installed. To get it: {install.format(home)}")
    return Path(found)


def helper(options: argparse.Namespace, target: str, packages: str = "") -> Path:
    """One of this folder's C programs, from the build that made Cleave."""
    build: Path = options.cleave.parent
    program = build / "bench" / target
    if not program.is_file():
        install = f"sudo apt-get install {packages} && cmake {build} && " if packages else ""
        raise Missing(
            f"{program} is not built. To get it: {install}cmake --build {build} --target {target}"
        )
    return program


def postgres(name: str) -> Path:
    # Debian keeps the server's programs off PATH.
    installed = Path("/usr/lib/postgresql").glob(f"*/bin/{name}")
    found = max(installed, key=lambda path: float(path.parts[-3]), default=shutil.which(name))
    if not found:
        raise Missing("PostgreSQL is not installed. To get it: sudo apt-get install postgresql")
    return Path(found)


def java() -> Path:
    found = shutil.which("java")
    if not found:
        raise Missing(
            "Java is not installed. To get it: sudo apt-get install openjdk-17-jdk-headless"
        )
    return Path(found)


def jar(options: argparse.Namespace, folder: str, name: str, pom: Path) -> Path:
    jars: Path = options.peers.resolve() / folder / "lib"
    found = next(jars.glob(f"{name}-*.jar"), None)
    if not found:
        install = f"mvn -f {pom} dependency:copy-dependencies -DoutputDirectory={jars}"
        raise Missing(f"{name} is not installed. To get it: {install}")
    return found
