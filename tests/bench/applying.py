"""The parts that time `tag`, `parse` and `score`: of a large file, and of single sentences."""

import contextlib
import itertools
import lzma
import multiprocessing
import os
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import peers
import service
import waiting
from harness import Daemon, Wire, request
from rows import Bench

TOKENS = 10_000_000
CPU_TOKENS = 2_000_000
TAUGHT_SENTENCES = 1000
UDPIPE_TOKENS_A_CORE = 20_000
CLIENT_PROCESSES = 8
SUBMITTERS = 4
WARM_UP = 1  # seconds in which the clients start and connect
BUSY_SECONDS = 3
PACE = 0.005  # seconds between the requests whose latency is measured


def tokens_in(text: Path) -> int:
    with text.open("rb") as lines:
        return sum(len(line.split()) for line in lines)


def size_of(text: Path) -> str:
    return f"{tokens_in(text) / 1e6:.3g} M tokens"


def command_seconds(daemon: Daemon, command: Sequence[str], text: Path, output: Path) -> float:
    return peers.timed(daemon.lgctl().command(*command, "--tokenized", text), Path(os.devnull),
                       output)


def writing_seconds(output: Path) -> float:
    """As many bytes as the file has, written in its place and not synced."""
    size, block = output.stat().st_size, memoryview(bytes(1 << 22))
    with output.open("wb") as file:
        start = time.monotonic()
        for done in range(0, size, len(block)):
            file.write(block[:size - done])
        return time.monotonic() - start


def time_command(bench: Bench, daemon: Daemon, title: str, command: Sequence[str], text: Path,
                 peer: tuple[str, float | None]) -> None:
    """The floor is the longer of sending the text and writing the output."""
    output = bench.scratch / "output"
    seconds = statistics.median(command_seconds(daemon, command, text, output)
                                for _ in range(bench.runs))
    bench.time(title, seconds, max(service.socket_seconds(text), writing_seconds(output)), *peer)


def lesson_of(bench: Bench) -> Path | None:
    treebank = bench.named.treebank
    if not treebank:
        return None
    data = treebank.read_bytes()
    blocks = (lzma.decompress(data) if treebank.suffix == ".xz" else data).strip().split(b"\n\n")
    lesson = bench.scratch / "lesson.conllu"
    lesson.write_bytes(b"".join(block + b"\n\n" for block in blocks[:TAUGHT_SENTENCES]))
    return lesson


