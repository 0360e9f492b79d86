"""An operator who never stops moving rows, whatever else is going on."""

import itertools
import json
import threading
from collections import Counter

SCHEMES = [
    ["--by", "range"],
    ["--placement", "fixed:64"],
    ["--placement", "ring:16"],
    ["--hash", "cassandra-murmur3", "--placement", "random-ring:4"],
    ["--hash", "xxh3", "--placement", "fixed:4096"],
]
THROTTLES = ["off", 300, 1000]
CANCEL = ["move", "cancel", "--detach"]

embedded_numbers = itertools.count(1)


class Reshaper:
    """`locations` has each PostgreSQL shard's URL by name. With none, it adds embedded ones."""

    def __init__(self, routers, locations, tables, chance):
        self.routers, self.locations, self.tables, self.chance = routers, locations, tables, chance
        self.accepted = Counter()
        self.error = None
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self._run)

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.thread.join()
        if self.error:
            raise self.error

    def _choose(self, moves):
        chance, shards = self.chance, list(moves["shards"])
        table = chance.choice(self.tables)
        if moves["moves"]:
            return chance.choice([["move", "throttle", chance.choice(THROTTLES)]] * 9 + [CANCEL])
        choices = [
            ["repartition", table, *chance.choice(SCHEMES)],
            [chance.choice(["salt", "unsalt"]), table, f"key-{chance.randrange(4):06}"],
        ]
        if len(shards) > 1:
            choices.append(["shard", "drain", chance.choice(shards)])
        if self.locations:
            spares = [pair for pair in self.locations.items() if pair[0] not in shards]
        else:
            spares = [(f"e{next(embedded_numbers)}", "embedded")] * (4 - len(shards))
        choices += [["shard", "add", *spare] for spare in spares]
        return [*chance.choice(choices), "--detach"]

    def _run(self):
        try:
            while not self.stopping.wait(0.5):
                router = self.chance.choice(self.routers)
                listed = router.cli("move", "list", "--json", check=False)
                if listed.returncode == 0:
                    command = self._choose(json.loads(listed.stdout))
                    result = router.cli(*command, check=False)
                    assert result.returncode != 2, result.stderr
                    name = command[1] if command[0] in ("shard", "move") else command[0]
                    self.accepted[name] += result.returncode == 0
        except Exception as error:
            self.error = error
