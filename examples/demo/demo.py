"""A minute in the life of a feed store: it takes load, gains a shard, meets a celebrity and changes
its scheme, and never stops serving. Every figure is measured in this run."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from feed_clients import TABLE, Client, Feeds, user_name

POSTS_AT_FIRST = 150_000
LOADING_S = 10  # a slow machine gets fewer posts, and not a longer demo
SALT_PATIENCE_S = 30
BAR_WIDTH = 36


def say(text: str) -> None:
    print(f"   {text}", flush=True)


def draw(amounts: Mapping[str, int]) -> None:
    total, most = sum(amounts.values()) or 1, max(amounts.values()) or 1
    for shard, amount in sorted(amounts.items()):
        bar = "█" * round(BAR_WIDTH * amount / most)
        say(f"  {shard} {bar:<{BAR_WIDTH}} {amount:>8,} {amount / total:6.1%}")


@dataclass
class Demo:
    program: str
    feeds: Feeds
    client: Client
    pace: float  # scales the data and the pauses

    def cleave(self, *arguments: str) -> Any:
        command = [self.program, *arguments, "--endpoint", self.feeds.endpoint, "--json"]
        return json.loads(subprocess.check_output(command))

    def rows_by_shard(self) -> dict[str, int]:
        return dict(self.cleave("check")["tables"][TABLE]["rows_by_shard"])

    def writes_by_shard(self, seconds: float) -> dict[str, int]:
        def written() -> Counter[str]:
            pattern = r'shard_rows_written_total\{shard="(.+)"\} (\d+)'
            return Counter({s: int(n) for s, n in re.findall(pattern, self.client.metrics())})

        before = written()
        time.sleep(seconds)
        return {shard: count - before[shard] for shard, count in written().items()}

    def shards_asked_for_range(self) -> int:
        statement = f'SELECT * FROM {TABLE} WHERE "user" BETWEEN ? AND ?'
        bounds = [{"S": user_name(number)} for number in (7000, 7020)]
        return self.client.call("ExecuteStatement", Statement=statement, Parameters=bounds)[1]

    def move(self, share: float, *command: str) -> None:
        """Throttles it to last some seconds, so that the console can show it."""
        rate = round(share * self.feeds.posts / (8 * self.pace))
        self.cleave("move", "throttle", str(rate))
        say(f"$ cleave {' '.join(command)}")
        started, posts = time.monotonic(), self.feeds.posts
        moved = self.cleave(*command)["rows_moved"]
        share_moved = moved / ((posts + self.feeds.posts) / 2)
        seconds = time.monotonic() - started
        say(f"{moved:,} rows moved, about {share_moved:.0%}, in {seconds:.1f} s (throttled)")
        self.cleave("move", "throttle", "off")

    @contextmanager
    def act(self, title: str) -> Iterator[None]:
        print(f"\n{title}", flush=True)
        first, failures = len(self.feeds.latencies), len(self.feeds.failures)
        yield
        times = sorted(self.feeds.latencies[first:])
        median, p99 = (1000 * times[int(len(times) * part)] for part in (0.5, 0.99))
        failed = len(self.feeds.failures) - failures
        latency = f"median {median:.1f} ms, p99 {p99:.1f} ms"
        say(f"Meanwhile: {len(times):,} requests, {failed} failed, {latency}")

    def take_load(self) -> None:
        self.feeds.create_table(self.client)
        started = time.monotonic()
        while (
            self.feeds.posts < POSTS_AT_FIRST * self.pace and time.monotonic() - started < LOADING_S
        ):
            self.feeds.post(self.client)
        say(f"One client stored {self.feeds.posts:,} posts in {time.monotonic() - started:.1f} s")
        draw(self.rows_by_shard())
        self.feeds.start()
        say("From here on, people keep posting and reading.")
        time.sleep(5 * self.pace)

    def gain_a_shard(self) -> None:
        self.move(1 / 5, "shard", "add", "s5", "embedded")
        draw(self.rows_by_shard())

    def meet_a_celebrity(self) -> None:
        self.feeds.celebrity = "celebrity"
        started = time.monotonic()
        say("Four in five new posts go to one feed. Rows written in the first second:")
        draw(self.writes_by_shard(1))
        while not self.cleave("hot")["salts"] or self.cleave("move", "list")["moves"]:
            if time.monotonic() - started > SALT_PATIENCE_S:
                raise RuntimeError(f"the key was not salted: {self.cleave('hot')['keys']}")
            time.sleep(0.25)
        say(f"Unasked, Cleave salted the key in {time.monotonic() - started:.0f} s. Rows since:")
        draw(self.writes_by_shard(5 * self.pace))
        self.feeds.celebrity = None

    def change_scheme(self) -> None:
        before = self.shards_asked_for_range()
        self.move(4 / 5, "repartition", TABLE, "--by", "range")
        after = self.shards_asked_for_range()
        say(f"A query for a range of 21 users asked {before} shards before, and asks {after} now")

    def play(self) -> None:
        try:
            with self.act("1. A feed store, keyed by (user, time), takes load on four shards"):
                self.take_load()
            with self.act("2. It gains a shard"):
                self.gain_a_shard()
            with self.act("3. It meets a celebrity"):
                self.meet_a_celebrity()
            with self.act("4. It changes from hashes to key ranges"):
                self.change_scheme()
        finally:
            self.feeds.stop()
        stored, feeds = sum(self.rows_by_shard().values()), self.feeds
        print(f"\n{feeds.posts:,} posts were acknowledged, and `cleave check` finds {stored:,}.")
        if stored != feeds.posts or feeds.failures:
            raise RuntimeError(f"posts are missing, or requests failed: {feeds.failures[:3]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cleave", default="build/cleave", help="the program (%(default)s)")
    parser.add_argument("--quick", action="store_true", help="less data, and shorter pauses")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="cleave-demo-") as directory:
        flags = ["--data", f"{directory}/data", "--shards", "4", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(
            [options.cleave, "serve", *flags], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                line = server.stdout.readline() if server.stdout else ""
                if not line:
                    raise RuntimeError("the server did not start")
                endpoint = line.split()[-1]
                print(f"Watch it at {endpoint}/console", flush=True)
                Demo(
                    options.cleave, Feeds(endpoint), Client(endpoint), 0.1 if options.quick else 1
                ).play()
                if sys.stdin.isatty():
                    with suppress(EOFError):
                        input(f"The console is still at {endpoint}/console. Enter stops it. ")
            finally:
                server.terminate()


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("\ndemo: interrupted")
    except (OSError, RuntimeError, subprocess.CalledProcessError) as failure:
        sys.exit(f"demo: {failure}")
