"""Learns each treebank of a folder from its own words alone, and prints its scores."""

import argparse
import contextlib
import gzip
import io
import lzma
import statistics
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness import Daemon, Lgctl

Scores = dict[str, Any]
COLUMNS = ("many_to_one", "v_measure", "links", "adjacent", "crossing")
SUFFIXES = (".conllu", ".conllu.gz", ".conllu.xz")


def find_treebanks(folder: Path) -> dict[str, Path]:
    return {path.name.removesuffix(suffix): path
            for path in sorted(folder.glob("*")) for suffix in SUFFIXES
            if path.name.endswith(suffix)}


def bare_text(treebank: Path) -> str:
    """The words alone, one sentence a line: all that the learner gets to see."""
    data = treebank.read_bytes()
    if treebank.suffix != ".conllu":
        data = lzma.decompress(data) if treebank.suffix == ".xz" else gzip.decompress(data)
    sentences: list[list[str]] = [[]]
    for line in io.StringIO(data.decode("utf-8-sig"), newline=None):
        columns = line.split("\t")
        if columns[0].isdigit():
            sentences[-1].append("_".join(columns[1].split()) or "_")
        elif not line.strip():
            sentences.append([])
    return "".join(" ".join(words) + "\n" for words in sentences if words)


def learn_and_score(lgctl: Lgctl, treebank: Path, flags: Sequence[str] = ()) -> Scores:
    """`eval`'s result, with `rounds` and `seconds`. The model must be empty, and is dropped."""
    lgctl.submit(bare_text(treebank))
    start = time.monotonic()
    learned = lgctl("learn", *flags)
    seconds = time.monotonic() - start
    scores = lgctl("eval", treebank)
    lgctl("drop")
    return {**scores, "rounds": len(learned["rounds"]), "seconds": seconds}


def mean(rows: Sequence[Scores], column: str) -> float | None:
    values = [row[column] for row in rows if column in row]
    return statistics.fmean(values) if values else None


def print_row(name: str, cells: Sequence[object]) -> None:
    texts = ("-" if cell is None else f"{cell:.1f}" if isinstance(cell, float) else str(cell)
             for cell in cells)
    print(f"| {name:<18} |" + "".join(f" {text:>11} |" for text in texts), flush=True)


def print_table(daemon: Daemon, treebanks: dict[str, Path], flags: Sequence[str],
                each_round: bool) -> None:
    columns = ("tokens", "classes", *COLUMNS, "rounds", "seconds")
    print(f"lgctl learn {' '.join(flags)}".strip(), "on", daemon.call("status")["device"], "\n")
    print_row("treebank", columns)
    print_row("-" * 18, ["-" * 10 + ":"] * len(columns))
    rows = []
    for name, path in treebanks.items():
        rows.append(learn_and_score(daemon.lgctl("quality"), path, flags))
        for rounds in range(1, rows[-1]["rounds"] if each_round else 0):
            early = learn_and_score(daemon.lgctl("quality"), path, [*flags, f"--rounds={rounds}"])
            print_row(f"{name} (early)", [early.get(column) for column in columns])
        print_row(name, [rows[-1].get(column) for column in columns])
    print_row("mean", [mean(rows, column) if column in COLUMNS else "" for column in columns])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each-round", action="store_true", help="score the earlier rounds too")
    parser.add_argument("folder", type=Path, help="holds NAME.conllu, plain, .gz or .xz")
    parser.add_argument("flags", nargs="*", help="for `lgctl learn`, after --")
    arguments = parser.parse_args()
    treebanks = find_treebanks(arguments.folder)
    if not treebanks:
        sys.exit(f"no .conllu files in {arguments.folder}: make quality TREEBANKS=FOLDER")
    daemon = Daemon()
    try:
        print_table(daemon.start(), treebanks, arguments.flags, arguments.each_round)
    finally:
        with contextlib.redirect_stdout(io.StringIO()):  # closing prints the daemon's log
            daemon.close()


if __name__ == "__main__":
    main()
