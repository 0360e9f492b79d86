"""Signatures, the keys file, TLS, and reloading them."""

import gzip
import json
import os
import shutil
import signal
import socket
import ssl
import subprocess
import time
from datetime import UTC, datetime, timedelta

import pytest
from credentials import Signer, profile, secret_of, write_certificate, write_keys
from harness import PATIENCE_S, ApiError, Server, cleave, table_request

INVALID, INCOMPLETE = "InvalidSignatureException", "IncompleteSignatureException"


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    with Server("--memory", "--keys", write_keys(tmp_path_factory.mktemp("keys") / "keys")) as it:
        yield it


def outcome(server, headers, body=b"{}", line="POST / HTTP/1.1"):
    with server.connect() as connection:
        response = connection.request("ListTables", body, headers, line)
    return "ok" if response.status == 200 else ApiError(response).name


def signed(server, body=b"{}", **options):
    return Signer(server, "reader").headers("ListTables", body, **options)


def test_good_signatures(keyed):
    for region in ["us-east-1", "local", "us-east-1"]:
        assert Signer(keyed, "reader", region=region).outcome("ListTables") == "ok"
    for extra in [{"X-Spaced": "a   b  c"}, {"X-Amz-Security-Token": "t"}, {"Host": "db.example"}]:
        assert outcome(keyed, signed(keyed, extra=extra)) == "ok"
    path = "/a%20b/c"
    assert outcome(keyed, signed(keyed, path=path), line=f"POST {path} HTTP/1.1") == "ok"
    for body, encoding in [(gzip.compress(b"{}"), "gzip"), (b"{}" + b" " * 100000, "identity")]:
        assert (
            outcome(keyed, signed(keyed, body, extra={"Content-Encoding": encoding}), body) == "ok"
        )


@pytest.mark.parametrize(
    ("minutes", "expected"),
    [(-14, "ok"), (14, "ok"), (-16, INVALID), (16, INVALID), (-1440, INVALID)],
)
def test_clock_skew(keyed, minutes, expected):
    at = datetime.now(UTC) + timedelta(minutes=minutes)
    assert outcome(keyed, signed(keyed, at=at)) == expected


def test_wrong_credentials(keyed):
    assert Signer(keyed, "reader", secret_of("admin")).outcome("ListTables") == INVALID
    assert Signer(keyed, "reader", service="s3").outcome("ListTables") == INVALID
    assert Signer(keyed, "reader", region="r" * 200).outcome("ListTables") == INVALID
    assert Signer(keyed, "stranger").outcome("ListTables") == "UnrecognizedClientException"
    assert outcome(keyed, {}) == "MissingAuthenticationTokenException"
    assert outcome(keyed, {}, b" " * 100000) == "MissingAuthenticationTokenException"


def test_any_alteration_is_refused(keyed):
    good = signed(keyed)
    authorization = good["Authorization"]
    later = (datetime.now(UTC) + timedelta(seconds=5)).strftime("%Y%m%dT%H%M%SZ")
    assert outcome(keyed, good) == "ok"
    assert outcome(keyed, good, b"{ }") == INVALID
    assert outcome(keyed, good, line="POST /other HTTP/1.1") == INVALID
    for change in [
        {"X-Amz-Target": "DynamoDB_20120810.DescribeLimits"},
        {"x-amz-target": "DynamoDB_20120810.DescribeLimits"},
        {"Host": "localhost"},
        {"X-Amz-Date": later},
        {"Authorization": authorization.replace("id-reader", "id-admin")},
        {"Authorization": authorization.replace("us-east-1", "us-east-2")},
        {"Authorization": authorization + "0"},
    ]:
        assert outcome(keyed, good | change) == INVALID, change
    with keyed.connect() as connection:
        for at in range(len(authorization)):
            other = "1" if authorization[at] == "0" else "0"
            for text in [authorization[:at], authorization[:at] + other + authorization[at + 1 :]]:
                response = connection.request("ListTables", b"{}", good | {"Authorization": text})
                assert response.status == 400, text


def test_a_signature_must_cover_enough(keyed):
    assert outcome(keyed, signed(keyed, extra={"X-Amz-Target": None}), b"{}") == INCOMPLETE
    assert (
        outcome(keyed, signed(keyed, extra={"X-Amz-Content-SHA256": "UNSIGNED-PAYLOAD"})) == INVALID
    )
    for date in [None, "", "yesterday", "20271301T000000Z"]:
        assert outcome(keyed, signed(keyed) | {"X-Amz-Date": date}) == INCOMPLETE


@pytest.mark.parametrize("line", ["POST / HTTP/1.1", "GET / HTTP/1.1"])
@pytest.mark.parametrize(
    "framing",
    [
        {"Content-Length": 100000},
        {"Content-Length": 100000, "content-length": 2},
        {"Content-Length": 2, "Transfer-Encoding": "chunked"},
    ],
)
def test_a_large_body_with_no_key_is_refused_before_it_is_sent(keyed, line, framing):
    headers = {"Expect": "100-continue", **framing}
    assert outcome(keyed, headers, b"", line) == "MissingAuthenticationTokenException"


def test_health_needs_no_key(keyed):
    assert outcome(keyed, {}, b"", "GET / HTTP/1.1") == "ok"


