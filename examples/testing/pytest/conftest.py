"""Gives each test a DynamoDB of its own: `cleave serve --memory` on a free port."""

import subprocess
from collections.abc import Iterator
from typing import Any

import boto3
import pytest


@pytest.fixture
def endpoint() -> Iterator[str]:
    command = ["cleave", "serve", "--memory", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            line = server.stdout.readline() if server.stdout else ""
            assert line.startswith("listening on "), "cleave did not start"
            yield line.split()[-1]
        finally:
            server.terminate()


@pytest.fixture
def dynamodb(endpoint: str) -> Any:
    return boto3.resource(
        "dynamodb",
        endpoint_url=endpoint,
        region_name="local",
        aws_access_key_id="test",
        aws_secret_access_key="test",
    )
