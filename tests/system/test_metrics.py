"""Metrics and logs."""

import base64
import re

from credentials import Signer, secret_of, write_keys
from harness import REPOSITORY, table_request
from metrics import Metrics

KEY = {"pk": {"S": "a"}}


def test_requests_are_counted_by_operation_table_and_shard(start_server):
    server = start_server("--memory", "--shards", 2, "--threads", 3)
    for table in ["one", "two"]:
        server.create_table(table, "pk:S")
    server.put_items("one", [{"pk": {"S": str(n)}} for n in range(100)])
    owner = server.cli_json("locate", "one", "a")["shard"]
    for _ in range(30):
        with server.connect() as connection:
            connection.call("GetItem", TableName="one", Key=KEY)
    server.call("BatchGetItem", RequestItems={table: {"Keys": [KEY]} for table in ["one", "two"]})
    server.request("GetItem", TableName="absent", Key=KEY)
    server.request("Made-Up")

    metrics = Metrics(server)
    assert metrics.total("requests_total", operation="GetItem", outcome="ok") == 30
    assert metrics.total("requests_total", operation="GetItem", outcome="not_found") == 1
    assert metrics.total("requests_total", operation="none", outcome="unsupported") == 1
    assert metrics.total("shards_asked_total", operation="GetItem") == 30
    buckets = metrics.samples("request_duration_seconds_bucket", operation="GetItem")
    assert [b.value for b in buckets] == sorted(b.value for b in buckets)
    assert (buckets[-1].labels["le"], buckets[-1].value) == ("+Inf", 31)
    assert metrics.total("table_requests_total", table="one", operation="GetItem") == 30
    assert metrics.total("table_requests_total", operation="BatchGetItem") == 2
    assert metrics.total("table_rows", table="one") == metrics.total("shard_rows") == 100
    assert metrics.total("shard_calls_total", shard=owner, kind="get") >= 30
    assert metrics.total("shard_rows_written_total") >= 100
    assert metrics.total("shard_up") == 2
    assert "absent" not in metrics.text, "clients must not be able to add series"
    assert "Made-Up" not in metrics.text

    manual = (REPOSITORY / "docs/monitoring.md").read_text()
    for name in re.findall(r"# TYPE cleave_(\w+)", metrics.text):
        assert f"`{name}`" in manual


def basic(name, secret=None):
    pair = f"id-{name}:{secret_of(name) if secret is None else secret}"
    return {"Authorization": "Basic " + base64.b64encode(pair.encode()).decode()}


def test_metrics_need_a_key_and_show_only_its_tables(start_server, tmp_path):
    server = start_server("--memory", "--keys", write_keys(tmp_path / "keys"))
    admin = Signer(server, "admin")
    for table in ["app-one", "private"]:
        admin.call("CreateTable", **table_request(table, "pk:S"))
        admin.call("GetItem", TableName=table, Key=KEY)
    wrong = [None, basic("stranger"), basic("reader", ""), basic("reader", secret_of("writer"))]
    with server.connect() as connection:
        for headers in [*wrong, {"Authorization": "Basic !"}]:
            response = connection.request(None, b"", headers, "GET /metrics HTTP/1.1")
            assert (response.status, b"cleave_" in response.body) == (401, False)
        assert connection.request("ListTables", {}, basic("admin")).status == 400

    assert "private" in Metrics(server, basic("reader")).text
    signed = Signer(server, "app-reader").headers(None, b"", method="GET", path="/metrics")
    for headers in [basic("app-reader"), signed]:
        text = Metrics(server, headers).text
        assert "app-one" in text
        assert "private" not in text


def test_logs_hold_no_items_or_secrets(start_server, tmp_path):
    server = start_server("--memory", "--keys", write_keys(tmp_path / "keys"), "--log-requests")
    writer, item = Signer(server, "writer"), {"pk": {"S": "HIDDEN"}, "HIDDEN": {"N": "1"}}
    writer.call("CreateTable", **table_request("logged", "pk:S"))
    writer.call("PutItem", TableName="logged", Item=item)
    writer.outcome("PutItem", TableName="logged", Item={"pk": {"N": "HIDDEN"}})
    writer.outcome("PutItem", TableName="logged", Item=item, ConditionExpression="HIDDEN HIDDEN")
    Signer(server, "HIDDEN").outcome("ListTables")
    Signer(server, "app-admin").outcome("Cleave_1.Locate", table='a\nb"\x1b', key=["HIDDEN"])

    lines = [line for line in server.log().splitlines() if " request " in line or "\x1b" in line]
    assert len(lines) == 6
    assert re.search(
        r'operation=PutItem outcome=ok tables=logged .*127.0.0.1 key="writer"', lines[1]
    )
    assert lines[5].endswith(r'the table a\x0ab\x22\x1b"')
    assert "HIDDEN" not in server.log()
    assert secret_of("writer") not in server.log()


def test_a_flood_of_denials_does_not_flood_the_log(start_server, tmp_path):
    server = start_server("--memory", "--keys", write_keys(tmp_path / "keys"))
    Signer(server, "reader").call("ListTables")
    for _ in range(500):
        server.request("ListTables")
    assert "outcome=ok" not in server.log()
    assert 1 <= server.log().count("outcome=denied") < 50
