"""Learns grammars from the raw words of public data, and prints their scores: see README.md."""

import argparse
import contextlib
import io
import json
import os
import queue
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "system"))
import harness  # noqa: E402
from measures import (Scores, bare_text, find_files, judge_pairs, judge_vectors,  # noqa: E402
                      read_text)
from tables import ALSO_TUNED, FIRST_SIX, Rows, print_tables  # noqa: E402

DEFAULT_FLAGS = ("--classes=50", "--effort=full")
# The English texts and their parts. Each holds the words of the treebank that it is scored on.
SIZES = {"small": ("en-ewt",), "medium": ("en-books", "en-brown", "en-ewt"),
         "large": ("en-books", "en-brown", "en-ewt", "en-mixed")}
SIZES_SCORED_ON = "en-ewt"
RATINGS = ("ws353", "men")
LONGEST_RUN = 24 * 3600  # seconds: full effort on a CPU outlasts the system tests' patience


@dataclass(frozen=True)
class Run:
    row: str
    seed: int | None
    text: Path
    treebank: Path


class Data:
    """The data folder. One without a folder `treebanks` is taken to hold treebanks itself."""

    def __init__(self, folder: Path) -> None:
        self.treebanks = find_treebanks(folder / "treebanks") or find_treebanks(folder)
        self.texts = find_files(folder / "text", ".txt")
        self.judgements = find_files(folder / "judgements", ".tsv")

    def groups(self) -> dict[str, list[str]]:
        """The rows that each name stands for, of those that the folder has the data for."""
        names, tuned = list(self.treebanks), FIRST_SIX + ALSO_TUNED
        sizes = [size for size, parts in SIZES.items() if SIZES_SCORED_ON in names
                 and all(part in names or part in self.texts for part in parts)]
        return {**{row: [row] for row in names + sizes},
                "all": names + sizes, "treebanks": names, "sizes": sizes,
                "six": [name for name in names if name in FIRST_SIX],
                "others": [name for name in names if name not in FIRST_SIX],
                "tuned": [name for name in names if name in tuned],
                "untuned": [name for name in names if name not in tuned]}

    def write_text(self, row: str, folder: Path) -> Path:
        path = folder / f"{row}.txt"
        with path.open("w", encoding="utf-8") as file:
            for part in SIZES.get(row, (row,)):
                file.write(bare_text(self.treebanks[part]) if part in self.treebanks
                           else read_text(self.texts[part]))
        return path


def find_treebanks(folder: Path) -> dict[str, Path]:
    return find_files(folder, ".conllu")


def learn(lgctl: harness.Lgctl, flags: Sequence[str]) -> Scores:
    start = time.monotonic()
    rounds = len(lgctl("learn", *flags)["rounds"])
    return {"rounds": rounds, "seconds": time.monotonic() - start,
            "learned_tokens": lgctl("status")["tokens"]}


def learn_and_score(lgctl: harness.Lgctl, treebank: Path, flags: Sequence[str] = ()) -> Scores:
    """`eval`'s result on a treebank that was learned. The model must be empty, and is dropped."""
    lgctl.submit(bare_text(treebank))
    scores = learn(lgctl, flags) | lgctl("eval", treebank)
    lgctl("drop")
    return scores


@contextlib.contextmanager
def noting_failure(run: Run, scores: Scores) -> Iterator[None]:
    """A command that fails costs its own figures, and the table is printed without them."""
    try:
        yield
    except AssertionError as error:
        scores["failed"] = True
        print(f"{run.row}, seed {run.seed}: {error}", file=sys.stderr)


def measure(lgctl: harness.Lgctl, run: Run, data: Data, flags: Sequence[str]) -> Scores:
    scores: Scores = {"row": run.row, "seed": run.seed}
    with noting_failure(run, scores):
        lgctl("submit", "--tokenized", run.text)
        scores |= learn(lgctl, flags if run.seed is None else [*flags, f"--seed={run.seed}"])
        scores |= lgctl("eval", run.treebank)
    if run.row == "large" and "failed" not in scores:
        with noting_failure(run, scores):
            if "blimp" in data.judgements:
                scores["blimp"] = judge_pairs(lgctl, data.judgements["blimp"])
        with noting_failure(run, scores):
            if ratings := {name: path for name, path in data.judgements.items() if name in RATINGS}:
                scores |= judge_vectors(lgctl, ratings)
    with noting_failure(run, scores):
        lgctl("drop")
    return scores


