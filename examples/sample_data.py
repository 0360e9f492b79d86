#!/usr/bin/env python3
"""Writes made-up orders to standard output, to try `cleave plan` and `cleave import` on.

Each column makes a different kind of key: order_id and placed_at are sequential, customer is
nearly even, seller has a few giants, and country has too few values.

    examples/sample_data.py --rows 100000 > orders.csv
    cleave plan orders.csv --key seller --key customer --sort placed_at,order_id --shards 8
"""

import argparse
import csv
import json
import random
import signal
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

Order = dict[str, str | int]

COUNTRIES = ["US"] * 9 + ["DE"] * 3 + ["JP", "JP", "BR", "BR", "IN", "FR", "KE", "NZ"]
START = datetime(2024, 1, 1, tzinfo=UTC)


def orders(count: int, days: int, seed: int) -> Iterator[Order]:
    draw = random.Random(seed)
    for number in range(count):
        placed_at = START + timedelta(seconds=number * days * 86400 // count)
        yield {
            "order_id": 1_000_000 + number,
            "placed_at": placed_at.strftime("%Y-%m-%dT%H:%M:%SZ"),
            "customer": f"customer-{draw.randrange(count // 5 + 1)}",
            "seller": f"seller-{int(draw.paretovariate(0.5)) % 10_000}",
            "country": draw.choice(COUNTRIES),
            "cents": int(draw.lognormvariate(8, 1)),
            "views": int(draw.paretovariate(1.5)),
        }


def exported(order: Order) -> object:
    typed = {name: {"N" if isinstance(v, int) else "S": str(v)} for name, v in order.items()}
    return {"Item": typed}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", type=int, default=100_000, help="default %(default)s")
    parser.add_argument("--days", type=int, default=365, help="that they span (%(default)s)")
    parser.add_argument("--format", choices=["csv", "tsv", "jsonl", "dynamodb"], default="csv")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)

    delimiter = "\t" if options.format == "tsv" else ","
    table = csv.writer(sys.stdout, delimiter=delimiter, lineterminator="\n")
    for number, order in enumerate(orders(options.rows, options.days, options.seed)):
        if options.format in ("csv", "tsv"):
            if number == 0:
                table.writerow(order.keys())
            table.writerow(order.values())
        else:
            row = exported(order) if options.format == "dynamodb" else order
            print(json.dumps(row, separators=(",", ":")))


if __name__ == "__main__":
    main()
