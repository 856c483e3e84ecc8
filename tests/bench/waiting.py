"""Times how long clients wait for each other, when they submit, query and learn at once.

`make bench` prints these rows too. Alone: waiting.py CORPUS [TINY_SUBMITS]
"""

import contextlib
import itertools
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import service
from harness import Daemon, Wire, request
from service import Figures, duration

PACE = 0.02  # seconds between one client's requests
REPEATS = 30
BUSY_SECONDS = 10


def seconds_of(wire: Wire, method: str, params: Figures, model: str | None = None) -> float:
    start = time.monotonic()
    wire.call(method, params, model)
    return time.monotonic() - start


def text_of(line: str) -> Figures:
    return {"text": line, "tokenized": True}


def fresh_sentences(line: str) -> Iterator[Figures]:
    """Each brings a word that the model lacks, which is the most that a sentence can disturb."""
    return (text_of(f"{line} novel{time.monotonic_ns()}") for _ in itertools.count())


def spread(times: Sequence[float]) -> str:
    ordered = sorted(times)
    places = (len(ordered) // 2, len(ordered) * 99 // 100, -1)
    return ", ".join(duration(ordered[place]) for place in places) + f" (of {len(ordered)})"


def after_a_submit(daemon: Daemon, line: str) -> Iterator[tuple[str, str]]:
    sentences, word = fresh_sentences(line), {"word": line.split()[0]}
    with daemon.wire() as wire:
        for method, params in (("tag", text_of(line)), ("parse", text_of(line)),
                               ("similar", word), ("sections", word)):
            wire.call(method, params)
            idle, after = [], []
            for _ in range(REPEATS):
                wire.call("submit", next(sentences))
                after.append(seconds_of(wire, method, params))
                idle.append(seconds_of(wire, method, params))
            rest, disturbed = statistics.median(idle), statistics.median(after)
            yield (f"`{method}` at rest, and just after a one-sentence submit: medians",
                   f"{duration(rest)}, {duration(disturbed)}: {disturbed / rest:.1f}x")


def paced(wire: Wire, method: str, params: Iterator[Figures],
          model: str | None = None) -> list[float]:
    times, end = [], time.monotonic() + BUSY_SECONDS
    while time.monotonic() < end:
        times.append(seconds_of(wire, method, next(params), model))
        time.sleep(PACE)
    return times


@contextlib.contextmanager
def always_finding_neighbours(daemon: Daemon) -> Iterator[None]:
    """The queries end with their connection."""
    with daemon.wire() as wire:
        for _ in range(200):
            wire.send(request("neighbours", {"limit": 100000}))
        yield


def beside_long_work(daemon: Daemon, line: str) -> Iterator[tuple[str, str]]:
    figures = ": median, 99th percentile, longest"
    daemon.call("submit", text_of(line), "other")
    with daemon.wire() as wire:
        wire.call("parse", text_of(line), "other")
        with service.always_learning(daemon):
            times = paced(wire, "submit", fresh_sentences(line))
        yield "A one-sentence submit during `learn`" + figures, spread(times)
        with always_finding_neighbours(daemon):
            times = paced(wire, "parse", itertools.repeat(text_of(line)), "other")
        yield "`parse` of another model beside `neighbours`" + figures, spread(times)


def restart_after(batches: Sequence[str]) -> float:
    with service.fresh_daemon() as daemon, daemon.wire() as wire:
        for number, text in enumerate(batches):
            wire.call("submit", text_of(text), id=str(number))
        time.sleep(5)  # for the journal's upkeep, which waits for quiet
        return statistics.median(service.restart_seconds(daemon) for _ in range(3))


def restarts(lines: Sequence[str]) -> tuple[str, str]:
    whole, tiny = restart_after(["".join(lines)]), restart_after(lines)
    return (f"Restart after one submit, and after the same text in {len(lines):,}",
            f"{duration(whole)}, {duration(tiny)}: {tiny / whole:.1f}x")


def rows(corpus: Path, tiny_submits: int = 20000) -> Iterator[tuple[str, str]]:
    with corpus.open() as text:
        lines = list(itertools.islice(text, max(tiny_submits, 100)))
    line = min(lines[:100], key=lambda line: abs(len(line.split()) - 20)).strip()
    with service.fresh_daemon() as daemon:
        daemon.lgctl()("learn", "--tokenized", corpus)
        yield from after_a_submit(daemon, line)
        yield from beside_long_work(daemon, line)
    if tiny_submits:
        yield restarts(lines[:tiny_submits])


if __name__ == "__main__":
    for title, value in rows(Path(sys.argv[1]), *map(int, sys.argv[2:])):
        print(f"| {title} | {value} |", flush=True)
