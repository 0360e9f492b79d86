"""PostgreSQL shards that are down, or are not what the catalog says."""

import os
import time

import pytest
from clusters import (
    assert_spread,
    database_of,
    new_shard,
    shared_postgres,
    start_cluster,
    wait_for_more_rows_moved,
    wait_for_moves,
)
from harness import ApiError, N, cleave
from postgres import Postgres, wait_until
from traffic import SORT_KEYS, Traffic, item_of, key_of

DEADLINE_MS = 1000


@pytest.fixture(scope="module")
def own_postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def fragile(own_postgres):
    """A server that the test may stop."""
    if not own_postgres.process:
        own_postgres.start()
    return own_postgres


def number_on(router, shard):
    return next(
        number
        for number in range(0, 400, SORT_KEYS)
        if router.cli_json("locate", "items", key_of(number)["pk"]["S"], 0)["shard"] == shard
    )


def make_impatient(router, traffic):
    """Restarts it with a short deadline and one thread, which has then seen the table."""
    router.flags += ["--deadline-ms", str(DEADLINE_MS), "--threads", "1"]
    router.restart()
    traffic.faults = True
    with traffic:
        pass


def wait_for_trouble(router, shard):
    wait_until(lambda: shard in router.cli_json("move", "list").get("trouble", ""), router.log)


def add_shard_that_dies(router, name, fragile):
    """It dies before any row has moved to it."""
    router.cli("move", "pause")
    router.cli("shard", "add", name, new_shard(fragile), "--detach")
    fragile.kill()
    router.cli("move", "resume")
    wait_for_trouble(router, name)


def assert_unavailable(router, words, operation, **parameters):
    with pytest.raises(ApiError) as refusal:
        router.call(operation, TableName="items", **parameters)
    assert refusal.value.status in (500, 503) and words in refusal.value.message


def assert_only_its_keys_fail(router, lost, kept, words):
    assert_unavailable(router, words, "GetItem", Key=key_of(lost))
    assert_unavailable(router, words, "Scan")
    probe = {**item_of(kept, 7), "sk": N(-1)}
    router.call("PutItem", TableName="items", Item=probe)
    key = {"pk": probe["pk"], "sk": probe["sk"]}
    assert router.get("items", key) == probe
    router.call("DeleteItem", TableName="items", Key=key)


@pytest.mark.parametrize("down, up", [("s2", "s1"), ("s1", "s2")], ids=["plain", "catalog"])
def test_a_shard_that_is_down_fails_only_its_own_keys(start_server, fragile, down, up):
    urls = {down: new_shard(fragile), up: new_shard()}
    (router,) = start_cluster(start_server, [urls["s1"], urls["s2"]])
    traffic = Traffic([router], "items", count=400)
    lost, kept = number_on(router, down), number_on(router, up)
    make_impatient(router, traffic)
    fragile.kill()
    assert_only_its_keys_fail(router, lost, kept, f"Shard {down}")
    assert_unavailable(router, f"Shard {down}", "DeleteItem", Key=key_of(lost))
    assert router.cli("check", check=False).returncode == 1
    fragile.start()
    with traffic:
        pass
    assert_spread(router, traffic, ["s1", "s2"])


def test_a_shard_that_is_silent_fails_its_keys_at_the_deadline(start_server, fragile):
    (router,) = start_cluster(start_server, [new_shard(), new_shard(fragile)])
    traffic = Traffic([router], "items", count=400)
    lost, kept = number_on(router, "s2"), number_on(router, "s1")
    make_impatient(router, traffic)
    with fragile.paused():
        start = time.monotonic()
        assert_only_its_keys_fail(router, lost, kept, "Shard s2")
        assert time.monotonic() - start < 10 * DEADLINE_MS / 1000


def test_a_move_goes_on_after_its_destination_and_its_source_crash(start_server, fragile):
    (router,) = start_cluster(start_server, [new_shard()])
    with Traffic([router], "items", faults=True) as traffic:
        for change in (["add", "s2", new_shard(fragile)], ["drain", "s2"]):
            router.cli("move", "throttle", 20)
            router.cli("shard", *change, "--detach")
            wait_for_more_rows_moved(router, "items")
            fragile.kill()
            wait_for_trouble(router, "s2")
            fragile.start()
            router.cli("move", "throttle", "off")
            wait_for_moves(router)
    assert_spread(router, traffic, ["s1"])


