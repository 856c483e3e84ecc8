"""The parts that time how long clients wait, when they submit, query and learn at once."""

import contextlib
import itertools
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import service
from harness import Daemon, Wire, request
from rows import Bench
from service import Figures, duration

PACE = 0.02  # seconds between one client's requests
REPEATS = 30
BUSY_SECONDS = 10
TINY_SUBMITS = 20000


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


def first_lines(corpus: Path, count: int) -> list[str]:
    with corpus.open() as text:
        return list(itertools.islice(text, count))


def restarts(bench: Bench) -> None:
    lines = first_lines(bench.corpus, TINY_SUBMITS)
    whole, tiny = restart_after(["".join(lines)]), restart_after(lines)
    bench.measure(f"Restart after one submit, and after the same text in {len(lines):,}",
                  f"{duration(whole)}, {duration(tiny)}: {tiny / whole:.1f}x")


def print_rows(bench: Bench, rows: Callable[[Daemon, str], Iterator[tuple[str, str]]]) -> None:
    line = min(first_lines(bench.corpus, 100), key=lambda line: abs(len(line.split()) - 20)).strip()
    with service.fresh_daemon() as daemon:
        daemon.lgctl()("learn", "--tokenized", bench.corpus)
        for row in rows(daemon, line):
            bench.measure(*row)


def news(bench: Bench) -> None:
    print_rows(bench, after_a_submit)


def waiting(bench: Bench) -> None:
    print_rows(bench, beside_long_work)


def serving(bench: Bench) -> None:
    figures = service.serving_figures(bench.corpus, bench.runs)
    bench.time("Restart to first answer", figures["restart"])
    bench.time(f"`graph` of {figures['graph_nodes']:,} words (one run)", figures["graph"])
    for title, key in (("at rest", "at_rest"), ("during `learn`", "learning")):
        bench.measure(f"Single-word query {title}: median, 99th percentile, longest",
                      spread(figures[key]))