def test_commands_sign(keyed):
    def run(name, *arguments):
        environment = Signer(keyed, name).environment()
        return cleave(*arguments, "--endpoint", keyed.endpoint, env=environment, check=False)

    assert run("admin", "status").returncode == 0
    refused = run("writer", "status")
    assert refused.returncode == 1
    assert "access = admin" in refused.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no profile"),
        ("aws_access_key_id = a\n", "line 1: a [profile] must come first"),
        (profile("a", "acess = read"), "line 4: unknown setting"),
        (profile("a", "access = all"), "read, write or admin"),
        (profile("a", "access = read\naccess = admin"), "already has access"),
        (profile("a", "tables = a b"), "separated by commas"),
        (profile("a", secret_of("a")), "line 4: expected"),
        (profile("a") * 2, "the same aws_access_key_id"),
        ("[a]\naws_access_key_id = a\naws_secret_access_key =\n", "no aws_secret_access_key"),
        ("[a\n", "[name]"),
        (None, "No such file"),
    ],
)
def test_a_bad_keys_file_stops_start_up(tmp_path, text, cause):
    if text is not None:
        (tmp_path / "keys").write_text(text)
    flags = ["--data", tmp_path / "data", "--listen", "127.0.0.1:0", "--keys", tmp_path / "keys"]
    result = cleave("serve", *flags, check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr
    assert secret_of("a") not in result.stderr
    assert not (tmp_path / "data").exists()


def reload(server):
    """Returns the log's line about it."""
    before = server.log().count("keys and certificate")
    server.process.send_signal(signal.SIGHUP)
    deadline = time.monotonic() + PATIENCE_S
    while len(lines := [x for x in server.log().splitlines() if "keys and cert" in x]) == before:
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return lines[-1]


def test_keys_are_reloaded(start_server, tmp_path):
    path = write_keys(tmp_path / "keys", {"old": ""})
    server = start_server("--memory", "--keys", path, "--threads", 2)
    old, new = Signer(server, "old"), Signer(server, "new")
    with server.connect() as connection:
        headers = old.headers("ListTables", b"{}")
        assert connection.request("ListTables", b"{}", headers).status == 200
        as_notepad_saves = "\ufeff# keys\n" + profile("new", "Region=eu-west-1\nACCESS\t=Read ")
        path.write_bytes(as_notepad_saves.replace("\n", "\r\n").encode())
        assert "reloaded" in reload(server)
        assert connection.request("ListTables", b"{}", headers).status == 400
    assert [new.outcome("ListTables") for _ in range(2)] == ["ok", "ok"]

    path.write_text("")
    assert "kept the old" in reload(server)
    assert new.outcome("ListTables") == "ok"
    assert old.outcome("ListTables") == "UnrecognizedClientException"


@pytest.fixture
def secure(start_server, tmp_path):
    certificate, key = write_certificate(tmp_path)
    keys = write_keys(tmp_path / "keys")
    server = start_server("--memory", "--keys", keys, "--tls-cert", certificate, "--tls-key", key)
    assert server.endpoint.startswith("https://")
    return server, certificate, key


def test_boto3_the_aws_cli_and_commands_over_tls(secure):
    server, certificate, _ = secure
    signer = Signer(server, "admin")
    client = signer.client(verify=str(certificate))
    client.create_table(**table_request("secure", "pk:S"))
    item = {"pk": {"S": "a"}, "text": {"S": "x" * 300000}}
    client.put_item(TableName="secure", Item=item)
    assert client.get_item(TableName="secure", Key={"pk": {"S": "a"}})["Item"] == item

    plain = cleave("status", "--endpoint", f"{server.host}:{server.port}", check=False)
    assert "https://" in plain.stderr
    environment = signer.environment() | {"AWS_CA_BUNDLE": str(certificate)}
    get = f"/usr/bin/aws dynamodb get-item --table-name secure --endpoint-url {server.endpoint}"
    output = subprocess.check_output(
        [*get.split(), "--key", json.dumps({"pk": item["pk"]})], env=os.environ | environment
    )
    assert json.loads(output)["Item"] == item
    assert "secure" in cleave("status", "--endpoint", server.endpoint, env=environment).stdout

    with server.connect() as plain, pytest.raises((OSError, IndexError, ValueError)):
        plain.request("ListTables", {})


def handshake(server, trusted):
    plain = socket.create_connection((server.host, server.port), PATIENCE_S)
    context = ssl.create_default_context(cafile=trusted)
    return context.wrap_socket(plain, server_hostname=server.host)


def test_certificates_are_reloaded(secure, tmp_path):
    server, certificate, key = secure
    old_certificate = shutil.copy(certificate, tmp_path / "old.pem")
    new_certificate, new_key = write_certificate(tmp_path, "new")
    with handshake(server, old_certificate) as earlier:
        shutil.copy(new_certificate, certificate)
        assert "kept the old" in reload(server), "the key does not match yet"
        handshake(server, old_certificate).close()

        shutil.copy(new_key, key)
        assert "reloaded" in reload(server)
        for _ in range(4):
            handshake(server, new_certificate).close()
        earlier.sendall(b"GET / HTTP/1.1\r\n\r\n")
        assert earlier.recv(100).startswith(b"HTTP/1.1 200")
