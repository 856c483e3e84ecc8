"""What a model takes of the device's memory, and that what was acknowledged loads again."""

import itertools
import random

from harness import RequestError

WORDS = [f"w{number}" for number in range(2000)]


def random_lines(seed, count):
    choices = random.Random(seed).choices
    return [" ".join(choices(WORDS, k=12)) + "\n" for _ in range(count)]


def submit(daemon, model, lines):
    return daemon.call("submit", {"text": "".join(lines), "tokenized": True}, model)


def test_memory_at_rest_does_not_depend_on_the_batches(start_daemon):
    daemon = start_daemon()
    lines = random_lines(1, 3000)
    taken = []
    for size in 3000, 700, 50:
        before = daemon.call("status")["memory_used"]
        for first in range(0, len(lines), size):
            submit(daemon, f"by{size}", lines[first:first + size])
        taken.append(daemon.call("status")["memory_used"] - before)
    assert len(set(taken)) == 1
    assert taken[0] < 40 * daemon.call("status", model="by50")["pairs"]


def test_models_that_filled_the_budget_load_in_it(start_daemon):
    daemon = start_daemon({"memory_budget": "12MiB"})
    models = ["a", "b", "c"]
    submit(daemon, "a", random_lines(0, 100))
    daemon.lgctl("a")("learn", "--classes", 4, "--recipe", "exchange")
    seeds = itertools.count(1)
    for size in 200, 10:
        taking = models.copy()
        while taking:
            for model in taking.copy():
                try:
                    submit(daemon, model, random_lines(next(seeds), size))
                except RequestError as error:
                    assert error.code == "memory"
                    taking.remove(model)

    def state():
        return [(daemon.call("status", model=model)["digest"],
                 daemon.call("pair", {"left": "w1", "right": "w2"}, model)) for model in models]

    before = state()
    assert daemon.call("status")["memory_used"] > 8 << 20
    daemon.kill()
    daemon.start()
    assert state() == before
    assert daemon.lgctl("a")("class", "w1")["class"]
