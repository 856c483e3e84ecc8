"""Times what a user waits for, through the real lgd and lgctl."""

import contextlib
import io
import itertools
import random
import re
import socket
import statistics
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from harness import DEVICE, Daemon

Figures = dict[str, Any]
QUERIES = ("sections", "similar", "colloc", "class", "cooccur_partners", "examples")
QUERY_PACE = 0.05
QUERY_COUNT = 300


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


@contextlib.contextmanager
def fresh_daemon(config: Figures | None = None, device: str = DEVICE) -> Iterator[Daemon]:
    """A daemon with an empty state, which has compiled its kernels on a first small text."""
    daemon = Daemon(config)
    daemon.device = device
    try:
        daemon.start().lgctl("warm")("learn", "-", input="The cat sat. A dog ran to the cat.\n")
        daemon.lgctl("warm")("drop")
        yield daemon
    finally:
        with contextlib.redirect_stdout(io.StringIO()):  # closing prints the daemon's log
            daemon.close()


def peak_memory(daemon: Daemon) -> int:
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{daemon.process.pid}/status").read_text())
    return int(found[1]) * 1024 if found else 0


def median_run(runs: int, *commands: Sequence[object], config: Figures | None = None,
               device: str = DEVICE, before: Sequence[Sequence[object]] = ()) -> Figures:
    """Runs the commands on a fresh daemon each time, and gives the run of median length. Those in
    `before` come first, and are not timed."""
    results = []
    for _ in range(runs):
        with fresh_daemon(config, device) as daemon:
            for command in before:
                daemon.lgctl()(*command)
            start = time.monotonic()
            replies = [daemon.lgctl()(*command) for command in commands]
            results.append({"seconds": time.monotonic() - start, "reply": replies[-1],
                            "status": daemon.call("status"), "peak": peak_memory(daemon)})
    return sorted(results, key=lambda result: result["seconds"])[runs // 2]


def socket_seconds(corpus: Path) -> float:
    """The floor of ingestion: the file's bytes through one local socket, and nothing else."""
    sender, receiver = socket.socketpair()

    def send() -> None:
        with sender, corpus.open("rb") as text:
            sender.sendfile(text)

    start, room = time.monotonic(), bytearray(1 << 23)
    threading.Thread(target=send).start()
    with receiver:
        while receiver.recv_into(room):
            pass
    return time.monotonic() - start


def restart_seconds(daemon: Daemon) -> float:
    """From the start of the process to the answer of a query on the loaded model."""
    daemon.stop()
    start = time.monotonic()
    daemon.start().call("vocab", {"limit": 1})
    return time.monotonic() - start


def latencies(daemon: Daemon, words: Sequence[str]) -> list[float]:
    """Queries fall due at a fixed pace and are timed from then, so a stall counts for each."""
    choose = random.Random(1).choice
    seconds, start = [], time.monotonic()
    with daemon.wire() as wire:
        for number, method in zip(range(QUERY_COUNT), itertools.cycle(QUERIES)):
            due = start + number * QUERY_PACE
            time.sleep(max(0, due - time.monotonic()))
            wire.call(method, {"word": choose(words)})
            seconds.append(time.monotonic() - due)
    return sorted(seconds)


@contextlib.contextmanager
def always_learning(daemon: Daemon) -> Iterator[None]:
    """Each `learn` asks for other classes than the last, so that no cache survives it."""
    is_over = threading.Event()

    def learn() -> None:
        for classes in itertools.cycle((51, 50)):
            daemon.lgctl()("learn", "--classes", classes)
            if is_over.is_set():
                return

    thread = threading.Thread(target=learn)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


def serving_figures(corpus: Path, runs: int) -> Figures:
    """Latency, the vocabulary graph and restarts, on one learned model."""
    with fresh_daemon() as daemon:
        daemon.lgctl()("learn", "--tokenized", corpus)
        ranked = [row["word"] for row in daemon.call("vocab", {"limit": 100000})["words"]]
        # As many words from the first ten ranks as from the next ninety, and so on.
        words = [ranked[int(len(ranked) ** (step / 200)) - 1] for step in range(200)]
        for method in QUERIES:
            daemon.call(method, {"word": words[0]})
        figures: Figures = {"at_rest": latencies(daemon, words)}
        with always_learning(daemon):
            figures["learning"] = latencies(daemon, words)
        start = time.monotonic()
        figures["graph_nodes"] = len(daemon.lgctl()("graph", "--size", 20000)["nodes"])
        figures["graph"] = time.monotonic() - start
        figures["restart"] = statistics.median(restart_seconds(daemon) for _ in range(runs))
        return figures
