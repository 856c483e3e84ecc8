"""Reads the public data, and measures a learned model against it through lgctl."""

import gzip
import io
import lzma
import statistics
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy
from harness import Lgctl

Scores = dict[str, Any]
COMPRESSIONS = ("", ".gz", ".xz")


def find_files(folder: Path, suffix: str) -> dict[str, Path]:
    """The folder's files that are called NAME + suffix, compressed or not, by NAME."""
    return {path.name.removesuffix(suffix + compression): path
            for path in sorted(folder.glob("*")) for compression in COMPRESSIONS
            if path.name.endswith(suffix + compression)}


def read_text(path: Path) -> str:
    data = path.read_bytes()
    if path.suffix in COMPRESSIONS[1:]:
        data = lzma.decompress(data) if path.suffix == ".xz" else gzip.decompress(data)
    return data.decode("utf-8-sig")


def read_rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in read_text(path).splitlines() if line.strip()]


def bare_text(treebank: Path) -> str:
    """The words alone, one sentence a line: all that the learner gets to see."""
    sentences: list[list[str]] = [[]]
    for line in io.StringIO(read_text(treebank), newline=None):
        columns = line.split("\t")
        if columns[0].isdigit():
            sentences[-1].append("_".join(columns[1].split()) or "_")
        elif not line.strip():
            sentences.append([])
    return "".join(" ".join(words) + "\n" for words in sentences if words)


def judge_pairs(lgctl: Lgctl, pairs: Path) -> float:
    """The percentage of pairs whose good sentence takes fewer bits. A tie counts as half."""
    text = "".join(f"{good}\n{bad}\n" for *_, good, bad in read_rows(pairs))
    scored = lgctl("score", "--tokenized", "-", input=text)["sentences"]
    bits = [sentence["bits"] for sentence in scored]
    return 100 * statistics.fmean(0.5 if good == bad else float(good < bad)
                                  for good, bad in zip(bits[::2], bits[1::2], strict=True))


def read_vectors(path: Path, wanted: set[str]) -> dict[str, list[float]]:
    """The wanted words' rows of a file in word2vec's text format."""
    with path.open(encoding="utf-8", newline="\n") as lines:
        next(lines)
        rows = (line.partition(" ") for line in lines)
        return {word: list(map(float, rest.split())) for word, _, rest in rows if word in wanted}


def cosine(one: Sequence[float], other: Sequence[float]) -> float:
    lengths = numpy.linalg.norm(one) * numpy.linalg.norm(other)
    return float(numpy.dot(one, other) / lengths) if lengths else 0


def ranks(values: Iterable[float]) -> list[float]:
    """Equal values share the mean of their ranks."""
    _, places, counts = numpy.unique(list(values), return_inverse=True, return_counts=True)
    return list((numpy.cumsum(counts) - (counts - 1) / 2)[places])


def judge_vectors(lgctl: Lgctl, rating_files: dict[str, Path]) -> Scores:
    """Spearman's correlation of cosines with each file's ratings. Pairs with a word that has no
    vector are left out, and counted under NAME_missing."""
    ratings = {name: [(one.lower(), other.lower(), float(rating))
                      for one, other, rating in read_rows(path)]
               for name, path in rating_files.items()}
    with tempfile.TemporaryDirectory() as folder:
        lgctl("export", "vectors", Path(folder, "vectors"))
        vectors = read_vectors(Path(folder, "vectors"), {
            word for rows in ratings.values() for one, other, _ in rows for word in (one, other)})
    scores: Scores = {}
    for name, rows in ratings.items():
        known = [(cosine(vectors[one], vectors[other]), rating) for one, other, rating in rows
                 if one in vectors and other in vectors]
        scores[f"{name}_missing"] = len(rows) - len(known)
        if len(known) > 1:
            scores[name] = statistics.correlation(*map(ranks, zip(*known)))
    return scores
