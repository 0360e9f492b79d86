"""`cleave bench` against a real server, and through a relay that watches or spoils its answers."""

import json
import signal
import socket
import ssl
import subprocess
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from harness import BINARY, PATIENCE_S, cleave, eventually

ITEMS = 205
SHAPE = ("--items", ITEMS, "--partition-items", 20, "--rows", 10, "--connections", 3, "--seed", 1)


class RelayHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        relay = self.server
        body = self.rfile.read(int(self.headers["Content-Length"]))
        action = self.headers["X-Amz-Target"].partition(".")[2]
        # Set-up and the final checks come through libcurl, and the load does not.
        measured = "Accept" not in self.headers
        with relay.upstream.connect() as upstream:

            def forward(request):
                response = upstream.request(action, request)
                return response.status, response.json()

            if measured:
                relay.requests.append((self.headers, body))
                status, reply = relay.answer(json.loads(body), forward)
            else:
                status, reply = forward(body)
        frame = relay.frame if measured else with_length
        data = frame(status, json.dumps(reply).encode())
        self.wfile.write(data)
        self.close_connection = b"keep-alive" not in data


def with_length(status, body):
    head = f"HTTP/1.1 {status} X\r\nConnection: keep-alive\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


def in_chunks(status, body):
    pieces = [body[start : start + 171] for start in range(0, len(body), 171)]
    chunks = b"".join(b"%x;note\r\n%s\r\n" % (len(piece), piece) for piece in pieces)
    head = f"HTTP/1.1 {status} X\r\nConnection: keep-alive\r\nTransfer-Encoding: chunked\r\n\r\n"
    return head.encode() + chunks + b"0\r\nTrailer: 1\r\n\r\n"


def then_closing(status, body):
    return with_length(status, body).replace(b"keep-alive", b"close")


def until_closed(status, body):
    return f"HTTP/1.0 {status} X\r\n\r\n".encode() + body


class Relay(ThreadingHTTPServer):
    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), RelayHandler)
        self.upstream = upstream
        self.endpoint = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.answer = lambda request, forward: forward(request)
        self.frame = with_length

    def spoil(self, change):
        def answer(request, forward):
            status, reply = forward(request)
            change(reply)
            return status, reply

        self.answer = answer

    def keys(self):
        return [item_number(json.loads(body)["Key"]) for _, body in self.requests]


@pytest.fixture
def relay(server):
    with Relay(server) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture(scope="module")
def loaded(shared_server):
    bench(shared_server, "bench-loaded", "load")
    return "bench-loaded"


def item_number(key):
    return int(key["pk"]["S"].removeprefix("user")) * 20 + int(key["sk"]["N"])


def command(target, table, *arguments):
    return ["bench", "--endpoint", target.endpoint, "--table", table, *SHAPE, *arguments]


def bench(target, table, *arguments, operations=30, **options):
    flags = ("--json", "--operations", operations)
    result = cleave(*command(target, table, *flags, *arguments), **options)
    report = json.loads(result.stdout)
    assert report["ok"] == (result.returncode == 0)
    return report["workloads"]


def failure(target, table, *arguments):
    (tally,) = bench(target, table, *arguments, check=False)
    assert tally["errors"] > 0
    return tally["first_error"]


def test_every_workload_runs_on_a_table_that_it_loads(server, table_name):
    items_each = {"get": 1, "get-missing": 0, "put": 1, "update": 1, "increment": 1, "insert": 1}
    items_each |= {"query": 10, "batch-get": 10, "batch-write": 10}
    mixes = [f"ycsb-{letter}" for letter in "abcdef"]
    load, scan, *others = bench(server, table_name, "scan", *items_each, *mixes, operations=60)

    assert (load["workload"], load["operations"], load["items"]) == ("load", 9, ITEMS)
    assert scan["items"] == ITEMS
    assert [tally["workload"] for tally in others] == [*items_each, *mixes]
    assert {tally["operations"] for tally in others} == {60}
    assert [tally["items"] for tally in others[:-6]] == [60 * n for n in items_each.values()]
    for tally in others:
        latencies = [tally["latency_ms"][name] for name in ("p50", "p90", "p99", "p99.9", "max")]
        assert latencies[0] > 0 and latencies == sorted(latencies)
    stored = server.items("Scan", TableName=table_name)
    assert sorted(map(item_number, stored)) == list(range(ITEMS + 60))


