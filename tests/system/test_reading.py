"""Files as people and spreadsheets save them, through the reader of `plan` and `import`."""

import gzip
import json
import os
import pty
import resource
import subprocess
import time

import pytest
from harness import BINARY, cleave

CLEAN = """\
Name,Day,Amount,Note
ann,2024-01-31,1234.5,plain
bo,2024-02-01,7,"two
lines, ""quoted\"\""
ann,2024-02-13,0.25,é
"""
NOTE = 'two\nlines, "quoted"'
ROWS = [
    {"Name": "ann", "Day": "2024-01-31", "Amount": 1234.5, "Note": "plain"},
    {"Name": "ann", "Day": "2024-02-13", "Amount": 0.25, "Note": "é"},
    {"Name": "bo", "Day": "2024-02-01", "Amount": 7, "Note": NOTE},
]
ITEMS = [{k: {"S" if isinstance(v, str) else "N": str(v)} for k, v in r.items()} for r in ROWS]
GERMAN = (
    'Name;Day;Amount;Note\nann;31.01.2024;1.234,5;plain\nbo;01.02.2024;7;"two\nlines, ""quoted"""\n'
    "ann;13.02.2024;0,25;é\n"
)
AMERICAN = CLEAN.replace("2024-01-31", "1/31/2024").replace("2024-02-01", "2/1/24")

FORMS = {
    "clean": CLEAN,
    "excel": "\ufeff" + CLEAN.replace("\n", "\r\n").replace("two\r\n", "two\n"),
    "old mac": CLEAN.replace("\n", "\r").replace("two\r", "two\n"),
    "title and blanks": "Report for 2024,,,\n\n" + CLEAN.replace("plain\n", "plain\n,,,\n\n"),
    "german": GERMAN,
    "named delimiter": "sep=;\n" + GERMAN,
    "tabs": CLEAN.replace(",", "\t").replace("lines\t", "lines,"),
    "american": AMERICAN.replace("2024-02-13", "13-Feb-24").replace("1234.5", '"1,234.5"'),
    "other case": CLEAN.replace("Name,Day", " NAME , day"),
    "joined": CLEAN.replace("plain\n", "plain\nName,Day,Amount,Note\n"),
    "gzip": gzip.compress(CLEAN.encode()),
    "json": "".join(json.dumps(row) + "\n\n" for row in ROWS),
    "typed": "\n".join(json.dumps(item) for item in ITEMS),
    "exported": "\n".join(json.dumps({"Item": item}) for item in ITEMS),
}


