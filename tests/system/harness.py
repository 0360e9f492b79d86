"""Runs the real `cleave` binary, named by $CLEAVE_BIN, and talks to it as its users do."""

import json
import os
import re
import select
import signal
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
BINARY = str(Path(os.environ.get("CLEAVE_BIN", REPOSITORY / "build" / "cleave")).resolve())
PATIENCE_S = 60

# Whatever the developer's own settings are, no test can reach AWS.
for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="test",
    AWS_SECRET_ACCESS_KEY="test",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    NO_PROXY="*",
    no_proxy="*",
)

SANITIZER_REPORT = re.compile(r"\w+Sanitizer|runtime error:")


def cleave(*arguments, check=True, env=None, **options):
    """Runs one command. With `check`, it must succeed. It may never crash."""
    result = subprocess.run(
        [BINARY, *map(str, arguments)],
        capture_output=True,
        text=True,
        env={**os.environ, **(env or {})},
        **{"timeout": PATIENCE_S, **options},
    )
    assert not SANITIZER_REPORT.search(result.stderr), result.stderr
    assert result.returncode in ((0,) if check else (0, 1, 2)), (result.returncode, result.stderr)
    return result


class ApiError(Exception):
    """A refusal: `name` is DynamoDB's, such as ValidationException."""

    def __init__(self, response):
        self.status = response.status
        self.body = response.json()
        self.name = self.body["__type"].rpartition("#")[2]
        self.message = self.body["message"]
        super().__init__(f"{self.name}: {self.message}")


@contextmanager
def refusal(name, text=""):
    """The block must raise this ApiError, with `text` in its message. Gives a list of it."""
    caught = []
    try:
        yield caught
    except ApiError as error:
        assert error.name == name and text in error.message, str(error)
        caught.append(error)
    else:
        raise AssertionError(f"expected {name}, but the request succeeded")


def S(text):
    return {"S": text}


def N(number):
    return {"N": str(number)}


