"""Single calls to a DynamoDB endpoint that checks no signatures."""

import json
from http.client import HTTPConnection
from typing import Any

from bench.harness import Failure

# The peers accept any keys, but want the headers.
_UNCHECKED_SIGNATURE = {
    "Authorization": "AWS4-HMAC-SHA256 Credential=test/20240101/us-east-1/dynamodb/aws4_request, "
    "SignedHeaders=host, Signature=0",
    "X-Amz-Date": "20240101T000000Z",
}


class Client:
    def __init__(self, url: str) -> None:
        self._connection = HTTPConnection(url.removeprefix("http://"))

    def close(self) -> None:
        self._connection.close()

    def call(self, operation: str, **parameters: Any) -> Any:
        headers = {
            "Content-Type": "application/x-amz-json-1.0",
            **_UNCHECKED_SIGNATURE,
            "X-Amz-Target": f"DynamoDB_20120810.{operation}",
        }
        self._connection.request("POST", "/", json.dumps(parameters).encode(), headers)
        response = self._connection.getresponse()
        reply = json.load(response)
        if response.status != 200:
            raise Failure(f"{operation}: {reply}")
        return reply


def defined(name: str) -> dict[str, Any]:
    return {
        "AttributeDefinitions": [{"AttributeName": name, "AttributeType": "N"}],
        "KeySchema": [{"AttributeName": name, "KeyType": "HASH"}],
    }
