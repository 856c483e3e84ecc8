"""Prints the runs' scores as Markdown tables. A cell is the mean over the seeds and, in brackets,
the distance from the lowest seed to the highest."""

import statistics
from collections.abc import Sequence

from measures import Scores

# The treebanks that the learner's constants were chosen on.
FIRST_SIX = ("en-brown", "en-ewt", "et-edt", "fr-sequoia", "ja-gsd", "pt-bosque")
ALSO_TUNED = ("ar-pud", "da-ddt", "fa-perdt", "ko-kaist", "tr-boun", "ur-udtb", "zh-gsd")

HEADINGS = {"learned_tokens": "Tokens", "many_to_one": "Many-to-one", "v_measure": "V-measure",
            "links": "Links", "adjacent": "Next word", "crossing": "Crossing", "rounds": "Rounds",
            "seconds": "Seconds", "blimp": "BLiMP", "ws353": "ws353", "men": "men",
            "ws353_missing": "Left out of ws353", "men_missing": "Left out of men"}
SCORES = ("many_to_one", "v_measure", "links", "adjacent")
DETAILS = ("learned_tokens", *SCORES, "crossing", "rounds", "seconds")
JUDGEMENTS = ("blimp", "ws353", "men", "ws353_missing", "men_missing")
DECIMALS = {"learned_tokens": 0, "ws353": 3, "men": 3, "ws353_missing": 0, "men_missing": 0}

Rows = dict[str, list[Scores]]


def mean(runs: Sequence[Scores], column: str) -> float | None:
    values = [run[column] for run in runs if column in run]
    return statistics.fmean(values) if values else None


def cell(runs: Sequence[Scores], column: str) -> str:
    by_seed = (mean([run for run in runs if run["seed"] == seed], column)
               for seed in {run["seed"] for run in runs})
    values = [value for value in by_seed if value is not None]
    if not values:
        return "-"
    decimals, spread = DECIMALS.get(column, 1), max(values) - min(values)
    text = f"{statistics.fmean(values):,.{decimals}f}"
    return f"{text} ({spread:.{decimals}f})" if spread and column != "seconds" else text


def print_table(title: str, columns: Sequence[str], rows: Rows) -> None:
    lines = [[name, *(cell(runs, column) for column in columns)] for name, runs in rows.items()
             if any(column in run for run in runs for column in columns)]
    if not lines:
        return
    lines.insert(0, [title, *(HEADINGS[column] for column in columns)])
    first, *widths = (max(map(len, texts)) for texts in zip(*lines))
    lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
    print()
    for name, *texts in lines:
        print("|", " | ".join([name.ljust(first), *map(str.rjust, texts, widths)]), "|")


def groups_of(treebanks: Rows) -> Rows:
    others = [name for name in treebanks if name not in FIRST_SIX]
    groups = {"The first six": [name for name in treebanks if name in FIRST_SIX],
              "The others": others,
              "- tuned on": [name for name in others if name in ALSO_TUNED],
              "- not tuned on": [name for name in others if name not in ALSO_TUNED]}
    return {f"{title} ({len(names)})": [run for name in names for run in treebanks[name]]
            for title, names in groups.items()}


def print_tables(treebanks: Rows, sizes: Rows) -> None:
    print_table("Treebank", DETAILS, treebanks)
    print_table("Means", SCORES, groups_of(treebanks))
    print_table("English text", DETAILS, sizes)
    print_table("English text", JUDGEMENTS, sizes)