def eventually(probe):
    """Waits until `probe` returns something true, and returns that."""
    deadline = time.monotonic() + PATIENCE_S
    while not (result := probe()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


@dataclass
class Response:
    status: int
    headers: dict  # names in lower case
    body: bytes

    def json(self):
        return json.loads(self.body)


class Connection:
    """A bare keep-alive connection: far faster than boto3, and it never retries or validates."""

    def __init__(self, host, port):
        self.authority = f"{host}:{port}"
        self.socket = socket.create_connection((host.strip("[]"), port), timeout=PATIENCE_S)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.reader.close()
        self.socket.close()

    def send(self, operation, body, headers=None, line="POST / HTTP/1.1"):
        """`body` is bytes, or a value to send as JSON. A header set to None is left out."""
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
        target = f"DynamoDB_20120810.{operation}" if "." not in (operation or ".") else operation
        fields = {
            "Host": self.authority,
            "Content-Type": "application/x-amz-json-1.0",
            "X-Amz-Target": target,
            "Content-Length": len(body),
            **(headers or {}),
        }
        lines = [line, *(f"{name}: {value}" for name, value in fields.items() if value is not None)]
        self.socket.sendall("\r\n".join([*lines, "", ""]).encode("latin-1") + body)

    def receive(self):
        status_line = self.reader.readline()
        if not status_line:
            raise ConnectionResetError("the server closed the connection")
        headers = {}
        while line := self.reader.readline().strip():
            name, _, value = line.decode().partition(":")
            headers[name.lower()] = value.strip()
        size = int(headers.get("content-length", 0))
        body = self.reader.read(size)
        if len(body) < size:
            raise ConnectionResetError("the response was cut short")
        return Response(int(status_line.split()[1]), headers, body)

    def request(self, operation, body, headers=None, line="POST / HTTP/1.1"):
        self.send(operation, body, headers, line)
        return self.receive()

    def call(self, operation, **parameters):
        """Returns the reply's JSON, or raises ApiError."""
        response = self.request(operation, parameters)
        if response.status != 200:
            raise ApiError(response)
        return response.json()


@cache
def boto3_session():
    import boto3  # slow to import, and many tests never need it

    return boto3.session.Session()


class Server:
    """`cleave serve` with these flags, on a free port. Stopping it checks that it ends cleanly."""

    def __init__(self, *flags, env=None, **popen_options):
        self.flags = [str(flag) for flag in flags]
        self.popen_options = {"env": {**os.environ, **(env or {})}, **popen_options}
        self.process = None
        self.connections = {}
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        """Also starts it again after `stop` or `kill`, on another port."""
        assert self.process is None
        self.log_file = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self.process = subprocess.Popen(
            # Two threads, however few cores there are, so that tests cross between them.
            [BINARY, "serve", "--listen", "127.0.0.1:0", "--threads", "2", *self.flags],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self.log_file,
            **self.popen_options,
        )
        ready = select.select([self.process.stdout], [], [], PATIENCE_S)[0]
        line = self.process.stdout.readline().decode() if ready else ""
        match = re.fullmatch(r"listening on (https?://(.+):(\d+))\n", line)
        if not match:
            _, log = self._end(signal.SIGKILL)
            raise AssertionError(f"the server did not start: {line}{log}")
        self.endpoint, self.host, self.port = match[1], match[2], int(match[3])

    def log(self):
        """What it has written to standard error since it last started."""
        self.log_file.seek(0)
        return self.log_file.read().decode(errors="replace")

    def _end(self, signal_number):
        process, self.process = self.process, None
        process.send_signal(signal_number)
        try:
            process.wait(PATIENCE_S)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        process.stdout.close()
        while self.connections:
            self.connections.popitem()[1].close()
        log = self.log()
        self.log_file.close()
        assert not SANITIZER_REPORT.search(log), log
        return process.returncode, log

    def stop(self):
        if self.process:
            status, log = self._end(signal.SIGTERM)
            assert status == 0, f"the server ended with status {status}: {log}"

    def kill(self):
        status, log = self._end(signal.SIGKILL)
        assert status == -signal.SIGKILL, f"the server had ended with status {status}: {log}"

    def restart(self):
        self.stop()
        self.start()

    def check_alive(self):
        assert self.process.poll() is None, f"the server has died: {self.log()}"

    def connect(self):
        """A connection of the caller's own."""
        return Connection(self.host, self.port)

    def _connection(self):
        thread = threading.get_ident()
        if thread not in self.connections:
            self.connections[thread] = self.connect()
        return self.connections[thread]

    def call(self, operation, **parameters):
        """Connection.call, on this thread's connection."""
        return self._connection().call(operation, **parameters)

    def request(self, operation, **parameters):
        """The whole Response, for its status and headers."""
        return self._connection().request(operation, parameters)

    def race(self, requests):
        """Sends each (operation, parameters) on its own connection before reading any response."""
        connections = [self.connect() for _ in requests]
        try:
            for connection, (operation, parameters) in zip(connections, requests, strict=True):
                connection.send(operation, parameters)
            return [connection.receive() for connection in connections]
        finally:
            for connection in connections:
                connection.close()

    def _boto3_options(self, config):
        from botocore.config import Config

        config = {"retries": {"total_max_attempts": 1}, **config}
        return {"endpoint_url": self.endpoint, "config": Config(**config)}

    def client(self, service="dynamodb", **config):
        """A boto3 client that does not retry, unless `config` says so."""
        return boto3_session().client(service, **self._boto3_options(config))

    def resource(self, **config):
        return boto3_session().resource("dynamodb", **self._boto3_options(config))

    def cli(self, *arguments, **options):
        """Runs a command against this server."""
        return cleave(*arguments, env={"CLEAVE_ENDPOINT": self.endpoint}, **options)

    def cli_json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--json", **options).stdout)

    def create_table(self, name, *key, tags=None, **parameters):
        """Each part of `key` is like "pk:S". The first is HASH and the rest are RANGE, unless they
        say otherwise, as "day:N:HASH" does."""
        request = table_request(name, *key, tags=tags, **parameters)
        return self.call("CreateTable", **request)["TableDescription"]

    def pages(self, operation, **parameters):
        """Each page of a Query or Scan."""
        while True:
            page = self.call(operation, **parameters)
            yield page
            if "LastEvaluatedKey" not in page:
                return
            parameters["ExclusiveStartKey"] = page["LastEvaluatedKey"]

    def items(self, operation, **parameters):
        """Every item of a Query or Scan."""
        return [item for page in self.pages(operation, **parameters) for item in page["Items"]]

    def get(self, table, key):
        """The item, or None."""
        return self.call("GetItem", TableName=table, Key=key, ConsistentRead=True).get("Item")

    def put_items(self, table, items):
        requests = [{"PutRequest": {"Item": item}} for item in items]
        for start in range(0, len(requests), 25):
            reply = self.call("BatchWriteItem", RequestItems={table: requests[start : start + 25]})
            assert reply["UnprocessedItems"] == {}


def key_schema(parts):
    """Each part is a list: a name, and perhaps HASH or RANGE."""
    return [
        {"AttributeName": name, "KeyType": role[0] if role else "RANGE" if index else "HASH"}
        for index, (name, *role) in enumerate(parts)
    ]


def table_request(name, *key, tags=None, indexed=(), **parameters):
    """The parameters of CreateTable; see Server.create_table. `indexed` defines more attributes,
    as "day:N" does."""
    parts = [part.split(":") for part in (*key, *indexed)]
    return {
        "TableName": name,
        "AttributeDefinitions": [{"AttributeName": p[0], "AttributeType": p[1]} for p in parts],
        "KeySchema": key_schema([p[0], *p[2:]] for p in parts[: len(key)]),
        "BillingMode": "PAY_PER_REQUEST",
        **({"Tags": [{"Key": k, "Value": v} for k, v in tags.items()]} if tags else {}),
        **parameters,
    }


def index_request(name, *key, include=None):
    """An index's definition. Each part of `key` is like "day" or "day:HASH". It projects all
    attributes, unless `include` lists some or none."""
    projection = {"ProjectionType": "ALL" if include is None else "KEYS_ONLY"}
    if include:
        projection = {"ProjectionType": "INCLUDE", "NonKeyAttributes": include}
    schema = key_schema(part.split(":") for part in key)
    return {"IndexName": name, "KeySchema": schema, "Projection": projection}