def close_quietly(daemon: harness.Daemon) -> None:
    with contextlib.redirect_stdout(io.StringIO()):  # closing prints the daemon's log
        daemon.close()


def measure_all(runs: list[Run], data: Data, options: argparse.Namespace) -> list[Scores]:
    """Shares the runs among some daemons, the longest texts first."""
    daemons = [harness.Daemon() for _ in range(min(options.jobs, len(runs)))]
    idle: queue.SimpleQueue[harness.Daemon] = queue.SimpleQueue()

    def take_turn(run: Run) -> Scores:
        daemon = idle.get()
        try:
            scores = measure(daemon.lgctl(f"run{runs.index(run)}"), run, data, options.flags)
        finally:
            idle.put(daemon)
        if options.log:
            options.log.write(json.dumps(scores) + "\n")
            options.log.flush()
        return scores

    with contextlib.ExitStack() as stack:
        for daemon in daemons:
            stack.callback(close_quietly, daemon)
        pool = ThreadPoolExecutor(len(daemons))
        stack.callback(pool.shutdown, cancel_futures=True)
        for daemon in pool.map(harness.Daemon.start, daemons):
            idle.put(daemon)
        print("lgctl learn", *options.flags, "on", daemons[0].call("status")["device"])
        return list(pool.map(take_turn, sorted(runs, key=lambda run: -run.text.stat().st_size)))


def seed_list(text: str) -> list[int | None]:
    return [None if seed == "default" else int(seed) for seed in text.split(",")]


def parse_options() -> tuple[argparse.Namespace, Data, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", default="all", help="with commas: treebanks' names; small, "
                        "medium, large; six, others, tuned, untuned, treebanks, sizes, all")
    parser.add_argument("--seeds", type=seed_list, default="1,2,3",
                        help="with commas; `default` passes no seed")
    parser.add_argument("--jobs", type=int, default=max((os.cpu_count() or 1) * 3 // 4, 1),
                        help="how many daemons learn at once")
    parser.add_argument("--log", type=argparse.FileType("w"),
                        help="a file that gets a line of JSON as each run ends")
    parser.add_argument("folder", type=Path, help="the data")
    parser.add_argument("flags", nargs="*", default=DEFAULT_FLAGS,
                        help=f"after --, for `lgctl learn` in place of {' '.join(DEFAULT_FLAGS)}")
    options = parser.parse_args()
    data = Data(options.folder)
    if not data.treebanks:
        parser.error(f"no .conllu files in {options.folder}, or in its folder `treebanks`")
    groups = data.groups()
    if unknown := [name for name in options.rows.split(",") if not groups.get(name)]:
        parser.error(f"{options.folder} has no data for {', '.join(unknown)}")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    return options, data, [row for name in options.rows.split(",") for row in groups[name]]


def main() -> None:
    options, data, rows = parse_options()
    harness.PATIENCE = LONGEST_RUN
    # The small text is its treebank's own, and so is learned once for both rows.
    learned = {row: SIZES_SCORED_ON if row == "small" else row for row in rows}
    with tempfile.TemporaryDirectory() as folder:
        texts = {row: data.write_text(row, Path(folder)) for row in set(learned.values())}
        runs = [Run(row, seed, text, data.treebanks[SIZES_SCORED_ON if row in SIZES else row])
                for row, text in texts.items() for seed in options.seeds]
        results = measure_all(runs, data, options)
    by_row: Rows = {row: [scores for scores in results if scores["row"] == name]
                    for row, name in learned.items()}
    print_tables({row: by_row[row] for row in by_row if row not in SIZES},
                 {row: by_row[row] for row in by_row if row in SIZES})
    sys.exit(any("failed" in scores for scores in results))


if __name__ == "__main__":
    main()
