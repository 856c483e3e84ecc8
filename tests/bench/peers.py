"""Runs other people's programs for the benchmark. Each gives None when it was not named."""

import json
import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Figures = dict[str, Any]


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


def figures_of(program: Path | None, *arguments: Path) -> Figures:
    """The JSON object that a program prints."""
    if not program:
        return {}
    figures: Figures = json.loads(subprocess.check_output([program, *arguments]))
    return figures
