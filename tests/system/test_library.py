"""libcleave as its users get it: installed under a prefix, and used from outside the checkout."""

import os
import shlex
import shutil
import subprocess

import pytest
from harness import REPOSITORY, cleave

VECTORS = REPOSITORY / "tests/unit/placement/vectors"


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def cmake(source, build, *flags):
    run("cmake", "-S", source, "-B", build, "-G", "Ninja", *flags)
    run("cmake", "--build", build)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The library is built alone, installed, and then moved."""
    root = tmp_path_factory.mktemp("library")
    cmake(REPOSITORY / "src/placement", root / "build", "-DCMAKE_INSTALL_LIBDIR=lib")
    run("cmake", "--install", root / "build", "--prefix", root / "first")
    shutil.rmtree(root / "build")
    return (root / "first").rename(root / "prefix")


def flags(prefix, *arguments):
    environment = {**os.environ, "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    return shlex.split(run("pkg-config", "--cflags", "--libs", *arguments, env=environment))


@pytest.mark.parametrize("linking", ["shared", "static"])
def test_every_vector_passes(prefix, tmp_path, linking):
    shutil.copy(REPOSITORY / "tests/unit/placement/vectors_test.c", tmp_path)
    shutil.copy(REPOSITORY / "tests/unit/unit.h", tmp_path)
    shutil.copytree(VECTORS, tmp_path / "placement/vectors")
    if linking == "shared":
        libraries = [*flags(prefix, "cleave"), f"-Wl,-rpath,{prefix}/lib"]
    else:
        libraries = flags(prefix, "--static", "cleave")
        libraries[libraries.index("-lcleave")] = "-l:libcleave.a"
    run("cc", "vectors_test.c", *libraries, "-lcmocka", cwd=tmp_path)
    assert "[       OK ] every_vector_passes" in run("./a.out", cwd=tmp_path)
    assert ("libcleave.so" in run("ldd", tmp_path / "a.out")) == (linking == "shared")


def test_the_example_in_the_docs_is_both_c_and_cpp(prefix, tmp_path):
    page = (REPOSITORY / "docs/library.md").read_text()
    (tmp_path / "route.c").write_text(page.split("```c\n")[1].split("```")[0])
    for compiler in (["cc", "-std=c11"], ["c++", "-std=c++11", "-x", "c++"]):
        strict = ["-Wall", "-Wextra", "-pedantic", "-Werror", f"-Wl,-rpath,{prefix}/lib"]
        run(*compiler, *strict, "route.c", *flags(prefix, "cleave"), cwd=tmp_path)
        assert f"```text\n{run('./a.out', cwd=tmp_path)}```" in page


def test_it_does_no_io_and_has_no_state_or_stray_names(prefix):
    symbols = [
        line.split()[-2:] for line in run("nm", "-D", prefix / "lib/libcleave.so").splitlines()
    ]
    assert all(name.startswith("cleave_") for kind, name in symbols if kind not in "Uw")
    used = {name.partition("@")[0] for kind, name in symbols if kind == "U"}
    assert not used & {"malloc", "calloc", "open", "fopen", "read", "write", "printf", "getenv"}
    sections = [line.split() for line in run("size", "-A", prefix / "lib/libcleave.a").splitlines()]
    assert {row[1] for row in sections if row and row[0] in (".data", ".bss")} == {"0"}


def test_the_split_counter_adds_up(prefix, tmp_path, server):
    source = shutil.copytree(REPOSITORY / "examples/split_counter", tmp_path / "source")
    cmake(source, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    server.create_table("counters", "id:S")
    for total in (100, 200):
        output = run(tmp_path / "build/split_counter", server.endpoint, "100")
        assert output.endswith(f"total\t{total}\n")
    parts = {item["id"]["S"] for item in server.items("Scan", TableName="counters")}
    assert parts == {f"votes#{suffix}" for suffix in range(8)}


@pytest.mark.parametrize(
    ("file", "only", "arguments", "columns"),
    [
        ("xxh3", None, "xxh3", [1]),
        ("cassandra", None, "cassandra-murmur3", [1]),
        ("cassandra", None, "cassandra-random", [2]),
        ("mongodb", "string", "mongodb", [3]),
        ("mongodb", "int64", "mongodb --type int64", [3]),
        ("mongodb", "binary", "mongodb --type binary", [3]),
        ("voldemort", None, "voldemort --partitions 271", [1, 4]),
        ("couchbase", None, "couchbase --partitions 128", [1, 3]),
        ("riak", "7573657273", "riak --bucket 7573657273 --partitions 64", [2, 3]),
        ("dynamo", None, "dynamo", [1]),
        ("blake2b", None, "blake2b --partitions 11", [1, 3]),
    ],
)
def test_cleave_hash_prints_the_vectors(file, only, arguments, columns):
    rows = [line.split("\t") for line in (VECTORS / f"{file}.tsv").read_text().splitlines()[1:]]
    rows = [row for row in rows if only in (None, row[1])]
    output = cleave("hash", *arguments.split(), "--hex", input="".join(f"{r[0]}\n" for r in rows))
    assert rows
    assert output.stdout.splitlines() == ["\t".join(row[i] for i in columns) for row in rows]


def test_cleave_hash_takes_keys_as_people_give_them():
    expected = cleave("hash", "xxh3", "a", "é").stdout
    assert cleave("hash", "xxh3", input="\ufeffa\r\né").stdout == expected
    assert "carriage return" in cleave("hash", "xxh3", input="a\ré\r", check=False).stderr
    for arguments, status, text in [
        (["md5", "a"], 2, "cassandra-murmur3"),
        (["riak", "a"], 2, "--bucket"),
        (["xxh3", "--hex", "abc"], 1, "pairs of hex digits"),
        (["mongodb", "--type", "int64", "9223372036854775808"], 1, "whole number"),
    ]:
        result = cleave("hash", *arguments, check=False)
        assert (result.returncode, text in result.stderr) == (status, True), result.stderr
