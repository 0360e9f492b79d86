"""Limits on connections, requests, buffers and time, and stopping under load."""

import gzip
import json
import os
import signal
import socket
import subprocess
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress

import pytest
from harness import BINARY, PATIENCE_S, ApiError
from metrics import Metrics

MIB = 1 << 20
KEY = {"pk": {"S": "a"}}


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def throttled(response, flag):
    error = ApiError(response) if response.status != 200 else None
    assert not error or (error.name == "ThrottlingException" and flag in error.message), error
    return bool(error)


@contextmanager
def paused(server):
    """What is sent meanwhile arrives all together."""
    server.process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, server.process.pid, os.WSTOPPED)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


def is_served(server, body=b"{}", headers=None):
    with suppress(ConnectionError), server.connect() as connection:
        return connection.request("ListTables", body, headers).status == 200
    return False


def is_closed(connection):
    """Waits for it."""
    with suppress(ConnectionError):
        return connection.reader.read(1) == b""
    return True


def test_past_the_connections_idle_ones_make_way(start_server):
    server = start_server("--memory", "--max-connections", 4)
    with ExitStack() as stack:
        idle = [stack.enter_context(server.connect()) for _ in range(4)]
        assert all(each.request("ListTables", {}).status == 200 for each in idle)
        with server.connect() as surplus:
            assert throttled(surplus.request("ListTables", {}), "--max-connections")
            assert is_closed(surplus)
        until(lambda: is_served(server))


def test_past_the_requests_in_flight_nothing_is_half_done(start_server, tmp_path):
    server = start_server("--data", tmp_path / "data", "--threads", 1, "--max-requests", 2)
    server.create_table("counted", "pk:S")
    add = {"TableName": "counted", "Key": KEY, "UpdateExpression": "ADD n :one"}
    add["ExpressionAttributeValues"] = {":one": {"N": "1"}}
    with ExitStack() as stack:
        connections = [stack.enter_context(server.connect()) for _ in range(50)]
        assert all(each.request("ListTables", {}).status == 200 for each in connections)
        with paused(server):
            for each in connections:
                each.send("UpdateItem", add)
        refused = sum(throttled(each.receive(), "--max-requests") for each in connections)
    assert 0 < refused < 50
    assert server.call("UpdateItem", **add, ReturnValues="ALL_OLD")["Attributes"]["n"] == {
        "N": str(50 - refused)
    }
    assert Metrics(server).total("throttled_total", limit="requests") == refused


@pytest.mark.parametrize("encoding", [None, "gzip"])
def test_stalled_uploads_are_bounded_and_then_cut(start_server, encoding):
    server = start_server("--memory", "--max-buffers", "32M")
    body = b"{}" + b" " * (4 * MIB)
    large = (gzip.compress(body) if encoding else body, {"Content-Encoding": encoding})
    with ExitStack() as stack:
        for _ in range(2):
            stalled = stack.enter_context(server.connect())
            stalled.send("ListTables", b" " * (15 * MIB), {"Content-Length": 16 * MIB})
        until(lambda: Metrics(server).total("buffers_bytes") == 30 * MIB)
        with server.connect() as connection:
            assert throttled(connection.request("ListTables", *large), "--max-buffers")
            assert connection.request("ListTables", {}).status == 200
        until(lambda: is_served(server, *large))
    until(lambda: Metrics(server).total("buffers_bytes") == 0)


def test_large_requests_in_flight_are_bounded_by_their_parsed_size(start_server, tmp_path):
    server = start_server("--data", tmp_path / "data", "--threads", 1, "--max-buffers", "32M")
    server.create_table("dense", "pk:S")
    # 24 bodies of 256 KB are far below the limit, but each takes 9 MB to parse.
    put = {"TableName": "dense", "Item": KEY, "Unknown": [0] * 128_000}
    body = gzip.compress(json.dumps(put, separators=",:").encode())
    with ExitStack() as stack:
        connections = [stack.enter_context(server.connect()) for _ in range(24)]
        assert all(each.request("ListTables", {}).status == 200 for each in connections)
        with paused(server):
            for each in connections:
                each.send("PutItem", body, {"Content-Encoding": "gzip"})
        refused = sum(throttled(each.receive(), "--max-buffers") for each in connections)
    assert 0 < refused < 24
    assert is_served(server, b'{"Unknown":[' + b"0," * 900_000 + b"0]}"), "alone, it may run"
    until(lambda: Metrics(server).total("buffers_bytes") == 0)


def test_a_body_that_would_parse_into_too_much_is_refused_unparsed(start_server):
    server = start_server("--memory", "--max-buffers", "32M")
    values = "[" + "0," * MIB + "0]"
    with server.connect() as connection:
        error = ApiError(connection.request("ListTables", f'{{"Unknown":{values}}}'.encode()))
        assert error.status == 413 and "twice --max-buffers" in error.message
        assert connection.request("ListTables", {"Unknown": '\\"' + values}).status == 200


def test_a_compressed_body_is_inflated_only_if_there_is_room(start_server):
    server = start_server("--memory", "--max-buffers", "32M")
    packed, headers = gzip.compress(b"{}" + b" " * 4 * MIB), {"Content-Encoding": "gzip"}
    damaged = packed[:-8] + b"crc!" + packed[-4:]
    understated = packed[:-4] + bytes(4)
    with server.connect() as connection, server.connect() as one, server.connect() as two:
        for stalled in (one, two):
            stalled.send("ListTables", b" " * (15 * MIB), {"Content-Length": 16 * MIB})
        until(lambda: Metrics(server).total("buffers_bytes") == 30 * MIB)
        assert throttled(connection.request("ListTables", damaged, headers), "--max-buffers")
        error = ApiError(connection.request("ListTables", understated, headers))
        assert "not valid gzip" in error.message


