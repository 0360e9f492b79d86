"""The HTTP layer: what SDKs send, what browsers may do, and bodies that are wrong."""

import gzip
import json
import zlib

import pytest
from harness import ApiError, cleave

LIMIT = 16 * 1024 * 1024


def put_request(table, text):
    item = {"pk": {"S": "a"}, "text": {"S": text}}
    return json.dumps({"TableName": table, "Item": item}, ensure_ascii=False).encode()


def test_continue_comes_before_the_body(server):
    with server.connect() as connection:
        connection.send("ListTables", b"", {"Expect": "100-continue", "Content-Length": 2})
        assert connection.receive().status == 100
        connection.socket.sendall(b"{}")
        assert "TableNames" in connection.receive().json()


def test_lower_case_headers_and_tabs(server):
    body = b'{\n\t"Limit":\t1\n}'
    dropped = dict.fromkeys(["Host", "Content-Length"])
    lower = {
        "host": "localhost",
        "x-amz-target": "DynamoDB_20120810.ListTables",
        "content-length": len(body),
    }
    with server.connect() as connection:
        assert connection.request(None, body, dropped | lower).status == 200


def test_chunked_and_pipelined_requests(server, make_table):
    table = make_table("pk:S")
    body = put_request(table, "x" * 40000)
    pieces = [body[at : at + 7001] for at in range(0, len(body), 7001)] + [b""]
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)
    with server.connect() as connection:
        connection.send("PutItem", chunks, {"Content-Length": None, "Transfer-Encoding": "chunked"})
        for _ in range(20):
            connection.send("GetItem", {"TableName": table, "Key": {"pk": {"S": "a"}}})
        assert connection.receive().status == 200
        for _ in range(20):
            assert len(connection.receive().json()["Item"]["text"]["S"]) == 40000


@pytest.mark.parametrize("operation", ["ListTables", "GetItem", "NoSuchThing"])
def test_checksum_and_request_id(server, operation):
    first, second = server.request(operation), server.request(operation)
    assert int(first.headers["x-amz-crc32"]) == zlib.crc32(first.body)
    assert first.headers["x-amzn-requestid"] != second.headers["x-amzn-requestid"]


@pytest.mark.parametrize(
    ("encoding", "encode"), [("gzip", gzip.compress), ("deflate", zlib.compress), (None, bytes)]
)
def test_encoded_bodies_and_text_that_is_not_ascii(server, make_table, encoding, encode):
    table, text = make_table("pk:S"), "żółw 🐢" * 5000
    with server.connect() as connection:
        body = encode(put_request(table, text))
        assert connection.request("PutItem", body, {"Content-Encoding": encoding}).status == 200
    item = server.call("GetItem", TableName=table, Key={"pk": {"S": "a"}})["Item"]
    assert item["text"]["S"] == text


BAD_BODIES = {
    "empty": (lambda: b"", None, 400, "JSON"),
    "cut short": (lambda: b'{"Limit":', None, 400, "JSON"),
    "not an object": (lambda: b"[]", None, 400, "object"),
    "not UTF-8": (lambda: b'{"a":"\xff"}', None, 400, "UTF-8"),
    "deep": (lambda: b"[" * 100000 + b"]" * 100000, None, 400, "(?i)nest|deep"),
    "oversized": (lambda: b" " * (LIMIT + 1), None, 413, "larger than 16777216"),
    "bomb": (lambda: gzip.compress(b" " * (LIMIT + 1), 1), "gzip", 413, "inflates to more"),
    "not gzip": (lambda: b"{}", "gzip", 400, "not valid gzip"),
    "half a gzip": (lambda: gzip.compress(b"{}")[:-5], "gzip", 400, "not valid gzip"),
    "unknown encoding": (lambda: b"{}", "br", 415, "gzip or deflate"),
}