def test_the_other_reads_and_writes(server, table_name):
    items_each = {"put-if": 1, "transaction": 2, "transaction-get": 2, "select": 1}
    items_each |= {"partiql-update": 1, "partiql-batch": 10, "partiql-transaction": 2}
    items_each |= {"query-back": 10, "query-filter": 10, "query-count": 10, "index-query": 10}
    # Transactions that meet may be cancelled.
    flags = ("--indexes", "--connections", 1)
    _, *tallies = bench(server, table_name, *flags, *items_each)
    assert [tally["items"] for tally in tallies] == [30 * n for n in items_each.values()]

    pages = bench(server, table_name, *flags, "--keys", "sequential", "scan-page", "scan-filter")
    assert pages[0]["items"] == pages[1]["items"] > 200

    bench(server, table_name, *flags, "mixed", operations=300)
    stored = sorted(map(item_number, server.items("Scan", TableName=table_name)))
    assert stored[:ITEMS] == list(range(ITEMS)) and ITEMS <= stored[-1] <= ITEMS * 1.1


def test_delete_takes_what_insert_put(server, table_name):
    bench(server, table_name, "insert")
    assert "must first put 31" in failure(server, table_name, "delete", "--operations", 31)
    bench(server, table_name, "delete", operations=20)
    stored = sorted(map(item_number, server.items("Scan", TableName=table_name)))
    assert stored == list(range(ITEMS + 20, ITEMS + 30))


def test_a_scan_may_have_more_segments_than_connections(relay, loaded):
    assert bench(relay, loaded, "scan", "--segments", 7)[0]["items"] == ITEMS
    assert {json.loads(body)["Segment"] for _, body in relay.requests} == set(range(7))


def test_a_stream_is_read_over_and_over(server, table_name):
    bench(server, table_name, "--stream", "load")

    def goes_round():
        flags = ("--stream", "--connections", 4, "--rows", 1000)
        return bench(server, table_name, *flags, "stream")[0]["items"] > ITEMS

    eventually(goes_round)


def test_a_range_crosses_partition_keys_of_a_tagged_table(server, table_name):
    flags = ("--partition-items", 3, "--tags", "cleave:partitioning=range,team=a")
    assert bench(server, table_name, *flags, "range")[-1]["items"] == 300
    assert len(bench(server, table_name, *flags, "range")) == 1

    result = cleave(*command(server, table_name, "--tags", "team=b"), check=False)
    assert result.returncode == 1 and "without the tag team=b" in result.stderr


def test_increments_add_up_across_runs(server, table_name):
    bench(server, table_name, "increment", "increment")
    key = {"pk": {"S": "user0000000000"}, "sk": {"N": "0"}}
    assert server.call("GetItem", TableName=table_name, Key=key)["Item"]["hits"] == {"N": "60"}


def test_items_larger_than_a_socket_buffer(server, table_name):
    flags = ("--items", 25, "--item-size", "390K")
    assert bench(server, table_name, *flags, "batch-get", operations=2)[-1]["items"] == 20


def test_text_has_a_row_for_each_workload(server, loaded):
    lines = cleave(*command(server, loaded, "--operations", 7, "get", "query")).stdout.splitlines()
    assert [line.split()[:2] for line in lines] == [
        ["workload", "operations"],
        ["get", "7"],
        ["query", "7"],
    ]


def test_sequential_keys_wrap_around(relay, loaded):
    bench(relay, loaded, "get", "--keys", "sequential", "--connections", 1, operations=ITEMS + 2)
    assert relay.keys() == [*range(ITEMS), 0, 1]


@pytest.mark.parametrize(("keys", "hottest"), [("zipf", 0), ("latest", ITEMS - 1)])
def test_skewed_keys_follow_zipfs_law(relay, loaded, keys, hottest):
    relay.answer = lambda request, forward: (200, {})
    bench(relay, loaded, "get", "--keys", keys, operations=800, check=False)
    (first, most), (_, second_most) = Counter(relay.keys()).most_common(2)
    expected = 800 / sum(rank**-0.99 for rank in range(1, ITEMS + 1))
    assert first == hottest
    assert (most, second_most) == pytest.approx((expected, expected / 2), rel=0.25)


def test_a_fixed_rate_is_never_exceeded(server, loaded):
    (tally,) = bench(server, loaded, "get", "--rate", 100, "--timeline", 10, operations=21)
    assert tally["seconds"] >= 0.2
    assert sum(interval["operations"] for interval in tally["timeline"]) == 21
    assert max(interval["max_ms"] for interval in tally["timeline"]) == tally["latency_ms"]["max"]


