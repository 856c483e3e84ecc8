"""Times every stage on a tokenized corpus, beside its floor and its baseline, as Markdown."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import applying
import exporting
import harness
import ingesting
import stages
import waiting
from rows import Bench

PARTS: dict[str, Callable[[Bench], None]] = {
    "submit": ingesting.submit,
    "gzip": ingesting.from_gzip,
    "exchange": ingesting.exchange,
    "sizes": ingesting.other_sizes,
    "context": ingesting.context,
    "large": ingesting.large,
    "cpu": ingesting.on_the_cpu,
    "export": exporting.export,
    "apply": applying.apply,
    "cpu-tag": applying.tag_on_the_cpu,
    "sentences": applying.sentences,
    "stages": stages.stages,
    "network": stages.network,
    "serving": waiting.serving,
    "news": waiting.news,
    "waiting": waiting.waiting,
    "restarts": waiting.restarts,
}
LONGEST_COMMAND = 24 * 3600  # seconds: on a CPU, learning outlasts the system tests' patience
PROGRAMS = ("glove", "clustercat", "word2vec", "gensim-python", "prototypes", "atomspace-gpu",
            "torch-python", "udpipe")


def existing_path(name: str) -> Path | None:
    """A baseline that is not there counts as not named, and prints as missing."""
    return Path(name).absolute() if Path(name).exists() else None


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog="See tests/bench/README.md.")
    for name in ("corpus", "--large-corpus", "--small-corpus", "--treebank"):
        parser.add_argument(name, type=lambda text: existing_path(text) or
                            parser.error(f"there is no file {text}"))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--runs", type=int, default=3)
    for name in PROGRAMS:
        parser.add_argument(f"--{name}", type=existing_path)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    harness.PATIENCE = LONGEST_COMMAND
    with tempfile.TemporaryDirectory(prefix="lgd-bench-") as directory:
        bench = Bench(options.corpus, options.runs, Path(directory), options)
        for part in options.parts:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
