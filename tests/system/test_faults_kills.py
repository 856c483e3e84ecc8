"""kill -9 at random moments, among clients that submit, learn and back up, and try again."""

import collections
import contextlib
import itertools
import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from faults import FULL, SEED, report
from harness import PATIENCE, ROOT, eventually
from sample import LEARN, batch, figures, run_job, sentences

sys.path.append(str(ROOT / "tests" / "faults"))
import kills  # noqa: E402

KILLS = 200 if FULL else 6
LINES = 50
UNREACHABLE, UNKNOWN_NAME = 5, 4


class Clients:
    """Each method does one numbered piece of work to its end, whatever happens to the daemon."""

    def __init__(self, daemon):
        self.daemon = daemon
        self.lgctl = daemon.lgctl()
        self.stopping = threading.Event()
        self.acknowledged = []
        self.backups = []
        self.learned = 0
        self.busy_with = set()

    def repeat(self, work, first, pause):
        for number in itertools.count(first):
            self.busy_with.add(work.__name__)
            work(number)
            self.busy_with.remove(work.__name__)
            if self.stopping.wait(pause):
                return

    def run_until_done(self, *arguments, tolerated=(UNREACHABLE,)):
        deadline = time.monotonic() + PATIENCE
        while (done := self.lgctl.run(*arguments)).returncode != 0:
            assert done.returncode in tolerated and time.monotonic() < deadline, done.stderr
            time.sleep(0.02)

    def submit_by_id(self, number):
        text = sentences(LINES - 1, number) + f"batch {number}\n"
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            with contextlib.suppress(OSError):
                self.daemon.call("submit", batch(text), id=f"batch {number}")
                return self.acknowledged.append(text)
            time.sleep(0.02)
        raise TimeoutError

    def submit_file(self, number):
        text = sentences(LINES - 1, number) + f"file {number}\n"
        file = self.daemon.directory / f"{number}.txt"
        file.write_text(text)
        self.run_until_done("submit", "--tokenized", file)
        self.acknowledged.append(text)

    def learn(self, number):
        self.run_until_done("learn", "--classes", 3 + number % 3, "--rounds", 2)
        self.learned += 1

    def back_up(self, number):
        """A restart ends a snapshot, and the client then starts over."""
        known = len(self.acknowledged)
        file = self.daemon.directory / f"backup{number % 3}"
        self.run_until_done("backup", file, tolerated=(UNREACHABLE, UNKNOWN_NAME))
        self.backups.append((file, known))


def kill_repeatedly(daemon, clients, workers):
    """Gives how many kills came during each kind of work."""
    chance, met = random.Random(SEED), collections.Counter()
    for kill in range(KILLS):
        if kill % 16 == 5:
            # However slow the machine, some kills must follow a whole `learn`.
            eventually(lambda before=clients.learned: clients.learned > before)
        time.sleep(chance.expovariate(1 / 0.4))
        if kill % 8 == 3:
            met["starts"] += 1
        else:
            met["rounds"] += any(job["state"] == "running" for job in daemon.call("jobs")["jobs"])
            met.update(set(clients.busy_with) - {"learn"})
        assert daemon.process.poll() is None, daemon.log()
        daemon.kill()
        known = len(clients.acknowledged)
        if kill % 8 == 2:
            daemon.spawn()
        else:
            assert daemon.start().call("status")["sentences"] >= known * LINES
        for worker in workers:
            assert not worker.done(), worker.result()
    return met


def test_kills_at_random_moments_end_in_the_digest_of_a_clean_run(start_daemon, capsys):
    daemon = start_daemon({"log_level": "warning"})
    clients = Clients(daemon)
    clients.submit_by_id(0)
    clients.learn(0)
    with ThreadPoolExecutor(4) as pool:
        workers = [pool.submit(clients.repeat, *plan) for plan in [
            (clients.submit_by_id, 1, 0.03), (clients.submit_file, 10**6, 0.03),
            (clients.learn, 1, 0.5), (clients.back_up, 0, 0.1)]]
        try:
            met = kill_repeatedly(daemon, clients, workers)
        finally:
            clients.stopping.set()
    for worker in workers:
        worker.result()

    clean = start_daemon()
    clean.call("submit", batch("".join(clients.acknowledged)))
    assert figures(daemon) == figures(clean)
    for each in (daemon, clean):
        run_job(each, "learn", LEARN)
    assert daemon.call("classes")["classes"] == clean.call("classes")["classes"]
    for file, known in clients.backups[-3:]:
        assert clean.lgctl(file.name)("restore", file)["sentences"] >= known * LINES
    assert "error" not in daemon.log()
    report(capsys, f"{KILLS} kills, during {dict(met)}; {len(clients.acknowledged)} batches, "
                   f"{clients.learned} learns and {len(clients.backups)} backups; "
                   f"digest {figures(daemon)[-1]} both ways")


def test_kills_among_all_kinds_of_change_leave_what_was_acknowledged():
    """`make faults` runs the same script for longer."""
    assert kills.run(12, SEED).total() == 12