def test_connections_are_dealt_among_endpoints(server, relay, loaded):
    bench(server, loaded, "get", "--endpoint", f"{server.endpoint},{relay.endpoint}")
    assert 0 < len(relay.requests) < 30


@pytest.mark.parametrize("token", [None, "temporary"])
def test_signatures_are_those_of_botocore(relay, loaded, token):
    variables = {"AWS_SECRET_ACCESS_KEY": "secret", "AWS_REGION": "eu-west-1"}
    bench(relay, loaded, "put", operations=3, env=variables | {"AWS_SESSION_TOKEN": token or ""})
    signer = SigV4Auth(Credentials("test", "secret", token), "dynamodb", "eu-west-1")
    assert len(relay.requests) == 3
    for headers, body in relay.requests:
        signed = {k: v for k, v in headers.items() if k not in ("authorization", "content-length")}
        assert signed.get("x-amz-security-token") == token
        request = AWSRequest("POST", relay.endpoint, signed, body)
        request.context["timestamp"] = headers["x-amz-date"]
        text = signer.string_to_sign(request, signer.canonical_request(request))
        assert headers["authorization"] == (
            f"AWS4-HMAC-SHA256 Credential={signer.scope(request)}, "
            f"SignedHeaders={';'.join(sorted(signed))}, "
            f"Signature={signer.signature(text, request)}"
        )


@pytest.mark.parametrize("frame", [in_chunks, then_closing, until_closed])
def test_any_framing_of_a_reply_is_read(relay, loaded, frame):
    relay.frame = frame
    assert bench(relay, loaded, "batch-get", "--rows", 100, operations=8)[0]["items"] == 800


def test_https_needs_a_trusted_certificate_for_that_host(relay, loaded, tmp_path):
    pem = tmp_path / "relay.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=relay -addext"
    names = "subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), names, "-keyout", pem, "-out", pem], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    relay.socket = context.wrap_socket(relay.socket, server_side=True)
    relay.endpoint = f"https://127.0.0.1:{relay.server_port}"
    trusting = {"AWS_CA_BUNDLE": str(pem)}

    assert bench(relay, loaded, "batch-get", "--rows", 100, env=trusting)[0]["items"] == 3000
    assert "self-signed certificate" in failure(relay, loaded, "get", "--no-setup")
    relay.endpoint = f"https://localhost:{relay.server_port}"
    (tally,) = bench(relay, loaded, "get", "--no-setup", env=trusting, check=False)
    assert "hostname mismatch" in tally["first_error"]


def test_unprocessed_parts_of_batches_are_sent_again(server, relay, table_name):
    def half_at_a_time(request, forward):
        asked = request["RequestItems"][table_name]
        reading = isinstance(asked, dict)
        parts = asked["Keys"] if reading else asked
        rest = parts[8:]
        del parts[8:]
        status, reply = forward(request)
        if rest and reading:
            reply["UnprocessedKeys"] = {table_name: {"Keys": rest}}
        elif rest:
            reply["UnprocessedItems"] = {table_name: rest}
        return status, reply

    relay.answer = half_at_a_time
    assert bench(relay, table_name, "batch-get", operations=5)[-1]["items"] == 50
    assert len(server.items("Scan", TableName=table_name)) == ITEMS


def found(reply):
    return next(iter(reply["Responses"].values()))


@pytest.mark.parametrize(
    ("workload", "change", "complaint"),
    [
        ("get", lambda reply: reply.clear(), "is missing"),
        ("get", lambda reply: reply["Item"].update(stamp={"N": "1"}), "is not as it was written"),
        ("get-missing", lambda reply: reply.update(Item={}), "never written"),
        ("query", lambda reply: reply["Items"].pop(), "has 9 rows, not 10"),
        ("query", lambda reply: reply["Items"].reverse(), "came in place of"),
        ("query-back", lambda reply: reply["Items"].reverse(), "came in place of"),
        ("query-count", lambda reply: reply.update(Count=9), "has 9 rows, not 10"),
        ("query-filter", lambda reply: reply.update(ScannedCount=9), "has 9 rows, not 10"),
        ("scan-page", lambda reply: reply.update(Items=[], ScannedCount=3), "has 0 rows"),
        ("transaction-get", lambda reply: reply["Responses"].pop(), "is missing"),
        ("partiql-batch", lambda reply: reply["Responses"].reverse(), "came in place of"),
        ("batch-get", lambda reply: found(reply).pop(), "is missing"),
        ("batch-get", lambda reply: found(reply).append(found(reply)[0]), "came twice"),
        ("scan", lambda reply: reply.pop("LastEvaluatedKey", None), "is missing"),
        ("scan", lambda reply: reply["Items"].extend(reply["Items"]), "came twice"),
    ],
)
def test_a_wrong_answer_fails_the_run(relay, loaded, workload, change, complaint):
    relay.spoil(change)
    assert complaint in failure(relay, loaded, workload)


