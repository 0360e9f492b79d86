"""What every benchmark shares: its options, its scratch space, and how it ends."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

Argument = str | int | Path


class Failure(Exception):
    """The benchmark cannot go on."""


class Missing(Failure):
    """A program is not installed. The message says how to get it."""


def new_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--cleave", type=Path, default="build/cleave", help="the binary (default %(default)s)")
    add(
        "--peers",
        type=Path,
        default=os.environ.get("CLEAVE_PEERS", "build/peers"),
        help="where peers are, if not on PATH (default $CLEAVE_PEERS, or build/peers)",
    )
    add(
        "--scratch",
        type=Path,
        default="/var/tmp",
        help="a directory on the disk to measure (default %(default)s)",
    )
    add("--threads", type=int, help="Cleave's event loops (default: its own choice)")
    add("--alone", action="store_true", help="measure Cleave without its peers")
    add("--quick", action="store_true", help="a small, short run; its figures are rough")
    add("--seconds", type=int, help="measure each operation once, for this long")
    return parser


def progress(message: str) -> None:
    print(f"[{message}]", file=sys.stderr, flush=True)


def words(command: Sequence[Argument]) -> list[str]:
    return [str(word) for word in command]


def run(command: Sequence[Argument], user: int | None = None) -> str:
    """Gives the standard output of a command that must succeed."""
    done = subprocess.run(words(command), capture_output=True, text=True, user=user)
    if done.returncode != 0:
        raise Failure(f"`{' '.join(words(command))}` failed: {done.stderr.strip()}")
    return done.stdout


@contextmanager
def scratch_directory(options: argparse.Namespace) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="cleave-bench-", dir=options.scratch) as name:
        # PostgreSQL runs as another user when we are root.
        os.chmod(name, 0o711)
        yield Path(name)


def describe_machine(options: argparse.Namespace) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    file_system = run(["df", "--output=fstype", options.scratch]).split()[-1]
    return (
        f"{run([options.cleave, '--version']).strip()} on {len(os.sched_getaffinity(0))} cores of "
        f"{models[0] if models else os.uname().machine}, {memory / 2**30:.0f} GiB, {file_system}. "
        "Clients and servers share them."
    )


def main(benchmark: Callable[[argparse.Namespace], None], options: argparse.Namespace) -> None:
    """Exits with 1 if a run fails. A missed target is a result, not a failure."""
    # Unwinding is what stops the servers and removes their data.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        options.cleave = options.cleave.resolve()
        if not options.cleave.is_file():
            raise Missing(f"{options.cleave} is not built: run make, or give --cleave")
        print(describe_machine(options))
        benchmark(options)
    except Failure as failure:
        sys.exit(f"bench: {failure}")
    except KeyboardInterrupt:
        sys.exit("bench: interrupted")
