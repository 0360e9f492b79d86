"""`cleave import` and `cleave export`. test_reading.py has the forms that files take."""

import base64
import csv
import fcntl
import gzip
import hashlib
import json
import os
import random
import resource
import signal
import subprocess

import pytest
from harness import BINARY, N, S, eventually, index_request, refusal

EVERY_TYPE = {
    "pk": S("all"),
    "text": S('é "q", ;\t\n\0'),
    "empty": S(""),
    "exact": N("-0.12345678901234567890123456789012345678"),
    "huge": N("9" * 38),
    "bytes": {"B": "AP8="},
    "yes": {"BOOL": True},
    "none": {"NULL": True},
    "sets": {"L": [{"SS": ["a", "b"]}, {"NS": ["1", "2"]}, {"BS": ["AA=="]}]},
    "map": {"M": {"in": {"L": [N("1.5"), S("x")]}}},
}


@pytest.fixture(autouse=True)
def checkpoints(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state/cleave"


def scan(server, table):
    return {item["pk"]["S"]: item for item in server.items("Scan", TableName=table)}


def load(server, table, text, *arguments):
    result = server.cli("import", table, "-", "--json", *arguments, input=text, check=False)
    return result.returncode, json.loads(result.stdout)


@pytest.mark.parametrize("name", ["folder", "items.jsonl", "items.json.gz", "items.csv"])
def test_every_type_comes_back(server, make_table, tmp_path, name):
    source, copy = make_table("pk:S"), make_table("pk:S")
    server.put_items(source, [EVERY_TYPE, {"pk": S("bare")}])
    assert server.cli_json("export", source, tmp_path / name)["items"] == 2
    assert server.cli_json("import", copy, tmp_path / name)["items"] == 2
    assert scan(server, copy) == scan(server, source)


TEXTS = ["31/1/2024", "01/02/2024", "Jan 5, 2024", "2024-01-31", "7", "1.10", "007", "1,234", "+1"]
TEXTS += ["", " ", "a", "true", "null", '"q"', "{", "[1]", "'=a", "＝a", "1e3", "\r", "a;b", "\0"]
VALUES = [*map(S, TEXTS), *EVERY_TYPE.values(), N("1e125"), N("-1e-130"), N("1.234"), {"B": ""}]
VALUES += [N("1e37"), N("1e38"), N("1e-37"), N("1e-38"), N(0)]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_csv_brings_every_mix_of_values_back(server, make_table, table_name, tmp_path, name):
    chance = random.Random(1)
    columns = {f"c{n}": [value] for n, value in enumerate(VALUES)}
    columns |= {f"mix{n}": chance.sample(VALUES, 2) for n in range(200)}
    columns |= {"a:S": [S("a")], "a:N": [N(1)], " b\r ": [N(2)]}
    source = make_table("pk:S")
    items = [
        {"pk": S(key), **{name: values[n % len(values)] for name, values in columns.items()}}
        for n, key in enumerate(["31/1/2024", "31.01.2024", "2024-01-31"])
    ]
    server.put_items(source, [*items, {"pk": S("1/2/2024")}])
    server.cli("export", source, tmp_path / name)
    assert server.cli("import", table_name, tmp_path / name, "--key", "pk").stderr == ""
    assert scan(server, table_name) == scan(server, source)


@pytest.mark.parametrize(
    ("key", "rows"),
    [("k", ["k v"]), ("k", ["1 2", "k:S v:S"]), ("{k", ["a b"]), ("_", ["- b"]), ("k", ["12 b"])],
)
def test_csv_brings_back_what_looks_like_a_header_json_or_a_number(
    server, make_table, table_name, key, rows
):
    source = make_table(f"{key}:S")
    items = [{key: S(first), "v": S(second)} for first, second in map(str.split, rows)]
    server.put_items(source, items)
    text = server.cli("export", source, "-", "--format", "csv").stdout
    load(server, table_name, text, "--key", key)
    assert server.items("Scan", TableName=table_name) == items


def test_a_heading_has_a_type_only_where_a_guess_could_go_wrong(server, make_table):
    table = make_table("pk:S")
    item = {"pk": S("a"), "day": S("2024-01-31"), "n": N(1), "zip": S("501")}
    server.put_items(table, [item | {"x": S("text")}, {"pk": S("b"), "x": {"NULL": True}}])
    export = ("export", table, "-", "--format", "csv")
    row = "a,2024-01-31,1,text,501\n"
    assert server.cli(*export).stdout == f"pk,day,n,x:JSON,zip:S\n{row}b,,,null,\n"
    assert server.cli(*export, "--untyped").stdout == f"pk,day,n,x,zip\n{row}b,,,,\n"
    status, report = load(server, table, "pk,x:JSON\nc,{\n")
    assert status == 1 and 'line 2: "x" is "{"' in report["first_rejected"][0]["message"]


def test_a_column_that_starts_empty_is_judged_by_its_first_value(server, make_table):
    table = make_table("pk:S")
    load(server, table, "pk,n,s\na,," + "\n" * 20_000 + "c,,\nb,5,x\n")
    assert scan(server, table)["b"] == {"pk": S("b"), "n": N(5), "s": S("x")}


def test_thousands_of_columns_are_judged_in_one_pass(server, make_table):
    """A pass for each column would outlast the harness's patience."""
    text = (
        "pk," + ",".join(f"c{n}" for n in range(16_000)) + "\n" + ("a" + "," * 16_000 + "\n") * 200
    )
    assert load(server, make_table("pk:S"), text)[1]["rows"] == 200


def test_plain_json_keeps_every_digit(server, make_table):
    source, copy = make_table("pk:S"), make_table("pk:S")
    item = {k: v for k, v in EVERY_TYPE.items() if k not in ("bytes", "sets")}
    server.put_items(source, [item])
    text = server.cli("export", source, "-", "--format", "json").stdout
    assert json.loads(text)["map"] == {"in": [1.5, "x"]}
    assert load(server, copy, text)[0] == 0
    assert scan(server, copy) == {"all": item}


def test_a_folder_is_laid_out_as_in_s3_and_checked_on_import(server, make_table, tmp_path):
    table = make_table("pk:S")
    server.put_items(table, [{"pk": S(f"{n}"), "v": S("x" * 300_000)} for n in range(9)])
    server.cli("export", table, tmp_path / "out")
    (export,) = (tmp_path / "out/AWSDynamoDB").iterdir()
    summary = json.loads((export / "manifest-summary.json").read_text())
    manifest = tmp_path / "out" / summary["manifestFilesS3Key"]
    entries = [json.loads(line) for line in manifest.read_text().splitlines()]
    assert (summary["itemCount"], [entry["itemCount"] for entry in entries]) == (9, [7, 2])
    for entry in entries:
        data = (tmp_path / "out" / entry["dataFileS3Key"]).read_bytes()
        assert base64.b64decode(entry["md5Checksum"]) == hashlib.md5(data).digest()
        assert len(gzip.decompress(data).splitlines()) == entry["itemCount"]
    planned = server.cli_json("plan", export, "--key", "pk")
    assert planned["distinct_keys"] == 9

    last = tmp_path / "out" / entries[1]["dataFileS3Key"]
    for damage, message in [
        (lambda: last.write_bytes(gzip.compress(b'{"Item":{"pk":{"S":"0"}}}')), "manifest lists 2"),
        (lambda: last.write_bytes(b""), "manifest lists 2"),
        (last.unlink, "No such file"),
        (manifest.unlink, "has not finished"),
    ]:
        damage()
        result = server.cli("import", table, tmp_path / "out", "--dry-run", check=False)
        assert result.returncode == 1 and message in result.stderr


def test_an_empty_table_goes_out_and_in(server, make_table, tmp_path):
    table = make_table("pk:S")
    for name in ("folder", "empty.csv", "empty.jsonl"):
        server.cli("export", table, tmp_path / name)
        assert server.cli_json("import", table, tmp_path / name)["items"] == 0


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_quoted_line_breaks_are_kept_as_they_are(server, make_table, tmp_path, end):
    table, texts = make_table("pk:S"), ["a\nb", "a\r\nb", "a\rb", "a\r\r\n\r\n"]
    lines = ["pk", *(f'"{text}"' for text in texts)]
    (tmp_path / "in.csv").write_bytes(end.join(lines).encode())
    server.cli("import", table, tmp_path / "in.csv")
    assert sorted(scan(server, table)) == sorted(texts)


@pytest.mark.parametrize(
    ("early", "late", "option", "stored"),
    [
        ("01/01/2024", "01/02/2024", ("--dates", "mdy"), S("2024-01-02")),
        ("7", "1.500", ("--decimal", "comma"), N(1500)),
    ],
)
def test_a_late_ambiguous_value_is_not_guessed(server, make_table, early, late, option, stored):
    table = make_table("pk:S")
    text = f"pk;v\nearly;{early}" + "\n" * 20_000 + f"middle;{early}\nlate;{late}\n"
    status, report = load(server, table, text)
    assert (status, report["rejected"]) == (1, 1) and option[0] in str(report["first_rejected"])
    assert "late" not in scan(server, table)
    assert load(server, table, text, *option)[0] == 0
    assert scan(server, table)["late"]["v"] == stored


def test_a_column_with_no_name_is_not_left_out_silently(server, make_table):
    table = make_table("pk:S")
    assert "line 3 has a value in a column with no name" in (
        server.cli("import", table, "-", input=",pk,v\n,a,1\nlost,b,2\n").stderr
    )
    assert server.cli("import", table, "-", input="pk,v,\na,1,\n").stderr == ""


def test_csv_cells_stay_text_and_come_back(server, make_table, tmp_path):
    source, copy = make_table("pk:S"), make_table("pk:S")
    texts = ["=1+1", "+a", "-a", "@a", "\t=a", " =a", "'=a", "'a", "a;=b", ' "a" ', "a\nb"]
    server.put_items(source, [{"pk": S(text), "=n": N(-1)} for text in texts])
    server.cli("export", source, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["pk", "'=n"]
    assert sorted(rows) == sorted(
        [("'" if i < 7 else "") + text, "-1"] for i, text in enumerate(texts)
    )
    server.cli("import", copy, tmp_path / "out.csv")
    assert scan(server, copy) == scan(server, source)
    chosen = server.cli("export", source, "-", "--format", "tsv", "--columns", "x,pk", "--formulas")
    assert chosen.stdout.startswith("x\tpk\n") and "\n\t=1+1\n" in chosen.stdout


def test_an_attribute_of_the_last_item_alone_gets_a_column(server, make_table, tmp_path):
    table = make_table("pk:S")
    server.put_items(table, [{"pk": S(f"{n}"), "v": S("x" * 300_000)} for n in range(8)])
    server.put_items(table, [{"pk": S("z"), "late": {"L": [N(1), S("a")]}}])
    server.cli("export", table, tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert (lines[0], len(lines), lines[-1]) == ("pk:S,late:JSON,v", 10, 'z,"[1,""a""]",')
    assert server.cli("export", table, "-", "--format", "csv").stdout.splitlines() == lines


def test_a_late_value_gives_its_column_a_type(server, make_table, tmp_path):
    table = make_table("pk:S")
    server.put_items(table, [{"pk": S(f"k{n}"), "v": S("x" * 300_000)} for n in range(8)])
    server.put_items(table, [{"pk": S("z"), "v": S("31/1/2024")}])
    server.cli("export", table, tmp_path / "out.csv", "--columns", "v,pk")
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert (lines[0], len(lines), lines[-1]) == ("v:S,pk", 10, "31/1/2024,z")


def test_csv_types_are_guessed_without_loss_or_declared(server, table_name):
    text = "pk,zip,version,n,day\n1,00501,1.10,5,31/1/2024\n2,10001,1.1,,1/2/2024\n"
    load(server, table_name, text, "--key", "pk:S")
    first = {
        "pk": S("1"),
        "zip": S("00501"),
        "version": S("1.10"),
        "n": N(5),
        "day": S("2024-01-31"),
    }
    assert scan(server, table_name)["1"] == first
    assert "n" not in scan(server, table_name)["2"]
    load(server, table_name, text, "--text", "--types", "zip:N")
    assert scan(server, table_name)["1"] == first | {
        "zip": N(501),
        "n": S("5"),
        "day": S("31/1/2024"),
    }


def test_a_cell_that_is_no_number_is_kept_and_pointed_out(server, make_table):
    table = make_table("pk:S")
    result = server.cli("import", table, "-", input="pk,n\na,1\nb,n/a\nc,3\n")
    assert 'line 3: "n" is "n/a"' in result.stderr
    assert scan(server, table)["a"]["n"] == S("1")
    # Past the rows from which the column is judged.
    result = server.cli("import", table, "-", input="pk,n\na,1" + "\n" * 20_000 + "c,2\nb,007\n")
    assert "from line 20003" in result.stderr
    assert [scan(server, table)[key]["n"] for key in "ab"] == [N(1), S("007")]


def test_rejected_rows_and_shared_keys_are_named_by_line(server, make_table, tmp_path):
    index = index_request("by-n", "n")
    table = make_table("pk:S", indexed=["n:N"], GlobalSecondaryIndexes=[index])
    rows = [
        '{"pk":"a","n":1}',
        '{"n":2}',
        '{"pk":"a","n":"no number"}',
        '{"pk":',
        json.dumps({"pk": "big", "v": "x" * 410_000}),
        '{"pk":7}',
        '{"pk":"a","n":3}',
        '{"pk":"b"}',
    ]
    for flags, held in (
        (["--dry-run"], {}),
        ([], {"a": {"pk": S("a"), "n": N(3)}, "b": {"pk": S("b")}}),
    ):
        status, report = load(
            server, table, "\n".join(rows), "--problems", tmp_path / "log", *flags
        )
        assert (status, report["rows"], report["items"]) == (1, 8, 2)
        assert [each["line"] for each in report["first_rejected"]] == [2, 3, 4, 5, 6]
        assert report["first_duplicates"] == [
            {"line": 7, "message": "line 7 has the key of line 1"}
        ]
        assert len((tmp_path / "log").read_text().splitlines()) == 6
        assert scan(server, table) == held
    assert len(server.items("Scan", TableName=table, IndexName="by-n")) == 1


def test_the_last_of_many_rows_with_one_key_wins(server, make_table):
    table = make_table("pk:S")
    text = "pk,n\n" + "".join(f"k{n % 7},{n}\n" for n in range(15_000)) + 'x,1,2\n"y"z,1\n'
    status, report = load(server, table, text)
    assert (status, report["items"], report["duplicates"], report["rejected"]) == (1, 7, 14_993, 2)
    assert report["first_duplicates"][9]["message"] == "line 18 has the key of line 11"
    assert sorted(int(item["n"]["N"]) for item in scan(server, table).values()) == [
        *range(14_993, 15_000)
    ]


def test_mistakes_change_nothing(server, make_table, table_name, tmp_path):
    table = make_table("pk:S")
    (tmp_path / "kept.csv").write_text("kept")
    for arguments, text, message in [
        (["import", table_name, "-"], "pk\na\n", "give --key"),
        (["import", table_name, "-", "--key", "pk"], "pk,d\na,1/2/2024\n", "ambiguous date"),
        (
            ["import", table_name, "-", "--key", "pk", "--dry-run"],
            "pk,v\n,1\n",
            "would be rejected",
        ),
        (["import", table, "-"], "id,v\na,1\n", 'no column "pk"'),
        (["import", table, "-", "--key", "v"], "pk,v\na,1\n", "another key"),
        (["import", table, "-"], "pk,v,v\na,1,2\n", "two columns"),
        (["import", table, "-"], '{"id":1}\n' * 2000, "first 1000 rows"),
        (["import", table, "-", "--resume"], "pk\na\n", "pipe"),
        (["export", table, tmp_path / "kept.csv"], "", "--force"),
        (["export", table_name, tmp_path / "none.csv"], "", "no table"),
    ]:
        result = server.cli(*arguments, input=text, check=False)
        assert result.returncode == 1 and message in result.stderr, (arguments, result.stderr)
    assert scan(server, table) == {}
    assert table_name not in server.call("ListTables")["TableNames"]
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("kept.csv", "kept")]


def test_a_private_file_stays_private_when_it_is_replaced(server, make_table, tmp_path):
    path = tmp_path / "out.csv"
    path.touch(0o600)
    server.cli("export", make_table("pk:S"), path, "--force", umask=0o022)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("pk\n", 0o600)


def test_the_router_checks_what_it_is_sent(server, make_table):
    table = make_table("pk:S")
    not_utf8 = base64.b64encode(b"\x06\x02pk\x01\x01\xff").decode()
    assert server.call("Cleave_1.ImportItems", table=table, items=not_utf8)["rejected"] != []
    with refusal("ValidationException", "whole items"):
        server.call("Cleave_1.ImportItems", table=table, items="fw==")
    number = server.call("Cleave_1.ExportItems", table=table)["table_number"]
    server.call("DeleteTable", TableName=table)
    server.create_table(table, "pk:S")
    with refusal("ValidationException", "made again"):
        server.call("Cleave_1.ExportItems", table=table, table_number=number)


def test_a_killed_import_resumes(server, make_table, tmp_path, checkpoints):
    table, path, count = make_table("pk:S"), tmp_path / "rows.csv", 21_000
    rows = [f"k{n},new\n" for n in range(count)]
    rows.insert(20_000, ",none\n" * 5000)
    path.write_text("pk,v\nk0,old\n" + "".join(rows))
    # The import cannot finish: its list of rejected rows fills a pipe that nobody reads.
    os.mkfifo(tmp_path / "problems")
    unread = os.open(tmp_path / "problems", os.O_RDONLY | os.O_NONBLOCK)
    fcntl.fcntl(unread, fcntl.F_SETPIPE_SZ, 4096)
    flags = ["--endpoint", server.endpoint, "--problems", tmp_path / "problems"]
    with subprocess.Popen([BINARY, "import", table, path, *flags]) as process:
        try:
            eventually(lambda: any(checkpoints.glob("?" * 16)))
        finally:
            process.kill()
            os.close(unread)
    assert process.returncode == -signal.SIGKILL
    # What was written is not written again, so this change stays.
    server.put_items(table, [{"pk": S("k1"), "v": S("changed")}])
    report = server.cli_json("import", table, path, "--resume", check=False)
    assert (report["items"], report["rejected"], report["duplicates"]) == (count, 5000, 1)
    lines = server.cli("export", table, "-", "--format", "csv").stdout.splitlines()[1:]
    assert sorted(lines) == sorted(f"k{n},{'changed' if n == 1 else 'new'}" for n in range(count))
    assert not any(checkpoints.glob("?" * 16))


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 20, 3 << 20))