def test_an_empty_foreign_swapped_or_rewound_shard_is_refused(start_server):
    postgres = shared_postgres()
    urls = [new_shard() for _ in range(3)]
    (router,) = start_cluster(start_server, urls)
    traffic = Traffic([router], "items", count=400)
    lost, kept = number_on(router, "s2"), number_on(router, "s1")
    foreign = new_shard()
    cleave("init", foreign)
    router.stop()
    original = database_of(urls[1])
    stand_ins = {
        "holds no Cleave shard": postgres.create_database(),
        "belongs to another cluster": database_of(foreign),
        "another of the cluster's shards": postgres.create_database(database_of(urls[2])),
        "put back to an earlier state": postgres.create_database(original),
    }
    make_impatient(router, traffic)
    identity = "SELECT value FROM cleave.rows ORDER BY id LIMIT 1"
    for _ in range(2):
        seen = postgres.sql(identity, original)
        wait_until(lambda: postgres.sql(identity, original) != seen, router.log)  # noqa: B023

    for words, stand_in in stand_ins.items():
        postgres.swap_databases(original, stand_in)
        if "earlier" in words:
            router.restart()
        assert_only_its_keys_fail(router, lost, kept, words)
        postgres.swap_databases(original, stand_in)
    traffic.check_scan(router.call)


def test_a_database_that_cannot_be_a_new_shard_is_refused(start_server, fragile):
    home, foreign, empty = new_shard(), new_shard(), new_shard()
    (router,) = start_cluster(start_server, [home])
    cleave("init", foreign)
    unsafe = new_shard(fragile)
    fragile.set("fsync", "off")
    for words, refused in {
        "another cluster": router.cli("shard", "add", "new", foreign, check=False),
        "holds shard s1": router.cli(
            "shard", "add", "new", home + "?application_name=x", check=False
        ),
        "fsync is off": router.cli("shard", "add", "new", unsafe, check=False),
        "does not exist": router.cli("shard", "add", "new", home + "x", check=False),
        "already": cleave("init", home, check=False),
        "no Cleave shard": cleave("serve", "--join", empty, "--listen", "127.0.0.1:0", check=False),
    }.items():
        assert refused.returncode == 1 and words in refused.stderr
    fragile.set("fsync", "on")
    assert [shard["name"] for shard in router.cli_json("status")["shards"]] == ["s1"]


def test_passwords_come_from_libpq_and_are_never_shown(start_server, tmp_path):
    secret = "hunter2-secret"
    with Postgres() as server:
        urls = [new_shard(server), new_shard(server)]
        server.require_password(secret)
        passwords = tmp_path / "pgpass"
        passwords.touch(0o600)
        passwords.write_text(f"*:*:*:cleave:{secret}\n")
        assert (
            "password"
            in cleave("init", urls[0], check=False, env={"PGPASSFILE": os.devnull}).stderr
        )
        cleave("init", urls[0], env={"PGPASSWORD": secret})
        router = start_server("--join", urls[0], env={"PGPASSFILE": str(passwords)})

        results = []
        for url in (urls[1].replace("@", f":{secret}@"), f"{urls[1]}?password={secret}"):
            for command in (["shard", "add", "s2"], ["init"], ["serve", "--join"]):
                results.append(router.cli(*command, url, check=False))
                assert results[-1].returncode != 0 and "PGPASSWORD" in results[-1].stderr
        results.append(router.cli("shard", "add", "s2", urls[1]))
        results += [router.cli("status"), router.cli("status", "--json")]
        shown = [router.log(), *(result.stdout + result.stderr for result in results)]
        stored = "SELECT encode(value, 'escape') FROM cleave.rows"
        shown += [server.sql(stored, database_of(url)) for url in urls]
        assert urls[1] in shown[-2] and secret not in "".join(shown)


def test_a_new_shard_that_dies_before_it_owns_rows_fails_no_request(start_server, fragile):
    (router,) = start_cluster(start_server, [new_shard()])
    with Traffic([router], "items", count=400) as traffic:
        add_shard_that_dies(router, "s2", fragile)
        router.cli("move", "cancel", "--detach")
        traffic.wait_for_progress()
        fragile.start()
        wait_for_moves(router)
    assert_spread(router, traffic, ["s1"])


def test_a_shard_that_dies_for_good_is_forgotten_only_if_it_owns_nothing(start_server, fragile):
    (router,) = start_cluster(start_server, [new_shard(), new_shard()])
    with Traffic([router], "items", count=400) as traffic:
        add_shard_that_dies(router, "s3", fragile)
        router.cli("shard", "forget", "s3", "--dry-run")
        assert router.cli_json("move", "list")["shards"]["s3"] == "joining"
        router.cli("shard", "forget", "s3")
        traffic.wait_for_progress()
    refusal = cleave("shard", "forget", "s2", "--endpoint", router.endpoint, check=False)
    assert refusal.returncode == 1 and "only copy of part of items" in refusal.stderr
    assert router.cli_json("move", "list")["shards"] == {"s1": "active", "s2": "active"}
    assert_spread(router, traffic, ["s1", "s2"])
