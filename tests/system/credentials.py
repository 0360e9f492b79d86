"""Keys, signatures and certificates, for tests of a server that checks them."""

import json
import subprocess
from dataclasses import dataclass

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from harness import ApiError, boto3_session

SETTINGS = {
    "admin": "access = admin",
    "writer": "",
    "reader": "access = read",
    "app-admin": "access = admin\ntables = app-*",
    "app-writer": "tables = app-*, exact",
    "app-reader": "access = read\ntables = app-*",
    "no-tables": "access = read\ntables =",
}


def secret_of(name):
    return f"secret/of+{name}"


def profile(name, settings=""):
    return (
        f"[{name}]\naws_access_key_id = id-{name}\n"
        f"aws_secret_access_key = {secret_of(name)}\n{settings}\n"
    )


def write_keys(path, profiles=SETTINGS):
    path.write_text("".join(profile(name, settings) for name, settings in profiles.items()))
    path.chmod(0o600)
    return path


def write_certificate(directory, name="cleave"):
    """Returns the paths of a self-signed certificate for 127.0.0.1, and of its key."""
    certificate, key = directory / f"{name}.pem", directory / f"{name}.key"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    names = ["-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        [*command.split(), *names, "-out", certificate, "-keyout", key],
        check=True,
        capture_output=True,
    )
    return certificate, key


@dataclass
class Signer:
    """One key's way to a server. botocore does the signing, so it is no copy of Cleave's code."""

    server: object
    name: str
    secret: str = None
    region: str = "us-east-1"
    service: str = "dynamodb"

    def environment(self):
        return {
            "AWS_ACCESS_KEY_ID": f"id-{self.name}",
            "AWS_SECRET_ACCESS_KEY": self.secret or secret_of(self.name),
        }

    def headers(self, operation, body, extra=None, at=None, method="POST", path="/"):
        """A header that `extra` sets to None is not signed."""
        target = f"DynamoDB_20120810.{operation}" if "." not in (operation or ".") else operation
        fields = {"X-Amz-Target": target, **(extra or {})}
        fields = {name: value for name, value in fields.items() if value is not None}
        request = AWSRequest(method, self.server.endpoint + path, fields, body)
        auth = SigV4Auth(Credentials(*self.environment().values()), self.service, self.region)
        auth.add_auth(request)
        if at:
            request.context["timestamp"] = at.strftime("%Y%m%dT%H%M%SZ")
            auth._modify_request_before_signing(request)
            text = auth.string_to_sign(request, auth.canonical_request(request))
            auth._inject_signature_to_request(request, auth.signature(text, request))
        return dict(request.headers)

    def call(self, operation, **parameters):
        body = json.dumps(parameters).encode()
        with self.server.connect() as connection:
            response = connection.request(operation, body, self.headers(operation, body))
        if response.status != 200:
            raise ApiError(response)
        return response.json()

    def outcome(self, operation, **parameters):
        """The error's name, or "ok"."""
        try:
            self.call(operation, **parameters)
        except ApiError as error:
            return error.name
        return "ok"

    def client(self, **options):
        from botocore.config import Config

        return boto3_session().client(
            "dynamodb",
            endpoint_url=self.server.endpoint,
            config=Config(retries={"total_max_attempts": 1}),
            **{name.lower(): value for name, value in self.environment().items()},
            **options,
        )