def udpipe_seconds(bench: Bench, lesson: Path | None, text: Path) -> dict[str, float]:
    """A process a core, each on the same sample, scaled up to the text. The model has UDPipe's
    default sizes, and is trained for one pass only, since further ones leave its speed as it is."""
    if not bench.named.udpipe or not lesson:
        return {}
    program, model = bench.named.udpipe, bench.scratch / "udpipe.model"
    subprocess.run([program, "--train", "--tokenizer=none", "--tagger=iterations=1",
                    "--parser=iterations=1", model, lesson], stderr=subprocess.DEVNULL, check=True)
    sample, cores = bench.first_tokens(UDPIPE_TOKENS_A_CORE), len(os.sched_getaffinity(0))

    def seconds(source: Path, flags: Sequence[str]) -> float:
        start = time.monotonic()
        runs = [subprocess.Popen([program, "--input=horizontal", *flags, model, source],
                                 stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
                for _ in range(cores)]
        if any([run.wait() for run in runs]):
            raise RuntimeError("UDPipe failed")
        return time.monotonic() - start

    loading = seconds(Path(os.devnull), ["--tag"])
    scale = text.stat().st_size / (cores * sample.stat().st_size)
    return {task: (seconds(sample, flags) - loading) * scale
            for task, flags in (("tag", ["--tag"]), ("parse", ["--tag", "--parse"]))}


def apply(bench: Bench) -> None:
    text, lesson = bench.first_tokens(TOKENS), lesson_of(bench)
    udpipe = udpipe_seconds(bench, lesson, text)
    # `score` runs the network twice for each word: with both sides, and with the left.
    torch = bench.torch_seconds("scoring", 2 * tokens_in(text))
    conllu, parsing = ("parse", "--format", "conllu"), ("UDPipe 1", udpipe.get("parse"))
    size = size_of(text)
    with service.fresh_daemon() as daemon:
        daemon.lgctl()("learn", "--tokenized", bench.corpus)
        time_command(bench, daemon, f"`parse --format conllu`, {size}", conllu, text, parsing)
        time_command(bench, daemon, f"`tag`, {size}", ("tag",), text,
                     ("UDPipe 1", udpipe.get("tag")))
        time_command(bench, daemon, f"`score`, {size}", ("score",), text,
                     ("torch, the network alone", torch))
        title = f"`parse --format conllu` with a taught model, {size}"
        if lesson:
            daemon.lgctl()("teach", lesson)
            time_command(bench, daemon, title, conllu, text, parsing)
        else:
            bench.measure(title, "missing: name a treebank")


def tag_on_the_cpu(bench: Bench) -> None:
    text, output = bench.first_tokens(CPU_TOKENS), bench.scratch / "output"
    submit = service.median_run(bench.runs, ("submit", "--tokenized", text), device="cpu")
    with service.fresh_daemon(device="cpu") as daemon:
        for recipe in ("exchange", "context"):
            daemon.lgctl()("learn", "--recipe", recipe, "--tokenized", text)
            seconds = statistics.median(command_seconds(daemon, ("tag",), text, output)
                                        for _ in range(bench.runs))
            bench.time(f"On the CPU: `tag` after `learn --recipe {recipe}`, {size_of(text)}",
                       seconds, service.socket_seconds(text), "`submit`", submit["seconds"])


def count_answers(url: str, lines: Sequence[str], clients: int, start: float) -> int:
    """Each client sends its next sentence once it has the answer to the last."""
    bodies = itertools.cycle([request("parse", waiting.text_of(line)) for line in lines])
    with contextlib.ExitStack() as stack:
        wires = [stack.enter_context(Wire(url)) for _ in range(clients)]
        time.sleep(max(0, start - time.monotonic()))
        for wire in wires:
            wire.send(next(bodies))
        answers = 0
        while time.monotonic() < start + BUSY_SECONDS:
            for wire in wires:
                answers += wire.receive()["ok"]
                wire.send(next(bodies))
    return answers


def requests_a_second(daemon: Daemon, lines: Sequence[str], clients: int) -> float:
    processes, start = min(clients, CLIENT_PROCESSES), time.monotonic() + WARM_UP
    with ProcessPoolExecutor(processes) as pool:
        counts = [pool.submit(count_answers, daemon.url, lines, clients // processes, start)
                  for _ in range(processes)]
        return sum(count.result() for count in counts) / BUSY_SECONDS


def submit_for_ever(url: str, line: str) -> None:
    with Wire(url) as wire:
        for params in waiting.fresh_sentences(line):
            wire.call("submit", params)


@contextlib.contextmanager
def submitting_sentences(daemon: Daemon, line: str) -> Iterator[None]:
    submitters = [multiprocessing.Process(target=submit_for_ever, args=(daemon.url, line))
                  for _ in range(SUBMITTERS)]
    for submitter in submitters:
        submitter.start()
    try:
        yield
    finally:
        for submitter in submitters:
            submitter.terminate()
            submitter.join()


@contextlib.contextmanager
def repeating(command: Callable[[], object]) -> Iterator[None]:
    is_over = threading.Event()

    def repeat() -> None:
        while not is_over.is_set():
            command()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


def latencies(daemon: Daemon, lines: Sequence[str]) -> list[float]:
    times, end = [], time.monotonic() + BUSY_SECONDS
    with daemon.wire() as wire:
        for line in itertools.takewhile(lambda _: time.monotonic() < end, itertools.cycle(lines)):
            times.append(waiting.seconds_of(wire, "parse", waiting.text_of(line)))
            time.sleep(PACE)
    return times


def sentences(bench: Bench) -> None:
    lines, text = waiting.first_lines(bench.corpus, 1000), bench.first_tokens(TOKENS)
    with service.fresh_daemon() as daemon:
        lgctl = daemon.lgctl()
        lgctl("learn", "--tokenized", bench.corpus)
        for clients in (1, 16, 200):
            bench.measure(f"One-sentence `parse` requests a second; clients: {clients}",
                          f"{requests_a_second(daemon, lines, clients):,.0f}")
        others: dict[str, contextlib.AbstractContextManager[None]] = {
            "at rest": contextlib.nullcontext(),
            f"while {SUBMITTERS} clients submit sentences with new words":
                submitting_sentences(daemon, lines[0].strip()),
            f"while lgctl submits files of {size_of(text)}":
                repeating(lambda: lgctl("submit", "--again", "--tokenized", text)),
        }
        for title, load in others.items():
            with load:
                bench.measure(f"One-sentence `parse` {title}: median, 99th percentile, longest",
                              waiting.spread(latencies(daemon, lines)))
