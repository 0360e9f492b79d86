"""The commands that show, check and reshard a cluster."""

import re
import shutil

import pytest
from clusters import database_of, new_shard, shared_postgres, start_cluster
from harness import cleave, index_request


def load(server, name, count, **parameters):
    server.create_table(name, "pk:S", "sk:N", **parameters)
    items = [{"pk": {"S": f"user{n % 50}"}, "sk": {"N": str(n)}} for n in range(count)]
    server.put_items(name, items)
    return items


def command_names():
    listing = cleave("--help").stdout.split("Commands:")[1].split("\n\n")[0]
    return re.findall(r"^  (\S+)", listing, re.MULTILINE)


def test_every_command_explains_itself_and_refuses_an_unknown_option():
    assert {"serve", "init", "status", "locate", "check", "shard", "move"} <= set(command_names())
    for name in command_names():
        assert f"Usage: cleave {name} " in cleave(name, "--help").stdout
        refused = cleave(name, "--no-such-option", check=False)
        assert refused.returncode == 2 and "--no-such-option" in refused.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "reason"),
    [
        (["locate", "nowhere", "a"], 1, "no table named nowhere"),
        (["locate", "n" * 20_000, "a"], 1, "at most 255"),
        (["locate", "TABLE", "a", "one"], 1, "numeric"),
        (["locate", "TABLE", "a", "1", "2"], 1, "pk (S), sk (N)"),
        (["locate", "TABLE"], 2, "name a table and"),
        (["repartition", "TABLE"], 2, "--by"),
        (["repartition", "TABLE", "--by", "list"], 1, "hash or range"),
        (["repartition", "TABLE", "--hash", "sha"], 1, "xxh3"),
        (["repartition", "TABLE", "--by", "range", "--hash", "xxh3"], 1, "has no hash"),
        (["shard", "drain", "s9"], 1, "no shard named s9"),
        (["shard", "add", "a b", "embedded"], 1, "letters, digits"),
        (["shard", "add", "s5", "/no/such/parent"], 1, "No such file"),
        (["shard", "add", "s5", "mysql://127.0.0.1/db"], 1, "postgresql://"),
        (["shard", "remove", "s1"], 2, "drain NAME"),
        (["move", "throttle", "fast"], 2, "rows a second"),
    ],
)
def test_a_mistake_is_named(server, make_table, arguments, status, reason):
    table = make_table("pk:S", "sk:N")
    result = server.cli(*[table if word == "TABLE" else word for word in arguments], check=False)
    assert (result.returncode, result.stdout) == (status, "")
    assert reason in result.stderr


def test_status_marks_counts_that_may_be_old(start_server):
    server = start_server("--memory")
    rows = "pk\n" + "".join(f"k{n}\n" for n in range(10_100))
    server.cli("import", "large", "-", "--key", "pk", input=rows)
    assert re.search(r"s1 +active +100 +~\d", server.cli("status").stdout)


def test_status_locate_and_check_agree_on_where_rows_are(start_server):
    server = start_server("--memory", "--shards", 3)
    items = load(server, "feed", 150)
    located = dict.fromkeys(["s1", "s2", "s3"], 0)
    for item in items[:50]:
        shard = server.call("Cleave_1.Locate", table="feed", key=[item["pk"]["S"], "0"])["shard"]
        located[shard] += 3
    assert server.cli("locate", "feed", "user49", "0").stdout == f"{shard}\n"
    assert server.cli_json("check")["tables"]["feed"]["rows_by_shard"] == located
    status = server.cli_json("status")
    assert {shard["name"]: shard["rows"] for shard in status["shards"]} == located
    assert status["tables"]["feed"]["max_over_mean"] == pytest.approx(max(located.values()) / 50)
    assert re.search(r"feed +xxh3 fixed:4096 +150 ", server.cli("status").stdout)


def test_a_directory_joins_leaves_and_is_missed_if_it_goes_missing(start_server, tmp_path):
    home, extra = tmp_path / "home", tmp_path / "extra"
    server = start_server("--data", home)
    load(server, "feed", 200)
    moved = server.cli_json("shard", "add", "big", extra, "--weight", 300)["rows_moved"]
    assert server.cli_json("check")["tables"]["feed"]["rows_by_shard"]["big"] == moved > 100

    server.stop()
    extra.rename(tmp_path / "elsewhere")
    refused = cleave("serve", "--data", home, "--listen", "127.0.0.1:0", check=False)
    assert refused.returncode == 1 and "Shard big" in refused.stderr and not extra.exists()
    (tmp_path / "elsewhere").rename(extra)
    server.start()

    assert server.cli_json("shard", "drain", "big")["rows_moved"] == moved
    # What is left of a shard is never taken for a new one, even while it is being closed.
    refused = server.cli("shard", "add", "again", extra, check=False)
    assert refused.returncode == 1 and str(extra) in refused.stderr
    server.stop()
    shutil.rmtree(extra)
    server.start()
    assert len(server.items("Scan", TableName="feed")) == 200
    assert "only one left" in server.cli("shard", "drain", "s1", check=False).stderr


def test_check_finds_stray_damaged_and_unindexed_rows(start_server):
    urls = [new_shard(), new_shard()]
    [router] = start_cluster(start_server, urls)
    index = index_request("by-number", "sk")
    load(router, "feed", 100, GlobalSecondaryIndexes=[index])
    assert router.cli_json("check")["ok"]
    tables = router.cli_json("move", "list")["tables"]
    [entries] = [table["id"] for name, table in tables.items() if name.startswith("#index/")]

    def sql(shard, statement):
        return shared_postgres().sql(statement, database=database_of(urls[shard])).strip()

    def row_of(shard, table_id, offset=0):
        return sql(
            shard,
            f"SELECT id FROM cleave.rows WHERE substr(id, 1, 8) = int8send({table_id}::int8)"
            f" ORDER BY id LIMIT 1 OFFSET {offset}",
        )

    def problems():
        result = router.cli("check", check=False)
        assert result.returncode == 1
        return result.stdout

    item = row_of(0, tables["feed"]["id"])
    value = sql(0, f"SELECT value FROM cleave.rows WHERE id = '{item}'")
    sql(1, f"INSERT INTO cleave.rows VALUES (1, '{item}', '{value}')")
    assert "shard s2: 1 rows are left over" in problems()
    sql(1, f"DELETE FROM cleave.rows WHERE id = '{item}'")

    sql(0, f"UPDATE cleave.rows SET value = '{value[:-2]}' WHERE id = '{item}'")
    assert "shard s1: 1 rows are damaged" in problems()

    sql(0, f"DELETE FROM cleave.rows WHERE id = '{item}'")
    assert "1 index entries match no item" in problems()
    sql(0, f"INSERT INTO cleave.rows VALUES (1, '{item}', '{value}')")
    assert router.cli_json("check")["ok"]

    sql(0, f"DELETE FROM cleave.rows WHERE id = '{row_of(0, entries)}'")
    assert "1 items lack an entry" in problems()
