"""`cleave sql`."""

import csv
import io
import json
from decimal import Decimal

import pytest
from harness import N, S


@pytest.fixture
def table(server, make_table):
    name = make_table("pk:N")
    server.put_items(
        name,
        [
            {"pk": N(1), "v": S('=HYPERLINK("x")'), "+name": S("a,\nb")},
            {"pk": N(-20), "v": S("\x1b[2Jé")},
            {"pk": N(3), "v": {"M": {"n": {"NS": ["1" * 38]}, "x": {"L": [{"NULL": True}]}}}},
        ],
    )
    return f'"{name}"'


def test_a_table_keeps_the_columns_in_order_and_escapes_control_characters(server, table):
    output = server.cli("sql", f"SELECT v, pk FROM {table} ORDER BY pk LIMIT 2").stdout
    assert output.splitlines() == [
        "v                pk",
        "\\u001b[2Jé       -20",
        '=HYPERLINK("x")    1',
        "(2 rows)",
    ]


def test_csv_cells_stay_text(server, table):
    output = server.cli("sql", "--csv", f"SELECT * FROM {table}").stdout
    assert list(csv.reader(io.StringIO(output))) == [
        ["pk", "v", "'+name"],
        ["-20", "\x1b[2Jé", ""],
        ["1", '\'=HYPERLINK("x")', "a,\nb"],
        ["3", '{"n":[' + "1" * 38 + '],"x":[null]}', ""],
    ]


def test_json_keeps_every_digit(server, table):
    statement = f"SELECT v FROM {table} WHERE pk = 3"
    plain = json.loads(server.cli("sql", "--json", statement).stdout, parse_float=Decimal)
    assert plain == {"items": [{"v": {"n": [int("1" * 38)], "x": [None]}}], "count": 1}
    typed = json.loads(server.cli("sql", "--format", "dynamodb-json", statement).stdout)
    assert typed["items"][0]["v"]["M"]["n"] == {"NS": ["1" * 38]}


def test_values_stay_text_and_every_page_is_read(server, make_table):
    name = make_table("pk:S")
    text = "'}; DELETE"
    assert server.cli("sql", f"INSERT INTO \"{name}\" VALUE {{'pk': ?}}", text).stdout == "done\n"
    server.put_items(name, [{"pk": S(f"k{i}"), "v": S("x" * 300_000)} for i in range(9)])
    found = server.cli_json("sql", f'SELECT pk FROM "{name}"')
    assert [item["pk"] for item in found["items"]] == [text, *(f"k{i}" for i in range(9))]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "give a statement"),
        (["--format", "xml", "SELECT"], 2, "table, csv, json"),
        (["SELEC 1"], 1, "wasn't well formed"),
        (["SELECT * FROM absent"], 1, "absent"),
    ],
)
def test_mistakes_are_named(server, arguments, status, message):
    result = server.cli("sql", *arguments, check=False)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr
