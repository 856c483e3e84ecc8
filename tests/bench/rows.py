"""What the benchmark's parts are given, and how they print their rows as Markdown."""

import argparse
import functools
import json
from dataclasses import dataclass
from pathlib import Path

import peers
import service
from harness import BUILD
from service import Figures, duration

TIMES = ("Stage", "Median", "Floor", "Baseline", "Faster by")
MEASURES = ("Measure", "Value")


@dataclass
class Bench:
    corpus: Path
    runs: int
    scratch: Path
    named: argparse.Namespace  # the other corpora and programs; None for those not named
    table: tuple[str, ...] = ()  # the titles of the table being printed

    @functools.cached_property
    def reading_floor(self) -> float:
        return service.socket_seconds(self.corpus)

    @functools.cached_property
    def network(self) -> Figures:
        """The corpus's context model: its shape, and lgd's times. Neither, if it gets none."""
        return peers.figures_of(BUILD / "bench-device", "--network", self.corpus)

    @functools.cached_property
    def torch_network(self) -> Figures:
        """torch's seconds for the same tasks; empty without it."""
        if not self.named.torch_python or "step" not in self.network:
            return {}
        script = Path(__file__).with_name("torch_network.py")
        return peers.figures_of(self.named.torch_python, script, json.dumps(self.network))

    def torch_seconds(self, task: str, places: int) -> float | None:
        seconds: float | None = self.torch_network.get(task)
        return seconds and seconds * places / self.network[task]["places"]

    def first_tokens(self, wanted: int) -> Path:
        """A file with the corpus's first sentences."""
        target = self.scratch / f"first-{wanted}.txt"
        with self.corpus.open("rb") as lines, target.open("wb") as output:
            while wanted > 0 and (line := lines.readline()):
                output.write(line)
                wanted -= len(line.split())
        return target

    def print_cells(self, titles: tuple[str, ...], *cells: str) -> None:
        if titles != self.table:
            print("\n| " + " | ".join(titles) + " |\n" + "|---" * len(titles) + "|")
            self.table = titles
        print("| " + " | ".join(cells) + " |", flush=True)

    def time(self, stage: str, seconds: float, floor: float | None = None, peer: str = "",
             peer_seconds: float | None = None, rate: tuple[float, str] | None = None) -> None:
        """`rate` is how many things the stage took, and their name."""
        speed = f", {rate[0] / seconds / 1e6:,.4g} M {rate[1]}/s" if rate else ""
        baseline = peer and f"{peer}: {duration(peer_seconds) if peer_seconds else 'missing'}"
        self.print_cells(TIMES, stage, duration(seconds) + speed, duration(floor) if floor else "",
                         baseline, f"{peer_seconds / seconds:,.1f}x" if peer_seconds else "")

    def measure(self, title: str, value: str) -> None:
        self.print_cells(MEASURES, title, value)
