"""What `cleave plan` predicts, against textbook results, plain counting and a real server."""

import csv
import json
import math
import random
import subprocess
import sys
from collections import Counter

import pytest
from harness import REPOSITORY, cleave
from selenium.webdriver.common.by import By
from test_console import MARKUP, driver  # noqa: F401


def plan(*arguments, **options):
    report = json.loads(cleave("plan", *arguments, "--json", **options).stdout)
    return report | {scheme["name"]: scheme for scheme in report["schemes"]}


def plan_keys(keys, *arguments):
    return plan("--key", "id", *arguments, input="id\n" + "\n".join(map(str, keys)))


def users(count):
    return (f"user:{number}" for number in range(1, count + 1))


def by_shard(scheme, measure="rows"):
    return scheme["balance"][measure]["by_shard"]


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    path = tmp_path_factory.mktemp("plan") / "orders.csv"
    with path.open("w") as file:
        generator = [sys.executable, REPOSITORY / "examples/sample_data.py", "--rows", "3000"]
        subprocess.run(generator, stdout=file, check=True)
    return path


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(("shards", "moved"), [(4, 0.80), (9, 0.90), (10, 0.91), (99, 0.99)])
def test_mod_n_moves_almost_everything_and_the_others_one_share(shards, moved):
    report = plan_keys(users(20_000), "--shards", shards, "--tokens", 256)
    assert report["mod-n"]["moved"] == pytest.approx(moved, abs=0.01)
    for name in ("fixed", "ring", "random-ring", "range"):
        assert report[name]["moved"] == pytest.approx(1 / (shards + 1), abs=0.015), name


def test_one_token_is_uneven_and_a_new_shard_relieves_one_neighbour():
    ring = plan_keys(users(20_000), "--shards", 10, "--tokens", 1)["random-ring"]
    assert ring["max_over_mean"] > 2
    assert ring["shards_relieved"] == 1


def test_a_million_keys_collide_at_32_bits_and_spread_evenly_but_a_thousand_do_not():
    million = plan_keys(users(1_000_000), "--shards", 100, "--partitions", 100)
    assert million["distinct_keys"] == 1_000_000
    assert million["expected_collisions"]["at_32_bits"] == pytest.approx(116.4, abs=0.1)
    assert million["fixed"]["collisions"]["at_32_bits"] == pytest.approx(116, abs=2 * 11)
    assert million["fixed"]["collisions"]["at_64_bits"] == 0
    thousand = plan_keys(users(1000), "--shards", 100, "--partitions", 100)
    for report, spread in ((million, 0.01), (thousand, 0.3)):
        rows = report["fixed"]["balance"]["rows"]
        assert rows["spread"] == pytest.approx(spread, rel=0.15)
        assert rows["chance_spread"] == pytest.approx(spread, rel=0.06)
        assert rows["max_over_mean"] - 1 == pytest.approx(rows["chance_max_over_mean"] - 1, rel=0.4)


def test_multiples_of_ten_fill_one_of_ten_shards_but_all_of_eleven():
    identity = plan_keys(range(10, 11_001, 10), "--shards", 10)["identity-mod-n"]
    assert by_shard(identity)["s1"] == 1100
    assert (identity["max_over_mean"], identity["grown_max_over_mean"]) == (10, 1)


def test_a_timestamp_sends_all_new_writes_to_the_last_range(orders):
    report = plan(orders, "--key", "placed_at", "--shards", 20)
    assert report["sequential"]
    assert report["range"]["max_over_mean"] < 1.05
    assert report["range"]["new_writes_share"] == 1
    assert report["fixed"]["new_writes_share"] < 0.12
    assert report["range"]["reads"]["across_keys"]["shards"] == pytest.approx(1.2, abs=0.05)
    assert report["fixed"]["reads"]["top_k"] == pytest.approx(
        {"shards": 20, "slow_share": 1 - 0.99**20}
    )
    assert not plan(orders, "--key", "customer")["sequential"]


def test_order_is_judged_by_time_when_the_file_is_shuffled():
    times = random.Random(1).sample(range(1_700_000_000, 1_700_001_000), 1000)
    assert not plan_keys(times)["sequential"]
    assert plan_keys(times, "--time", "id")["sequential"]
    assert plan_keys(sorted(times, reverse=True))["sequential"]
    assert not plan_keys(["same"] * 100)["sequential"]