def write(tmp_path, content):
    path = tmp_path / "rows"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows(form, tmp_path, server, make_table):
    path = write(tmp_path, FORMS[form])
    result = cleave(
        "plan", path, "--key", "name", "--sort", "day", "--requests", "amount", "--json"
    )
    report = json.loads(result.stdout)
    assert (report["rows"], report["distinct_keys"], report["requests"]) == (3, 2, 1241.75)
    assert (report["hot_keys"][0]["key"], report["growth"]["days"]) == ("ann", 13)
    table = make_table("Name:S", "Day:S")
    server.cli("import", table, path)
    items = server.items("Scan", TableName=table)
    assert sorted(items, key=lambda item: (item["Name"]["S"], item["Day"]["S"])) == ITEMS


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (CLEAN, "--key nom", 'no column "nom"; the columns are "Name", "Day", "Amount", "Note"'),
        ("k,d\na,01/02/2024\n", "--key d", 'line 2: "d" is "01/02/2024", an ambiguous date'),
        ('k,n\na,"1,234"\n', "--key k --size n", 'line 2: "n" is "1,234", an ambiguous number'),
        ("k,d\na,2024-01-01\nb,soon\n", "--key k --time d", 'line 3: "d" is "soon"'),
        ("k,n\na,1\nb,-1\n", "--key k --requests n", 'line 3: "n" is negative'),
        ("k,v\na,1\n\nb,1,2\n", "--key k", "line 4 has 3 fields, but the header on line 1 has 2"),
        ('k,v\na,1\nb,"open\nc,3\n', "--key k", "line 3 opens a quote that is never closed"),
        ('{"k":1}\n{"k":\n', "--key k", "line 2: Malformed JSON"),
        ('{"k":"a"}\n{"k":[1]}\n', "--key k", "line 2"),
        ('[{"k":1}]', "--key k", "jq -c"),
        ("k,k\n1,2\n", "--key k", '2 columns are called "k"'),
        ("k,v\n,1\n", "--key k", 'no row has a usable key; line 2: "k" is empty'),
        ("k\n", "--key k", "there are no rows"),
        ("", "--key k", "there are no rows"),
        (b"k\ncaf\xe9\n", "--key k", "line 2 is not UTF-8"),
        (CLEAN.encode("utf-16"), "--key name", "UTF-16"),
        (gzip.compress(CLEAN.encode())[:-9], "--key name", "cut short"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_what_cannot_be_read_is_named(content, arguments, message, tmp_path):
    result = cleave("plan", write(tmp_path, content), *arguments.split(), check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr


def test_options_settle_ambiguous_values():
    for order, day in (("dmy", "2024-02-01"), ("mdy", "2024-01-02")):
        text = "d\n01/02/2024\n01/02/2024\n"
        report = json.loads(
            cleave("plan", "--key", "d", "--dates", order, "--json", input=text).stdout
        )
        assert report["hot_keys"][0]["key"] == day


@pytest.mark.parametrize("text", ["k,t\na,45322\nb,45335.5\n", "k;t\na;45322\nb;45335,5\n"])
def test_a_spreadsheet_s_serial_days_are_times(text):
    report = json.loads(cleave("plan", "--key", "k", "--time", "t", "--json", input=text).stdout)
    assert report["growth"]["days"] == 13.5


def test_a_key_that_stops_being_numeric_is_read_again_as_text(tmp_path):
    text = "id\n" + "".join(f"{n}\n" for n in range(20_100)) + "x17\n"
    report = json.loads(cleave("plan", write(tmp_path, text), "--key", "id", "--json").stdout)
    assert (report["key"][0]["type"], report["distinct_keys"]) == ("S", 20_101)
    piped = cleave("plan", "--key", "id", input=text, check=False)
    assert "line 20102" in piped.stderr and ":S" in piped.stderr


def test_rows_without_a_key_are_counted_and_the_input_is_never_overwritten(tmp_path):
    path = write(tmp_path, f"k,v\na,1\n,2\n{'x' * 2049},3\n")
    text = cleave("plan", path, "--key", "k").stdout
    assert 'Left out: 2 rows with no usable key (line 3: "k" is empty)' in text
    assert "overwrite" in cleave("plan", path, "--key", "k", "--html", path, check=False).stderr
    assert path.read_text().startswith("k,v")


def test_a_page_that_cannot_be_written_leaves_the_old_one(tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    page = write(tmp_path, "old")
    options = {"input": CLEAN, "preexec_fn": small_disk, "check": False}
    assert "cannot write" in cleave("plan", "--key", "name", "--html", page, **options).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_file_s_text_cannot_steer_the_terminal(tmp_path):
    (tmp_path / "manifest-files.json").write_text(json.dumps({"dataFileS3Key": "\033[2J"}))
    assert r"\u001b[2J: No such file" in cleave("plan", tmp_path, "--key", "k", check=False).stderr
    report = cleave("plan", "--key", "k\x9b", input="k\x9b\na\n").stdout
    assert r'"AttributeName":"k\u009b"' in report and "\x9b" not in report


def test_a_terminal_is_shown_progress():
    master, terminal = pty.openpty()
    command = [BINARY, "plan", "--key", "k"]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": terminal}
    with subprocess.Popen(command, **options) as process:
        for _ in range(2):
            process.stdin.write(b"k\n" + b"a key that is long enough\n" * 40_000)
            time.sleep(0.25)
    os.close(terminal)
    shown = os.read(master, 4096)
    os.close(master)
    assert b"\rReading " in shown and b" rows, " in shown
