"""Each fault lasts for its `with` block, and is then undone. It yields what it struck."""

import signal
import time
from contextlib import contextmanager

from network import cut, full_disk


@contextmanager
def killed(service):
    service.kill()
    yield service.name
    service.start()


@contextmanager
def paused(service):
    service.send(signal.SIGSTOP)
    yield service.name
    service.send(signal.SIGCONT)


def any_primary(cluster, chance):
    shard = chance.choice(cluster.shards)
    return shard, shard.wait()


def kill_router(cluster, chance):
    return killed(chance.choice(cluster.routers))


def pause_router(cluster, chance):
    return paused(chance.choice(cluster.routers))


def clock_file(home, name):
    return home / f"{name}.clock"


@contextmanager
def skew_clock(cluster, chance):
    """Not undone. It stays within the quarter of an hour that a signature allows."""
    router, seconds = chance.choice(cluster.routers), chance.randint(-600, 600)
    clock_file(cluster.home, router.name).write_text(f"{seconds:+}\n")
    yield f"{router.name} by {seconds:+} s"


@contextmanager
def fill_embedded_disk(cluster, _):
    with full_disk(cluster.home / "router1"):
        yield "router1"


def kill_primary(cluster, chance):
    return killed(any_primary(cluster, chance)[1])


@contextmanager
def pause_primary(cluster, chance):
    """After a long pause it is reset, as by Patroni's watchdog. Woken after a failover, Patroni 3.0
    can take the lock back from the new primary."""
    shard, primary = any_primary(cluster, chance)
    start = time.monotonic()
    with paused(primary):
        yield primary.name
        if time.monotonic() - start > shard.ttl * 3 / 4:
            primary.kill()
            primary.start()


def kill_standby(cluster, chance):
    shard, primary = any_primary(cluster, chance)
    return killed(chance.choice([member for member in shard.members if member is not primary]))


@contextmanager
def fill_primary_disk(cluster, chance):
    _, primary = any_primary(cluster, chance)
    with full_disk(primary.directory):
        yield primary.name


@contextmanager
def isolate_primary(cluster, chance):
    """Routers still reach it, while Patroni replaces it."""
    _, primary = any_primary(cluster, chance)
    with cut(primary, [s for s in cluster.services if s not in (primary, *cluster.routers)]):
        yield primary.name


@contextmanager
def cut_router_from_shard(cluster, chance):
    """In one direction or the other."""
    router, (shard, primary) = chance.choice(cluster.routers), any_primary(cluster, chance)
    with cut(*chance.choice([(router, shard.members), (primary, [router])])):
        yield f"{router.name} from {shard.name}"


ON_ROUTERS = [kill_router, pause_router, skew_clock]
EMBEDDED = [*ON_ROUTERS, fill_embedded_disk]
REPLICATED = [
    *ON_ROUTERS,
    kill_primary,
    pause_primary,
    kill_standby,
    fill_primary_disk,
    isolate_primary,
    cut_router_from_shard,
]