def test_hot_keys_and_their_salts(orders):
    rows = rows_of(orders)
    report = plan(orders, "--key", "seller", "--sort", "order_id", "--shards", 8)
    sellers = Counter(row["seller"] for row in rows)
    assert report["distinct_keys"] == len(sellers)
    assert [(key["key"], key["share"]) for key in report["hot_keys"][:3]] == [
        (seller, pytest.approx(count / 3000)) for seller, count in sellers.most_common(3)
    ]
    salts = report["fixed"]["salts"]
    assert report["fixed"]["max_over_mean"] > 3
    assert all(salt["max_over_mean"] < 1.7 for salt in salts.values())
    costs = {name: (s["point_requests"], s["query_requests"]) for name, s in salts.items()}
    assert costs == {"random": (32, 32), "calculated": (1, 32), "server": (1, 1)}
    assert "seller-1" in report["recommendation"]
    assert plan(orders, "--key", "order_id")["hot_keys"] == []


def test_columns_give_requests_and_sizes():
    text = "k,hits,size\na,90,1\nb,6,1000\nb,,2000\nc,4,1\n"
    report = plan("--key", "k", "--requests", "hits", "--size", "size", input=text)
    assert (report["requests"], report["bytes"]) == (100, 3002)
    assert [(key["key"], key["share"]) for key in report["hot_keys"]] == [("a", 0.9)]
    assert max(by_shard(report["range"], "bytes").values()) >= 3000


def test_keys_that_keep_growing_and_a_date_that_bounds_them(orders):
    rows = rows_of(orders)
    growth = plan(orders, "--key", "country", "--sort", "placed_at", "--size", "cents")["growth"]
    assert (growth["unbounded_keys"], growth["fastest"][0]["key"]) == (8, "US")
    for name, length in (("by_month", 7), ("by_day", 10)):
        sizes = Counter()
        for row in rows:
            sizes[row["country"], row["placed_at"][:length]] += int(row["cents"])
        assert growth[name]["largest_bytes"] == max(sizes.values())
    assert plan(orders, "--key", "order_id")["growth"]["unbounded_keys"] == 0


def test_of_several_keys_the_evenest_is_recommended(orders):
    keys = [
        word for key in ("country", "placed_at", "customer", "seller") for word in ("--key", key)
    ]
    report = plan(orders, *keys, "--sort", "order_id")
    assert [each["key"][0]["name"] for each in report["candidates"]] == keys[1::2]
    assert report["key"] == [{"name": "customer", "type": "S"}]
    text = cleave("plan", orders, *keys, "--sort", "order_id").stdout
    assert "█" in text and "\033" not in text and "≈" not in text
    assert text.endswith(report["create_table"] + "\n")


@pytest.mark.parametrize(
    ("store", "arguments"),
    [
        ("mongodb", ["--partitions", 4]),
        ("couchbase", ["--partitions", 1024]),
        ("voldemort", ["--partitions", 1024]),
        ("riak", ["--partitions", 64, "--bucket", "items"]),
    ],
)
def test_presets_follow_their_stores_partitions(store, arguments):
    lines = cleave("hash", store, *arguments, *users(500)).stdout.splitlines()
    expected = Counter(f"s{int(line.split()[1]) * 4 // arguments[1] + 1}" for line in lines)
    assert by_shard(plan_keys(users(500), "--like", store)[store]) == expected


def test_hbase_cuts_inside_a_key_and_a_narrow_hash_collides(orders):
    report = plan(orders, "--key", "country", "--sort", "order_id", "--like", "all")
    assert {"cassandra", "dynamo", "hbase"} < report.keys()
    assert report["hbase"]["max_over_mean"] < 1.02 < 1.5 < report["range"]["max_over_mean"]
    assert report["hbase"]["reads"]["within_key"]["shards"] > 1
    keys = [f"user:{number**3}" for number in range(2000)]
    pairs = plan_keys(keys, "--like", "couchbase")["couchbase"]["collisions"]["at_32_bits"]
    hashes = Counter(cleave("hash", "couchbase", *keys).stdout.split())
    assert pairs == sum(math.comb(count, 2) for count in hashes.values()) > 0


