"""Writers that note what was acknowledged, so that a server can be held to it after a crash."""

import base64
import itertools
import random
import threading
from contextlib import contextmanager, suppress

TABLE = "ledger"
SLOTS = 400  # each writer goes round this many items


def item(writer, number, size):
    noise = random.Random(f"{writer}/{number}").randbytes(size)
    return {
        "pk": {"S": f"{writer}/{number % SLOTS}"},
        "number": {"N": str(number)},
        "noise": {"B": base64.b64encode(noise).decode()},
    }


class Ledger:
    """Each item's number only grows, so a lost write shows as a number that is too low."""

    def __init__(self, item_size=200, clock=lambda: 0):
        self.item_size = item_size
        self.clock = clock
        self.acknowledged = []  # (time, key, number)
        self.numbers = [itertools.count() for _ in range(4)]
        self.progress = threading.Condition()

    def write(self, connection, writer):
        """One request: a put, an update or a batch."""
        numbers = list(itertools.islice(self.numbers[writer], 10 if writer == 0 else 1))
        items = [item(writer, number, self.item_size) for number in numbers]
        if writer == 0:
            puts = [{"PutRequest": {"Item": one}} for one in items]
            reply = connection.call("BatchWriteItem", RequestItems={TABLE: puts})
            assert reply["UnprocessedItems"] == {}
        elif writer == 1:
            connection.call(
                "UpdateItem",
                TableName=TABLE,
                Key={"pk": items[0]["pk"]},
                UpdateExpression="SET #number = :number, noise = :noise",
                ExpressionAttributeNames={"#number": "number"},
                ExpressionAttributeValues={
                    f":{name}": items[0][name] for name in ("number", "noise")
                },
            )
        else:
            connection.call("PutItem", TableName=TABLE, Item=items[0])
        now = self.clock()
        with self.progress:
            self.acknowledged += [(now, one["pk"]["S"], int(one["number"]["N"])) for one in items]
            self.progress.notify_all()

    @contextmanager
    def writing(self, server, writes):
        """Enters after that many more writes, with others in flight. The block ends the server."""

        def write_until_cut_off(connection, writer):
            with connection, suppress(ConnectionError):
                while True:
                    self.write(connection, writer)

        goal = len(self.acknowledged) + writes
        threads = [
            threading.Thread(target=write_until_cut_off, args=(server.connect(), n), daemon=True)
            for n in range(len(self.numbers))
        ]
        for thread in threads:
            thread.start()
        with self.progress:
            assert self.progress.wait_for(lambda: len(self.acknowledged) >= goal, timeout=60)
        assert all(thread.is_alive() for thread in threads)
        yield
        for thread in threads:
            thread.join()

    def lost(self, server, until=0):
        """The writes acknowledged by then that the server lacks. What it has must be whole."""
        stored = {}
        for found in server.items("Scan", TableName=TABLE, ConsistentRead=True):
            key, number = found["pk"]["S"], int(found["number"]["N"])
            assert found == item(int(key.partition("/")[0]), number, self.item_size)
            stored[key] = number
        return [
            (key, number)
            for time, key, number in self.acknowledged
            if time <= until and stored.get(key, -1) < number
        ]
