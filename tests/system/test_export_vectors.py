"""Dense word vectors."""

import itertools

import numpy
import pytest
from sample import sentences

KINDS = (["the", "a"], ["cat", "dog", "fox", "owl"], ["saw", "bit", "fed"])


def vectors_of(text):
    heading, *rows = (line.split(" ") for line in text.splitlines())
    assert list(map(int, heading)) == [len(rows), len(rows[0]) - 1]
    return {word: numpy.array(values, float) for word, *values in rows}


def test_words_of_a_kind_are_nearest_and_rare_ones_are_left_out_with_a_word(lgctl):
    lgctl.submit(sentences(500) + "the zebra\n")
    done = lgctl.run("export", "vectors", "-")
    vectors = vectors_of(done.stdout)
    assert sorted(vectors) == sorted(sum(KINDS, [])) and "--min-count): 1" in done.stderr
    assert [vector @ vector for vector in vectors.values()] == pytest.approx([1] * 9, abs=1e-3)
    few = vectors_of(lgctl.text("export", "vectors", "--dimensions", 3, "-"))
    for one, other in itertools.combinations(few, 2):
        assert (few[one] @ few[other] > 0.9) == any({one, other} <= set(kind) for kind in KINDS)
    assert "zebra" in vectors_of(lgctl.text("export", "vectors", "--min-count", 1, "-"))


def test_the_order_of_the_text_changes_no_byte(new_lgctl):
    forwards, backwards = new_lgctl(), new_lgctl()
    forwards.submit(sentences(100))
    backwards.submit("".join(reversed(sentences(100).splitlines(True))))
    command = ("export", "vectors", "--dimensions", 8, "-")
    assert forwards.text(*command) == backwards.text(*command)


def test_refusals_name_their_cause(lgctl):
    lgctl.submit("one\ntwo\n")
    assert "lower --min-count" in lgctl.run("export", "vectors", "-").stderr
    assert "at most 1024" in lgctl.run("export", "vectors", "--dimensions", 2000, "-").stderr
    lonely = vectors_of(lgctl.text("export", "vectors", "--min-count", 1, "--dimensions", 2, "-"))
    assert [list(vector) for vector in lonely.values()] == [[0, 0], [0, 0]]


def test_the_help_points_from_word2vec_to_vectors(lgctl):
    assert "take vectors, since word2vec" in " ".join(lgctl.text("export", "--help").split())
