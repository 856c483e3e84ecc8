"""Corpora as lists of sentences, and plain counts of them that share nothing with lgd."""

import lzma
import unicodedata
from collections import Counter

from artificial_language import Language
from harness import ROOT

WINDOW = 6
USUAL_CHARACTERS = str.maketrans("’ʼ‘´＇‐‑", "'''''--")


def english():
    """The words of the English Web Treebank; None without the public data."""
    path = ROOT.parent / "shared/data/treebanks/en-ewt.conllu.xz"
    if not path.exists():
        return None
    with lzma.open(path, "rt", encoding="utf-8") as file:
        blocks = file.read().strip().split("\n\n")
    return [[row.split("\t")[1] for row in block.split("\n")] for block in blocks]


def generated(count, seed=1):
    """Sentences of the artificial language, with a capital at the start."""
    sentences = [[word for word, _, _ in sentence] for sentence in Language(seed).sentences(count)]
    return [[first.title(), *rest] for first, *rest in sentences]


def lines(sentences):
    return "".join(" ".join(sentence) + "\n" for sentence in sentences)


def fold(word):
    if any(map(str.isalnum, word)):
        word = word.translate(USUAL_CHARACTERS)
    return unicodedata.normalize("NFC", word.casefold())


def word_counts(sentences):
    return Counter(fold(word) for sentence in sentences for word in sentence)


def pair_counts(sentences, name=fold):
    named = ([name(word) for word in sentence] for sentence in sentences)
    return Counter((left, right) for words in named for place, left in enumerate(words, 1)
                   for right in words[place:place + WINDOW])


def marginals(pairs):
    lefts, rights = Counter(), Counter()
    for (left, right), count in pairs.items():
        lefts[left] += count
        rights[right] += count
    return lefts, rights


def section_counts(parses, name=fold):
    """Cuts each (words, links from 1) into sections: (head, connectors in sentence order)."""
    sections = Counter()
    for words, links in parses:
        partners = [[] for _ in words]
        for one, other in links:
            partners[one - 1].append(other - 1)
            partners[other - 1].append(one - 1)
        for place, word in enumerate(words):
            sections[name(word), " ".join(name(words[other]) + "-+"[other > place]
                                          for other in sorted(partners[place]))] += 1
    return sections


def printed_parses(lgctl, sentences, *flags):
    """Each sentence's words and links, as `parse` prints them in ULL."""
    text = lgctl.text("parse", "--tokenized", "--format", "ull", *flags, input=lines(sentences))
    blocks = [[line.split(" ") for line in block.split("\n")] for block in text.split("\n\n")[:-1]]
    return [(words, [(int(link[0]), int(link[2])) for link in links if link[0] != "0"])
            for words, *links in blocks]


def exported(lgctl, table, *flags):
    """The `pairs` or `sections` table: each row's count by its first two columns."""
    rows = [line.split("\t") for line in lgctl.text("export", table, "-", *flags).split("\n")[1:-1]]
    counts = {(row[0], row[1]): int(row[2]) for row in rows}
    assert len(counts) == len(rows)
    return counts
