"""Kills daemons at random moments, while two clients each change their models at random, and checks
every restart against plain_model.py. It needs only msgpack, with tests/system on PYTHONPATH."""

import argparse
import collections
import contextlib
import io
import os
import random
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

from harness import Daemon
from plain_model import Client

MOST_CHANGES_BEFORE_A_KILL = 6
SHARE_OF_STARTS_KILLED = 0.1


def work_until_killed(client: Client) -> None:
    with contextlib.suppress(OSError):
        while True:
            client.choose()
            client.finish()


class Run:
    """One daemon. A kill is timed by how long its kind of change last took, so that the quick
    kinds are met as often as the slow ones."""

    def __init__(self, daemon: Daemon, seed: int) -> None:
        self.daemon, self.chance = daemon, random.Random(seed)
        self.clients = [Client(daemon, f"client{index}", 2 * seed + index) for index in range(2)]
        self.seconds: dict[str, float] = collections.defaultdict(lambda: 0.02)
        self.met: collections.Counter[str] = collections.Counter()

    def change_and_kill(self, client: Client) -> None:
        for _ in range(self.chance.randint(0, MOST_CHANGES_BEFORE_A_KILL)):
            change, began = client.choose(), time.monotonic()
            client.finish()
            self.seconds[change.kind] = time.monotonic() - began
        change = client.choose()
        delay = self.chance.uniform(0, self.seconds[change.kind])
        killer = threading.Timer(delay, self.daemon.kill)
        killer.start()
        with contextlib.suppress(OSError):
            client.finish()
        killer.join()
        self.met[change.kind] += 1

    def restart(self) -> None:
        began = time.monotonic()
        self.daemon.start()
        self.seconds["start"] = time.monotonic() - began
        for client in self.clients:
            client.recover()

    def kill_once(self) -> None:
        with ThreadPoolExecutor(1) as pool:
            other = pool.submit(work_until_killed, self.clients[1])
            try:
                self.change_and_kill(self.clients[0])
            finally:
                self.daemon.kill()
            other.result()

    def kill_a_start(self) -> None:
        self.daemon.spawn()
        time.sleep(self.chance.uniform(0, self.seconds["start"]))
        self.daemon.kill()
        self.met["start"] += 1


def run(kills: int, seed: int) -> collections.Counter[str]:
    """Gives how many kills came during each kind of change."""
    daemon = Daemon({"log_level": "warning", "max_queue": 1000})
    try:
        state = Run(daemon, seed)
        state.restart()
        while state.met.total() < kills:
            state.kill_once()
            if state.met.total() < kills and state.chance.random() < SHARE_OF_STARTS_KILLED:
                state.kill_a_start()
            state.restart()
        assert "error" not in daemon.log()
    except AssertionError as error:
        raise AssertionError(f"seed {seed}, with the log:\n{daemon.log()}") from error
    finally:
        with contextlib.redirect_stdout(io.StringIO()):
            daemon.close()
    return state.met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--daemons", type=int, default=os.cpu_count(), help="how many run at once")
    parser.add_argument("--seed", type=int, default=int(os.environ.get("LGD_FAULT_SEED", 1)))
    options = parser.parse_args()
    shares = [len(range(index, options.kills, options.daemons)) for index in range(options.daemons)]
    seeds = [options.seed * options.daemons + index for index in range(options.daemons)]
    met: collections.Counter[str] = collections.Counter()
    with ProcessPoolExecutor(options.daemons) as pool:
        for part in pool.map(run, shares, seeds):
            met += part
    print(f"{met.total()} kills lost and doubled nothing; they came during {dict(met)}")


if __name__ == "__main__":
    main()
