"""Runs other people's programs for the benchmark. Each gives None when it was not named."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Figures = dict[str, Any]
INFLATERS = ("gzip", "igzip", "libdeflate-gzip")
GENSIM_SKIP_GRAM = """import sys
from gensim.models import Word2Vec
model = Word2Vec(corpus_file=sys.argv[1], sg=1, workers=int(sys.argv[2]))
model.wv.save_word2vec_format("vectors.txt")
"""


def timed(command: Sequence[object], source: Path, target: Path) -> float:
    """A program's seconds from `source` to `target`, in the target's directory."""
    with source.open("rb") as text, target.open("wb") as output:
        start = time.monotonic()
        subprocess.run(list(map(str, command)), stdin=text, stdout=output,
                       stderr=subprocess.DEVNULL, cwd=target.parent, check=True)
        return time.monotonic() - start


def glove_seconds(build: Path | None, corpus: Path, scratch: Path) -> float | None:
    """The task of `submit`: a vocabulary, and ordered pairs in a window of six."""
    if not build:
        return None
    vocabulary, counts = scratch / "vocabulary.txt", scratch / "counts.bin"
    seconds = timed([build / "vocab_count", "-min-count", 1], corpus, vocabulary)
    seconds += timed([build / "cooccur", "-vocab-file", vocabulary, "-window-size", 6,
                      "-symmetric", 0, "-distance-weighting", 0, "-memory", 16], corpus, counts)
    counts.unlink()
    return seconds


def clustercat_seconds(program: Path | None, corpus: Path, scratch: Path) -> float | None:
    """Fifty classes, on every core, with the program's other defaults."""
    if not program:
        return None
    threads = len(os.sched_getaffinity(0))
    return timed([program, "--classes", 50, "--threads", threads], corpus, scratch / "classes.tsv")


def skip_gram_seconds(gensim_python: Path | None, word2vec: Path | None, corpus: Path,
                      scratch: Path) -> tuple[str, float | None]:
    """The program's name and time. Both make 100 dimensions in five passes, here on every core."""
    threads, log = len(os.sched_getaffinity(0)), scratch / "skip-gram.log"
    if gensim_python:
        return "gensim", timed([gensim_python, "-c", GENSIM_SKIP_GRAM, corpus, threads],
                               corpus, log)
    command = [word2vec, "-train", corpus, "-output", "vectors.txt", "-cbow", 0,
               "-threads", threads]
    return "word2vec", timed(command, corpus, log) if word2vec else None


def gzipped(corpus: Path, scratch: Path) -> Path:
    """At gzip's usual level. libdeflate, where it is installed, gets there several times sooner."""
    packed = scratch / "corpus.txt.gz"
    timed([shutil.which("libdeflate-gzip") or "gzip", "-6", "-c"], corpus, packed)
    return packed


def inflating_seconds(packed: Path) -> dict[str, float]:
    """The time of each inflater that is installed, with its output thrown away."""
    return {name: timed([name, "-d", "-c"], packed, Path(os.devnull))
            for name in filter(shutil.which, INFLATERS)}


def figures_of(program: Path | None, *arguments: Path | str) -> Figures:
    """The JSON object that a program prints."""
    if not program:
        return {}
    figures: Figures = json.loads(subprocess.check_output([program, *arguments]))
    return figures
