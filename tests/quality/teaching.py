"""Teaches each treebank's model a few of its sentences, and prints its scores: see
daemon/learn/teach/README.md."""

import argparse
import contextlib
import io
import random
import statistics
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "system"))
import harness  # noqa: E402
from measures import bare_text, find_files, read_text  # noqa: E402

Sentence = tuple[str, ...]  # its words' lines
Figures = tuple[float, ...]

TUNED_ON = ("en-ewt", "et-edt", "pt-bosque", "tr-boun", "ur-udtb", "zh-gsd")
SIZES = (20, 100)
MOST_TESTED = 1000
SUGGESTION_ROUNDS = (400, 800, 1200, 1600, 2000)  # the lesson's words after each
RANDOM_CHOICES = 3
LONGEST_RUN = 3600  # seconds


def read_sentences(treebank: Path) -> list[Sentence]:
    blocks = (block.split("\n") for block in read_text(treebank).split("\n\n"))
    sentences = (tuple(line for line in block if line.split("\t")[0].isdigit()) for block in blocks)
    return [sentence for sentence in sentences if sentence]


def as_conllu(sentences: Sequence[Sentence]) -> str:
    return "".join("\n".join(sentence) + "\n\n" for sentence in sentences)


def words_of(sentence: Sentence) -> tuple[str, ...]:
    return tuple("_".join(line.split("\t")[1].split()) for line in sentence)


def spread(sentences: Sequence[Sentence], count: int) -> Sequence[Sentence]:
    return sentences[::max(1, len(sentences) // count)][:count]


def teach(lgctl: harness.Lgctl, lesson: Sequence[Sentence]) -> float:
    """Returns the seconds that it took."""
    start = time.monotonic()
    lgctl("teach", "--replace", "-", input=as_conllu(lesson))
    return time.monotonic() - start


def score(lgctl: harness.Lgctl, lesson: Sequence[Sentence], test: Sequence[Sentence]) -> Figures:
    seconds = teach(lgctl, lesson)
    scores = lgctl("eval", "-", input=as_conllu(test))
    return scores["upos"], scores["uas"], scores["las"], seconds


def score_sizes(lgctl: harness.Lgctl, sentences: Sequence[Sentence]) -> list[Figures]:
    test = spread(sentences[1::2], MOST_TESTED)
    return [score(lgctl, spread(sentences[::2], size), test) for size in SIZES]


def suggested_lesson(lgctl: harness.Lgctl, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Annotates what `suggest` asks for, round by round, by copying from the treebank."""
    by_words = {words_of(sentence): sentence for sentence in sentences}
    lesson: list[Sentence] = []
    for words in SUGGESTION_ROUNDS:
        if lesson:
            teach(lgctl, lesson)
        asked = lgctl("suggest", "--words", words - sum(map(len, lesson)))["sentences"]
        lesson += filter(None, (by_words.get(tuple(each["words"])) for each in asked))
    return lesson


def random_lesson(sentences: Sequence[Sentence], words: int, seed: int) -> list[Sentence]:
    lesson: list[Sentence] = []
    for sentence in random.Random(seed).sample(sentences, len(sentences)):
        if words > 0:
            lesson.append(sentence)
        words -= len(sentence)
    return lesson


def score_suggestions(lgctl: harness.Lgctl, sentences: Sequence[Sentence]) -> list[Figures]:
    """Random lessons have at least as many words, and no lesson's sentence is tested."""
    suggested = suggested_lesson(lgctl, sentences)
    chance = [random_lesson(sentences, sum(map(len, suggested)), seed)
              for seed in range(RANDOM_CHOICES)]
    taught = {words_of(sentence) for lesson in (suggested, *chance) for sentence in lesson}
    test = spread([each for each in sentences if words_of(each) not in taught], MOST_TESTED)
    return [mean([score(lgctl, lesson, test) for lesson in chance]), score(lgctl, suggested, test)]


def mean(rows: Sequence[Figures]) -> Figures:
    return tuple(map(statistics.fmean, zip(*rows)))


def measure(treebank: Path, options: argparse.Namespace) -> list[Figures]:
    """Only the treebank's words are learned from."""
    daemon = harness.Daemon()
    try:
        lgctl = daemon.start().lgctl()
        lgctl("learn", "--tokenized", *options.flags, "-", input=bare_text(treebank))
        return (score_suggestions if options.suggest else score_sizes)(lgctl,
                                                                       read_sentences(treebank))
    finally:
        daemon.close()


def print_row(name: str, cells: Sequence[Figures]) -> None:
    texts = (f"{upos:.1f} / {uas:.1f} / {las:.1f} | {seconds:.1f}"
             for upos, uas, las, seconds in cells)
    print(f"| {name} |", " | ".join(texts), "|", file=sys.__stdout__, flush=True)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=lambda text: text.replace(",", " ").split(),
                        help="the treebanks' names, with commas; by default, all")
    parser.add_argument("--jobs", type=int, default=1, help="how many daemons to run at once")
    parser.add_argument("--suggest", action="store_true", help="compare `suggest` with chance")
    parser.add_argument("folder", type=Path, help="holds NAME.conllu, plain, .gz or .xz")
    parser.add_argument("flags", nargs="*", help="for `lgctl learn`, after --")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    harness.PATIENCE = LONGEST_RUN
    found = find_files(options.folder / "treebanks", ".conllu") or find_files(options.folder,
                                                                              ".conllu")
    names = options.rows or [name for name, path in found.items() if "\troot\t" in read_text(path)]
    if not names or set(names) - set(found):
        sys.exit(f"the treebanks in {options.folder} are: {' '.join(found) or 'none'}")
    headings = ("Random", "Suggested") if options.suggest else (f"{n} sentences" for n in SIZES)
    print("| Treebank |", *(f"{heading} | Seconds |" for heading in headings))
    print("|---|---|--:|---|--:|", flush=True)
    rows = {}
    # A daemon prints its log as it closes.
    with contextlib.redirect_stdout(io.StringIO()), ThreadPoolExecutor(options.jobs) as pool:
        for name, row in zip(names, pool.map(lambda name: measure(found[name], options), names)):
            print_row(name, row)
            rows[name] = row
    for title, is_tuned in ("Mean of those tuned on", True), ("Mean of the others", False):
        if group := [row for name, row in rows.items() if (name in TUNED_ON) == is_tuned]:
            print_row(title, [mean(cells) for cells in zip(*group)])


if __name__ == "__main__":
    main()