@pytest.mark.parametrize("case", BAD_BODIES)
def test_a_bad_body_is_named_and_the_connection_goes_on(server, case):
    make_body, encoding, status, cause = BAD_BODIES[case]
    with server.connect() as connection:
        response = connection.request("ListTables", make_body(), {"Content-Encoding": encoding})
        assert response.status == status
        with pytest.raises(ApiError, match=cause):
            raise ApiError(response)
        assert "TableNames" in connection.call("ListTables")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Content-Length": 1 << 40}, 413),
        ({"Content-Length": LIMIT + 1, "Expect": "100-continue"}, 413),
        ({"Content-Length": "many"}, 400),
        ({"X-Padding": "x" * 17000}, 431),
    ],
)
def test_refusals_that_need_no_body(server, headers, status):
    with server.connect() as connection:
        assert connection.request("ListTables", b"", headers).status == status


def test_clients_that_leave_early(server, make_table):
    body = put_request(make_table("pk:S"), "x" * 30000)
    for sent in [0, 10, 20000, len(body)] * 10:
        with server.connect() as connection:
            connection.send("PutItem", body[:sent], {"Content-Length": len(body)})
    assert server.request("ListTables").status == 200


@pytest.mark.parametrize(
    ("line", "status"),
    [("GET /", 200), ("GET /nothing", 404), ("GET /console/../x", 404), ("DELETE /", 405)],
)
def test_pages(server, line, status):
    with server.connect() as connection:
        assert connection.request(None, b"", line=f"{line} HTTP/1.1").status == status


@pytest.mark.parametrize("line", ["POST /", "GET /metrics", "GET /console"])
def test_only_loopback_hosts_and_the_own_origin(server, line):
    own = f"127.0.0.1:{server.port}"
    allowed = [{"Host": host} for host in ["localhost", "LOCALHOST:1", "[::1]:8", "a.localhost"]]
    allowed += [{"Host": None}, {"Origin": f"http://{own}"}]
    hosts = ["example.com", "127.0.0.1.example.com", "localhost.example.com:80", "xlocalhost", ""]
    origins = ["http://example.com", "null", "http://127.0.0.1:1", f"http://{own}.example.com"]
    refused = [{"Host": host} for host in hosts] + [{"Origin": origin} for origin in origins]
    with server.connect() as connection:
        for headers in allowed + refused:
            response = connection.request("ListTables", {}, headers, f"{line} HTTP/1.1")
            assert response.status == (200 if headers in allowed else 403), headers
            assert not cors(response)


def cors(response):
    prefix = "access-control-"
    return {k.removeprefix(prefix): v for k, v in response.headers.items() if k.startswith(prefix)}


def preflight(connection, origin):
    headers = {
        "Origin": origin,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,x-amz-target",
    }
    return connection.request(None, b"", headers, "OPTIONS / HTTP/1.1")


def test_cors_is_off_by_default(server):
    with server.connect() as connection:
        response = preflight(connection, "https://example.com")
    assert (response.status, cors(response)) == (403, {})


@pytest.mark.parametrize("allowed", ["*", "http://localhost:3000, https://example.com"])
def test_cors_when_asked_for(start_server, allowed):
    origin = "https://example.com"
    with start_server("--memory", "--allow-origin", allowed).connect() as connection:
        response = preflight(connection, origin)
        assert response.status == 200
        assert cors(response) == {
            "allow-origin": "*" if allowed == "*" else origin,
            "allow-methods": "POST",
            "allow-headers": "authorization,x-amz-target",
            "max-age": "7200",
        }
        for operation in ["ListTables", "GetItem"]:
            response = connection.request(operation, {}, {"Origin": origin})
            assert set(cors(response)) == {"allow-origin", "expose-headers"}
        assert not cors(connection.request("ListTables", {}))
        assert preflight(connection, origin + ".evil").status == (200 if allowed == "*" else 403)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--listen", "0.0.0.0:0"], "needs --keys"),
        (["--listen", "8000"], "HOST:PORT"),
        (["--tls-cert", "cert.pem"], "go together"),
        (["--allow-origin", "example.com"], "https://example.com"),
        (["--allow-origin", "https://example.com/"], "no path"),
        (["--allow-origin", "https://*.example.com"], "--allow-origin"),
    ],
)
def test_wrong_flags(flags, cause):
    result = cleave("serve", "--memory", "--listen", "127.0.0.1:0", *flags, check=False)
    assert result.returncode == 2
    assert cause in result.stderr


def test_a_port_in_use(server):
    result = cleave("serve", "--memory", "--listen", f"127.0.0.1:{server.port}", check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "already in use" in result.stderr