def test_past_its_memory_it_marks_estimates_and_keeps_hashed_rows_exact(tmp_path):
    path = tmp_path / "many.csv"
    lines = (f"{'hot' if n % 50 == 0 else n * 7919 % 1_000_003}x,{n}\n" for n in range(150_000))
    path.write_text("k,n\n" + "".join(lines))
    arguments = (path, "--key", "k", "--sort", "n")
    exact, tight = plan(*arguments), plan(*arguments, "--memory", "8M")
    assert "distinct_keys" in set(tight["estimated"]) - set(exact["estimated"])
    assert tight["distinct_keys"] == pytest.approx(exact["distinct_keys"], rel=0.04)
    assert tight["distinct_items"] == pytest.approx(150_000, rel=0.02)
    assert tight["hot_keys"] == exact["hot_keys"] != []
    assert by_shard(tight["fixed"]) == by_shard(exact["fixed"])
    assert (tight["fixed"]["estimated"], tight["range"]["estimated"]) == (False, True)
    assert by_shard(tight["range"]) == pytest.approx(by_shard(exact["range"]), rel=0.1)


def test_predictions_equal_what_a_server_holds(orders, start_server):
    server = start_server("--memory", "--shards", 5)
    cases = [
        ("range", ["--key", "customer", "--sort", "order_id", "--scans"], None),
        ("fixed", ["--key", "seller", "--sort", "country"], None),
        ("fixed", ["--key", "country,cents", "--hash", "mongodb", "--partitions", 7], None),
        ("ring", ["--key", "order_id"], "ring:16"),
        ("random-ring", ["--key", "placed_at"], "random-ring:16"),
    ]
    expected = {}
    for number, (scheme, arguments, placement) in enumerate(cases):
        report = plan(orders, *arguments, "--shards", 5, "--table", f"plan{number}")
        expected[f"plan{number}"] = by_shard(report[scheme], "items")
        # A shell reads the recommended command, and this stands in for the AWS CLI.
        script = f"aws() {{ printf '%s\\n' \"$@\"; }}; {report['create_table']}"
        words = subprocess.check_output(["sh", "-c", script], text=True).splitlines()
        options = dict(zip(words[2::2], words[3::2], strict=True))
        server.call(
            "CreateTable",
            TableName=options["--table-name"],
            BillingMode=options["--billing-mode"],
            AttributeDefinitions=json.loads(options["--attribute-definitions"]),
            KeySchema=json.loads(options["--key-schema"]),
            Tags=json.loads(options["--tags"])
            + [{"Key": "cleave:placement", "Value": placement}] * bool(placement),
        )
        server.cli("import", f"plan{number}", orders)
    tables = server.cli_json("check")["tables"]
    assert {name: table["rows_by_shard"] for name, table in tables.items()} == expected


def test_the_aws_cli_takes_the_command_whatever_the_columns_are_called(server, table_name):
    name = "it's $(false) `x` \\"
    report = plan("--key", name, "--table", table_name, input=f"{name}\na\n")
    command = report["create_table"].replace("http://127.0.0.1:8000", server.endpoint)
    subprocess.run(f"/usr/bin/{command}", shell=True, check=True, capture_output=True)
    table = server.call("DescribeTable", TableName=table_name)["Table"]
    assert table["KeySchema"] == [{"AttributeName": name, "KeyType": "HASH"}]


def test_the_page_draws_charts_and_keeps_keys_as_text(driver, tmp_path):  # noqa: F811
    column = "</pre><script>document.title=1</script>"
    rows = "".join(f"{MARKUP if n % 2 else n},2024-01-{n // 10 + 1:02}\n" for n in range(300))
    page = tmp_path / "plan.html"
    text = cleave(
        "plan", "--key", column, "--html", page, input=f"{column},day\n{rows}\033[2J,\n" * 9
    )
    assert "\033" not in text.stdout
    for width in (1200, 400):
        driver.set_window_size(width, 900)
        driver.get(page.as_uri())
        assert driver.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    assert driver.title == "Cleave plan"
    assert driver.find_elements(By.CSS_SELECTOR, "script, img, link, iframe") == []
    assert driver.get_log("browser") == []
    assert MARKUP in [cell.text for cell in driver.find_elements(By.CSS_SELECTOR, "th[scope=row]")]
    assert column in driver.find_element(By.TAG_NAME, "pre").text
    bars = driver.find_element(By.TAG_NAME, "svg").find_elements(By.TAG_NAME, "rect")
    heights = sorted(bar.size["height"] for bar in bars)
    assert len(heights) == 4 and heights[3] > 3 * heights[0] > 0
