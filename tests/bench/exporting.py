"""The part that times `export`, from the command's start to its synced files."""

import os
import shutil
import statistics
import time
from pathlib import Path

import peers
import service
from harness import Daemon
from rows import Bench

FORMATS = ("brown", "glove", "lg", "vectors")
SKIP_GRAM_TOKENS = 5_000_000
WARMING_TOKENS = 50_000


def writing_seconds(size: int, folder: Path) -> float:
    """The floor of an export: as many bytes written to one file, and synced."""
    block, start = memoryview(os.urandom(1 << 22)), time.monotonic()
    with (folder / "floor").open("wb") as file:
        for done in range(0, size, len(block)):
            file.write(block[:size - done])
        file.flush()
        os.fsync(file.fileno())
    return time.monotonic() - start


def export_seconds(daemon: Daemon, form: str, folder: Path) -> tuple[float, float]:
    """The command's time, and its floor."""
    folder.mkdir()
    start = time.monotonic()
    daemon.lgctl().text("export", form, folder / form)
    seconds = time.monotonic() - start
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    floor = writing_seconds(size, folder)
    shutil.rmtree(folder)
    return seconds, floor


def skip_gram(bench: Bench) -> tuple[str, float | None]:
    """The peer's name, and its time on a sample, scaled up to the corpus."""
    sample = bench.first_tokens(SKIP_GRAM_TOKENS)
    name, seconds = peers.skip_gram_seconds(bench.named.gensim_python, bench.named.word2vec,
                                            sample, bench.scratch)
    return name, seconds and seconds * bench.corpus.stat().st_size / sample.stat().st_size


def compile_kernels(bench: Bench, daemon: Daemon) -> None:
    lgctl = daemon.lgctl("warm")
    lgctl("learn", "--recipe", "exchange", "--tokenized", bench.first_tokens(WARMING_TOKENS))
    for form in FORMATS:
        lgctl("export", form, bench.scratch / f"warm-{form}")
    lgctl("drop", "warm")


def export(bench: Bench) -> None:
    """The daemon keeps what it derives, so a format's first export can be slower than the rest."""
    with service.fresh_daemon() as daemon:
        compile_kernels(bench, daemon)
        daemon.lgctl()("learn", "--recipe", "exchange", "--tokenized", bench.corpus)
        for form in FORMATS:
            runs = [export_seconds(daemon, form, bench.scratch / "export")
                    for _ in range(bench.runs)]
            seconds, floor = map(statistics.median, zip(*runs))
            peer, peer_seconds = skip_gram(bench) if form == "vectors" else ("", None)
            bench.time(f"`export {form}` (the first: {service.duration(runs[0][0])})", seconds,
                       floor, peer, peer_seconds)
        bench.measure("Peak host memory of `learn` and these exports",
                      f"{service.peak_memory(daemon) / (1 << 30):.2f} GiB")
