"""What checking signatures, and then TLS, add to the cost of a get."""

import argparse
import os
from pathlib import Path

from bench import dynamodb_servers, harness
from bench.harness import Argument
from bench.load import Pace, System, Table
from bench.report import print_costs

TABLE = Table("access", items=20_000, partition_items=100)


def set_ups(home: Path) -> dict[str, list[Argument]]:
    keys, certificate, key = home / "keys", home / "cert.pem", home / "key.pem"
    keys.touch(mode=0o600)
    keys.write_text("[bench]\naws_access_key_id = bench\naws_secret_access_key = bench\n")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    harness.run([*command.split(), *names, "-out", certificate, "-keyout", key])
    os.environ.update(
        AWS_ACCESS_KEY_ID="bench", AWS_SECRET_ACCESS_KEY="bench", AWS_CA_BUNDLE=str(certificate)
    )
    return {
        "No keys": [],
        "Keys": ["--keys", keys],
        "Keys and TLS": ["--keys", keys, "--tls-cert", certificate, "--tls-key", key],
    }


def benchmark(options: argparse.Namespace) -> None:
    costs = {}
    with harness.scratch_directory(options) as home:
        for name, flags in set_ups(home).items():
            with dynamodb_servers.embedded_router(options, home, *flags) as router:
                system = System(name, [router.server], dynamodb_servers.client(options, router))
                system.load(TABLE)
                costs[name] = {"get": system.measure(TABLE, "get", Pace.chosen(options))}
    print_costs(costs, {"get": "Get"})


if __name__ == "__main__":
    harness.main(benchmark, harness.new_parser(__doc__).parse_args())
