"""Clients that keep sending requests, each on a thread, while a test disturbs the cluster."""

import random
import threading
import time

from harness import ApiError
from postgres import wait_until

RETRYABLE = {"InternalServerError", "ServiceUnavailable", "ThrottlingException"}


def is_retryable(error):
    return isinstance(error, OSError) or (isinstance(error, ApiError) and error.name in RETRYABLE)


def may_have_applied(error):
    if isinstance(error, ApiError):
        return error.name == "InternalServerError"
    return not isinstance(error, ConnectionRefusedError)


class Background:
    """Inside `with`, each client repeats `act`, through `routers`: a list that may change. No
    request may fail unless `faults` is set, and then only with a retryable error."""

    pause_s = 0.002

    def __init__(self, routers, client_count, faults):
        self.routers, self.faults = routers, faults
        self.rounds = [0] * client_count
        self.failed_requests = 0
        self.last_failure = None
        self.errors = []

    def act(self, call, chance, client):
        """`call` sends a request to any of the routers."""
        raise NotImplementedError

    def check_at_rest(self, call):
        raise NotImplementedError

    def __enter__(self):
        self.stopping = False
        clients = range(len(self.rounds))
        self.threads = [threading.Thread(target=self._run, args=[client]) for client in clients]
        for thread in self.threads:
            thread.start()
        return self

    def __exit__(self, error_type, *_):
        try:
            if not error_type:
                self.wait_for_progress()
        finally:
            self.stopping = True
            for thread in self.threads:
                thread.join()
        if self.errors:
            raise self.errors[0]
        if not error_type:
            with self.routers[0].connect() as connection:
                self.check_at_rest(connection.call)

    def wait_for_progress(self):
        """Until every client has begun and finished an act without a failed request."""
        goals = [count + 2 for count in self.rounds]
        wait_until(
            lambda: self.errors or all(map(int.__ge__, self.rounds, goals)),
            lambda: f"{type(self).__name__} has stalled, last with: {self.last_failure}",
        )
        if self.errors:
            raise self.errors[0]

    def _run(self, client):
        chance, connections = random.Random(client), {}

        def call(operation, **parameters):
            router = chance.choice(list(self.routers))
            address = router.host, router.port
            if address not in connections:
                connections[address] = router.connect()
            try:
                return connections[address].call(operation, **parameters)
            except OSError:
                connections.pop(address).close()
                raise

        while not self.stopping and not self.errors:
            try:
                self.act(call, chance, client)
                self.rounds[client] += 1
                time.sleep(self.pause_s)
            except Exception as error:
                if not (self.faults and is_retryable(error)):
                    self.errors.append(error)
                self.failed_requests += 1
                self.last_failure = error
                time.sleep(10 * self.pause_s)
        for connection in connections.values():
            connection.close()