def test_an_export_does_not_resume_into_the_file_of_another(server, make_table, tmp_path):
    table, path = make_table("pk:S"), tmp_path / "out.csv"
    server.put_items(table, [{"pk": S(f"k{n:02}"), "v": S("x" * 300_000)} for n in range(16)])
    for columns in ("pk,v", "v,pk"):
        server.cli("export", table, path, "--columns", columns, preexec_fn=small_disk, check=False)
    result = server.cli("export", table, path, "--columns", "pk,v", "--resume", check=False)
    assert result.returncode == 1 and "not as the export left it" in result.stderr
    assert not path.exists()


def test_an_export_that_fills_the_disk_resumes(server, make_table, tmp_path):
    table, path = make_table("pk:S"), tmp_path / "out.csv"
    server.put_items(table, [{"pk": S(f"k{n:02}"), "v": S("x" * 300_000)} for n in range(16)])
    result = server.cli("export", table, path, preexec_fn=small_disk, check=False)
    assert result.returncode == 1 and "--resume" in result.stderr and not path.exists()
    server.call("DeleteItem", TableName=table, Key={"pk": S("k00")})
    assert server.cli_json("export", table, path, "--resume")["items"] == 16
    assert path.read_text() == "pk,v\n" + "".join(f"k{n:02},{'x' * 300_000}\n" for n in range(16))