def test_pages_are_charged_before_they_are_read(start_server):
    server = start_server("--memory", "--shards", 8, "--threads", 1, "--max-buffers", "32M")
    server.create_table("paged", "pk:S")
    server.put_items(
        "paged", [{"pk": {"S": str(n)}, "text": {"S": "x" * 2000}} for n in range(600)]
    )
    for _ in range(40):
        assert server.request("Scan", TableName="paged").status == 200
    with ExitStack() as stack:
        scans = [stack.enter_context(server.connect()) for _ in range(100)]
        assert all(each.request("ListTables", {}).status == 200 for each in scans)
        with paused(server):
            for each in scans:
                each.send("Scan", {"TableName": "paged"})
        refused = sum(throttled(each.receive(), "--max-buffers") for each in scans)
    assert 0 < refused < 100


def test_a_client_that_closes_in_mid_request_is_let_go(start_server):
    server = start_server("--memory")
    with server.connect() as headers, server.connect() as body, server.connect() as whole:
        with paused(server):
            headers.socket.sendall(b"POST / HTTP/1.1\r\nX-Cut: ")
            body.send("ListTables", b"{", {"Content-Length": MIB})
            whole.send("ListTables", {})
            for each in [headers, body, whole]:
                each.socket.shutdown(socket.SHUT_WR)
        assert whole.receive().status == 200
        until(lambda: Metrics(server).total("connections") == 1)
    assert Metrics(server).total("buffers_bytes") == 0


def test_responses_that_nobody_reads_are_bounded_and_then_cut(start_server):
    server = start_server("--memory", "--max-buffers", "32M")
    server.create_table("large", "pk:S")
    keys = [{"pk": {"S": str(n)}} for n in range(39)]
    server.put_items("large", [{**key, "text": {"S": "x" * 400000}} for key in keys])
    with ExitStack() as stack:
        unread = [stack.enter_context(server.connect()) for _ in range(6)]
        for each in unread:
            each.send("BatchGetItem", {"RequestItems": {"large": {"Keys": keys}}})
            each.reader.peek(1)
        assert throttled(unread[-1].receive(), "--max-buffers")
        until(lambda: not throttled(server.request("ListTables"), "--max-buffers"))


def test_idle_and_trickling_clients_are_cut(start_server):
    server = start_server("--memory", "--idle-seconds", 2)
    with server.connect() as idle, server.connect() as headers, server.connect() as body:
        headers.socket.sendall(b"POST / HTTP/1.1\r\nX-Slow: ")
        body.send("ListTables", b"", {"Content-Length": 10000})

        def trickle():
            for each in [headers, body]:
                with suppress(ConnectionError):
                    each.socket.sendall(b"a")
            assert server.request("ListTables").status == 200, "a busy one stays"
            return Metrics(server).total("connections_cut_total") == 3

        until(trickle)
        assert all(is_closed(each) for each in [idle, headers, body])


def test_sigterm_finishes_what_is_in_flight(start_server, tmp_path):
    server = start_server("--data", tmp_path / "data")
    server.create_table("kept", "pk:S")
    body = json.dumps({"TableName": "kept", "Item": KEY}).encode()

    def refuses_connections():
        with suppress(ConnectionError):
            server.connect().close()
            return False
        return True

    with server.connect() as connection:
        connection.send("PutItem", b"", {"Content-Length": len(body), "Expect": "100-continue"})
        assert connection.receive().status == 100
        server.process.terminate()
        until(refuses_connections)
        connection.socket.sendall(body)
        assert connection.receive().status == 200
    server.process.wait(PATIENCE_S)
    server.restart()
    assert server.call("GetItem", TableName="kept", Key=KEY)["Item"] == KEY


def test_a_backlog_is_turned_away_and_not_worked_through(start_server):
    server = start_server("--memory", "--threads", 1)
    errors, size = Counter(), 8000
    with ExitStack() as stack:
        connections = [stack.enter_context(server.connect()) for _ in range(900)]
        # The requests grow until they are more than this machine can answer in good time.
        while not errors["ThrottlingException"]:
            size *= 4
            assert size < 16 * MIB
            body = gzip.compress(b"{}" + b" " * size)
            with paused(server):
                for each in connections:
                    each.send("GetItem", body, {"Content-Encoding": "gzip"})
            errors = Counter(ApiError(each.receive()).name for each in connections)
    assert errors["ValidationException"] > 0
    throttled_count = Metrics(server).total("throttled_total", limit="backlog")
    assert throttled_count == errors["ThrottlingException"]
    assert server.request("ListTables").status == 200


def test_it_ends_with_its_terminal():
    window, terminal = os.openpty()
    command = [BINARY, "serve", "--memory", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal) as server:
        try:
            os.close(terminal)
            server.stdout.readline()
            server.send_signal(signal.SIGHUP)
            assert b"reloaded" in os.read(window, 100)
            os.close(window)
            server.send_signal(signal.SIGHUP)
            assert server.wait(PATIENCE_S) == 0
        finally:
            server.kill()
