"""Every count of a whole corpus equals an independent one, however the text arrives."""

import math
import random
import struct

import pytest
from corpora import english, exported, generated, lines, marginals, pair_counts, word_counts
from inputs import counts, counts_after, write


@pytest.fixture(scope="module")
def sentences():
    return english() or generated(5000)


@pytest.fixture(scope="module")
def pairs(sentences):
    return pair_counts(sentences)


@pytest.fixture(scope="module")
def model(daemon, sentences):
    lgctl = daemon.lgctl("counted")
    lgctl.submit(lines(sentences))
    yield lgctl
    lgctl("drop", "counted")


def test_every_word_and_pair_count_is_exact(model, sentences, pairs):
    words = word_counts(sentences)
    listed = model("vocab", "--limit", 100000)["words"]
    assert {row["folded"]: row["count"] for row in listed} == words
    assert exported(model, "pairs") == pairs
    status = model("status")
    assert [status[key] for key in ("sentences", "tokens", "words", "pairs")] == [
        len(sentences), words.total(), len(words), len(pairs)]


def test_every_marginal_is_exact(daemon, model, pairs):
    tables = ["symbol_names", "left_totals", "right_totals"]
    cursor = daemon.call("export_open", {"tables": tables}, model.model)["cursor"]
    names, *sides = (daemon.call("export_read", {"cursor": cursor, "table": table},
                                 model.model)["data"] for table in tables)
    daemon.call("export_close", {"cursor": cursor}, model.model)
    for side, expected in zip(sides, marginals(pairs)):
        totals = zip(names.decode().split("\0"), struct.iter_unpack("<Q", side))
        assert {word: total for word, (total,) in totals if total} == expected


def test_thousands_of_pairs_are_looked_up_at_once(model, pairs):
    lefts, rights = marginals(pairs)
    total = pairs.total()
    seen = random.Random(1).sample(sorted(pairs), 3000)
    asked = seen + [(right, left) for left, right in seen]
    rows = model("pairs", "-", input=lines(asked) + "no-such-word .\n")["pairs"]
    assert rows.pop() == {"left": "no-such-word", "right": ".", "count": 0, "mi": None,
                          "known": False}
    assert [(row["left"], row["right"]) for row in rows] == asked
    for row, (left, right) in zip(rows, asked):
        count = pairs[left, right]
        mi = math.log2(count * total / lefts[left] / rights[right]) if count else None
        assert (row["count"], row["mi"], row["known"]) == (count, pytest.approx(mi), True)

    left, right = seen[0]
    assert model("pair", "--", left, right) == {
        "grammar": None,
        "left": left, "right": right, "count": pairs[left, right], "mi": rows[0]["mi"],
        "left_total": lefts[left], "right_total": rights[right], "pair_total": total}


def test_the_digest_is_the_same_for_any_batches_and_order(model, new_lgctl, sentences, tmp_path):
    expected = counts(model)
    path = write(tmp_path / "whole", lines(sentences))
    assert counts_after(new_lgctl(), "--tokenized", "--batch-size", 30000, path) == expected

    mixed, lgctl = random.Random(1).sample(sentences, len(sentences)), new_lgctl()
    for part in mixed[:1], mixed[1:1000], mixed[1000:]:
        assert counts(lgctl)["digest"] != expected["digest"]
        lgctl.submit(lines(part))
    assert counts(lgctl) == expected


def test_the_digest_tells_word_order_but_not_case(new_lgctl):
    first, shouted, turned = (counts_after(new_lgctl(), "-", input=text)["digest"]
                              for text in ["go home", "GO Home", "home go"])
    assert first == shouted != turned
