#!/usr/bin/python3
"""Takes each safety rule out in turn, and demands that a test then fails.

A mutant is a patch whose first line is `# fails: CTEST_NAME`. Each is applied to a scratch copy
of the tree, in which the named test must pass without it and fail with it.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD_INPUTS = ["CMakeLists.txt", "bench", "cmake", "include", "packaging", "src", "tests"]


class Broken(Exception):
    """Nothing can be learnt from the mutant, because a step before its test went wrong."""


def run(*command: str | Path, cwd: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=cwd, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )


def must(step: str, *command: str | Path, cwd: Path) -> str:
    result = run(*command, cwd=cwd)
    if result.returncode != 0:
        raise Broken(f"{step}\n{result.stdout[-2000:]}")
    return result.stdout


class Scratch:
    def __init__(self, tree: Path) -> None:
        self.tree = tree
        self.build = tree / "build"
        self.passing: set[str] = set()
        tree.mkdir(exist_ok=True)
        for name in BUILD_INPUTS:
            if (ROOT / name).exists():
                must("cannot copy the tree", "cp", "-Rp", ROOT / name, tree, cwd=tree)
        options = ["-DCLEAVE_TESTS=ON", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=OFF"]
        if shutil.which("ccache"):
            options.append("-DCMAKE_C_COMPILER_LAUNCHER=ccache")
        # Taking a rule out can leave a name unused.
        options.append("-DCMAKE_C_FLAGS=-w")
        must("cannot configure", "cmake", "-B", "build", "-G", "Ninja", *options, cwd=tree)
        listing = must("cannot list targets", "ninja", "-t", "targets", "all", cwd=self.build)
        self.targets = [line.split(":")[0] for line in listing.splitlines()]

    def test(self, name: str) -> subprocess.CompletedProcess[str]:
        """A test is named after its program, perhaps with a suffix."""
        programs = [target for target in self.targets if f"{name}_".startswith(f"{target}_")]
        if not programs:
            raise Broken(f"there is no test named {name}")
        must("it does not compile", "ninja", max(programs, key=len), cwd=self.build)
        options = ["-C", "long", "--no-tests=error", "--output-on-failure"]
        return run("ctest", "-R", f"^{name}$", *options, cwd=self.build)

    def patch(self, mutant: Path, *options: str) -> None:
        lenient = ["--force", "--fuzz=3", "--ignore-whitespace", "--no-backup-if-mismatch"]
        must("it does not apply", "patch", "-p1", *lenient, *options, "-i", mutant, cwd=self.tree)

    def judge(self, mutant: Path) -> str | None:
        """Says how the mutant was caught, if it was."""
        text = mutant.read_text()
        header = re.match(r"# fails: (\w+)\n", text)
        if not header:
            raise Broken("its first line is not `# fails: CTEST_NAME`")
        name = header[1]
        self.patch(mutant, "--dry-run")
        if name not in self.passing:
            if (baseline := self.test(name)).returncode != 0:
                raise Broken(f"{name} fails without it\n{baseline.stdout[-2000:]}")
            self.passing.add(name)
        paths = [self.tree / path for path in re.findall(r"^\+\+\+ b/(\S+)", text, re.MULTILINE)]
        originals = {path: path.read_bytes() for path in paths}
        self.patch(mutant)
        try:
            result = self.test(name)
        finally:
            for path, original in originals.items():
                path.write_bytes(original)
        if result.returncode == 0:
            return None
        reason = re.search(r"VIOLATION.*|\[  FAILED  \] \w+$", result.stdout, re.MULTILINE)
        return f"{name}: {reason[0]}" if reason else name


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="mutants' names, with wildcards")
    patterns = parser.parse_args().patterns
    mutants = sorted({path for pattern in patterns for path in HERE.glob(f"{pattern}.patch")})
    if not mutants:
        parser.error("no mutant has such a name")
    caught = 0
    with tempfile.TemporaryDirectory(prefix="cleave-mutants-") as directory:
        # Tests of PostgreSQL run its server as another user.
        Path(directory).chmod(0o755)
        scratch = Scratch(Path(directory))
        for mutant in mutants:
            try:
                how = scratch.judge(mutant)
                verdict = f"caught by {how}" if how else "SURVIVED"
                caught += how is not None
            except Broken as error:
                verdict = f"BROKEN: {error}"
            print(f"{mutant.stem}: {verdict}", flush=True)
    print(f"{caught} of {len(mutants)} mutants caught")
    return 0 if caught == len(mutants) else 1


if __name__ == "__main__":
    sys.exit(main())
