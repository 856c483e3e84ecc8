"""`colloc`'s measures by word frequencies, against NLTK's collocation finder."""

import math

import pytest
from corpora import WINDOW, fold, generated, lines
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

SENTENCES = generated(150)
COMMON = fold(SENTENCES[0][1])


@pytest.fixture(scope="module")
def model(daemon):
    lgctl = daemon.lgctl("collocations")
    lgctl.submit(lines(SENTENCES))
    return lgctl


def finder(span):
    """None between the sentences keeps pairs from crossing them."""
    words = [word for sentence in SENTENCES for word in [*map(fold, sentence), *[None] * span]]
    return BigramCollocationFinder.from_words(words, window_size=span + 1)


def by_pair(result):
    return {(fold(row["left"]), fold(row["right"])): row for row in result["collocations"]}


@pytest.mark.parametrize("word", [[], [COMMON]], ids=["corpus", "word"])
@pytest.mark.parametrize("span, measure", [
    (1, "log-likelihood"), (3, "mi"), (WINDOW, "logdice"), (WINDOW + 2, "log-likelihood")])
def test_measures_and_their_order_are_nltks(model, word, span, measure):
    nltk, flags = finder(span), ["--measure", measure, "--limit", 100000]
    rows = by_pair(model("colloc", *word, "--span", span, *flags))
    assert {pair: row["count"] for pair, row in rows.items()} == {
        pair: count for pair, count in nltk.ngram_fd.items() if not word or COMMON in pair}
    for pair, row in rows.items():
        dice = nltk.score_ngram(BigramAssocMeasures.dice, *pair) * span
        assert [row["word_mi"], row["word_log_likelihood"], row["word_logdice"]] == pytest.approx([
            nltk.score_ngram(BigramAssocMeasures.pmi, *pair),
            nltk.score_ngram(BigramAssocMeasures.likelihood_ratio, *pair),
            14 + math.log2(dice)], abs=1e-6)
    scores = [row["word_" + measure.replace("-", "_")] for row in rows.values()]
    assert scores == [row["score"] for row in rows.values()]
    best = model("colloc", *word, "--span", span, "--measure", measure, "--limit", 5)
    assert [row["score"] for row in best["collocations"]] == pytest.approx(
        sorted(scores, reverse=True)[:5])

    for pair, row in by_pair(model("colloc", *word, *flags)).items():
        assert pair not in rows or rows[pair]["logdice"] == row["logdice"]


def test_a_bare_colloc_lists_set_phrases_and_the_method_keeps_its_defaults(lgctl, daemon):
    lgctl.submit("".join(f"a{n} b{n} New York , 12 % c{n}\n" for n in range(6)))
    assert list(by_pair(lgctl("colloc"))) == [("new", "york")]
    plain = daemon.call("colloc", model=lgctl.model)
    assert plain["total"] > 100 and "span" not in plain


def test_a_merged_model_has_the_spans_that_its_shards_counted(new_lgctl, tmp_path):
    worker, merged = new_lgctl(), new_lgctl()
    worker.submit("".join(f"a{n % 400} b{n // 400}\n" for n in range(100400)) + "x y\n" * 9)
    worker("export", "shard", tmp_path / "shard")
    merged("merge", tmp_path / "shard")
    for flags in [], ["--span", WINDOW]:
        assert merged("colloc", *flags) == worker("colloc", *flags)
    assert "only part of its text" in merged.run("colloc", "--span", 2).stderr