def test_a_lost_increment_fails_the_run(relay, loaded):
    relay.answer = lambda request, forward: (200, {})
    assert failure(relay, loaded, "increment") == "30 increments took the counter from 0 to 0"


def test_a_lost_delete_fails_the_run(relay, table_name):
    bench(relay, table_name, "insert")
    relay.answer = lambda request, forward: (200, {})
    assert "is still there" in failure(relay, table_name, "delete")


def test_an_ignored_filter_fails_the_run(relay, loaded):
    def unfiltered(request, forward):
        del request["FilterExpression"], request["ExpressionAttributeValues"]
        return forward(request)

    relay.answer = unfiltered
    assert "should not have passed" in failure(relay, loaded, "scan-filter")


def test_each_refusal_is_counted_and_none_is_retried(relay, loaded):
    relay.answer = lambda request, forward: (500, {"__type": "a#Fault", "message": "on fire"})
    (tally,) = bench(relay, loaded, "put", "get", check=False)
    assert (tally["operations"], tally["errors"], tally["first_error"]) == (0, 30, "on fire")
    assert len(relay.requests) == 30


@pytest.mark.parametrize(
    ("frame", "complaint"),
    [
        (lambda status, body: then_closing(status, body)[:-1], "closed the connection"),
        (lambda status, body: b"SSH-2.0\r\n\r\n", "not valid HTTP"),
        (lambda status, body: with_length(status, b"<html>"), "not a JSON object"),
        (lambda status, body: with_length(status, body)[:-1], "within --timeout"),
    ],
)
def test_a_broken_reply_fails_the_run(relay, loaded, frame, complaint):
    relay.frame = frame
    assert complaint in failure(relay, loaded, "get", "--timeout", 1, "--operations", 3)


def test_an_interrupted_run_still_reports(relay, loaded):
    under_way = threading.Event()
    relay.spoil(lambda reply: under_way.set())
    arguments = map(str, command(relay, loaded, "--json", "--duration", 3600, "get", "put"))
    with subprocess.Popen([BINARY, *arguments], stdout=subprocess.PIPE) as process:
        under_way.wait(PATIENCE_S)
        process.send_signal(signal.SIGINT)
        (tally,) = json.load(process.stdout)["workloads"]
    assert process.returncode == 0
    assert tally["operations"] == len(relay.requests) > 0


def test_nothing_listening(server, loaded):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        endpoints = f"{server.endpoint},127.0.0.1:{reserved.getsockname()[1]}"
        assert "Connection refused" in failure(server, loaded, "get", "--endpoint", endpoints)


def test_a_table_with_another_key_is_left_alone(server, make_table):
    table = make_table("pk:S")
    result = cleave(*command(server, table), check=False)
    assert result.returncode == 1 and "its key is not the benchmark's" in result.stderr
    assert server.items("Scan", TableName=table) == []


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("fetch", "unknown workload 'fetch'"),
        ("--keys normal", "--keys takes uniform"),
        ("--tags a=b,c", "not 'c'"),
        ("--item-size 1", "--item-size takes"),
        ("--timeline 100", "needs --json"),
        ("range", "--partition-items is below --rows"),
        ("delete", "needs --operations"),
        ("stream", "needs --stream"),
        ("mixed", "needs --indexes"),
        ("query --rows 21", "--partition-items to be at least --rows"),
        ("query --item-size 200K", "a page of 1 MB"),
    ],
)
def test_wrong_usage(relay, table_name, arguments, complaint):
    result = cleave(*command(relay, table_name, *arguments.split()), check=False)
    assert result.returncode == 2 and complaint in result.stderr
    assert table_name not in relay.upstream.call("ListTables")["TableNames"]
