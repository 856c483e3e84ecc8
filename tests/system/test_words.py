"""The queries about words: vocab, class, tag, examples and colloc."""

import math

import pytest
from corpora import WINDOW, fold, generated, lines, marginals, pair_counts, word_counts
from harness import eventually
from nltk.metrics import BigramAssocMeasures

SENTENCES = generated(400)
WORDS = word_counts(SENTENCES)
PAIRS = pair_counts(SENTENCES)
LEFTS, RIGHTS = marginals(PAIRS)
COMMON, OTHER = [word for word, _ in WORDS.most_common(3) if word != "."]


@pytest.fixture(scope="module")
def model(daemon):
    lgctl = daemon.lgctl("explored")
    lgctl("learn", "--tokenized", "--classes", 8, "-", input=lines(SENTENCES))
    return lgctl


def all_pages(lgctl, key, size, *arguments):
    rows, offset = [], 0
    while offset is not None:
        page = lgctl(*arguments, "--limit", size, "--offset", offset)
        assert len(page[key]) == min(size, page["total"] - offset)
        rows, offset = rows + page[key], page["next"]
    assert len(rows) == page["total"]
    return rows


def test_vocab_lists_the_words_by_count_then_spelling(model):
    rows = all_pages(model, "words", 300, "vocab")
    assert [(row["folded"], row["count"]) for row in rows] == sorted(
        WORDS.items(), key=lambda item: (-item[1], item[0]))
    name = model("class", COMMON)["class"]
    for flags, is_kept in [(["--class", name], lambda row: row["class"] == name),
                           (["--prefix", "B"], lambda row: row["folded"].startswith("b")),
                           (["--min-count", 3], lambda row: row["count"] >= 3)]:
        assert all_pages(model, "words", 100, "vocab", *flags) == list(filter(is_kept, rows))
    assert model("vocab", "--offset", len(WORDS)) == {"words": [], "total": len(WORDS),
                                                      "next": None}
    assert "--offset 50" in model.run("vocab").stderr


def test_classes_class_and_tag_agree(model):
    classes = all_pages(model, "classes", 3, "classes", "--words", 100000)
    names = {fold(word): each["class"] for each in classes for word in each["words"]}
    assert names.keys() == WORDS.keys()
    assert sum(each["count"] for each in classes) == WORDS.total()
    assert model("class", COMMON.upper())["class"] == names[COMMON]
    coarse = model("classes", "--groups", 3)["classes"]
    assert len(coarse) == 3 and sum(each["size"] for each in coarse) == len(WORDS)

    tagged = model("tag", "--tokenized", input=lines(SENTENCES))["sentences"]
    assert [each["words"] for each in tagged] == SENTENCES
    assert all(name == names[fold(word)] for each in tagged
               for word, name in zip(each["words"], each["classes"]) if WORDS[fold(word)] >= 20)
    (unseen,) = model("tag", "--text", f"{COMMON} Zyzzyva.")["sentences"]
    guessed = model("class", "--guess", "Zyzzyva")
    assert {unseen["classes"][1], guessed["class"]} <= set(names.values()) and not guessed["known"]


def test_examples_show_a_word_or_a_pair(model):
    folded = [[fold(word) for word in sentence] for sentence in SENTENCES]
    rows = all_pages(model, "examples", 70, "examples", COMMON)
    assert [(row["sentence"], row["words"], row["matches"]) for row in rows] == [
        (number, SENTENCES[number - 1], [at for at, word in enumerate(words, 1) if word == COMMON])
        for number, words in enumerate(folded, 1) if COMMON in words]
    rows = all_pages(model, "examples", 70, "examples", COMMON, OTHER, "--max-words", 9)
    assert rows and [row["sentence"] for row in rows] == [
        number for number, words in enumerate(folded, 1) if len(words) <= 9 and any(
            word == COMMON and OTHER in words[at:at + WINDOW] for at, word in enumerate(words, 1))]


def scores(left, right):
    count, totals = PAIRS[left, right], (LEFTS[left], RIGHTS[right])
    return {"mi": BigramAssocMeasures.pmi(count, totals, PAIRS.total()),
            "log_likelihood": BigramAssocMeasures.likelihood_ratio(count, totals, PAIRS.total()),
            "logdice": 14 + math.log2(BigramAssocMeasures.dice(count, totals, PAIRS.total()))}


@pytest.mark.parametrize("measure", ["mi", "log-likelihood", "logdice"])
@pytest.mark.parametrize("flags, is_wanted", [
    ([COMMON], lambda pair: COMMON in pair),
    ([COMMON, "--side", "left"], lambda pair: pair[1] == COMMON),
    ([COMMON, "--side", "right", "--min-count", 2],
     lambda pair: pair[0] == COMMON and PAIRS[pair] >= 2),
    (["--min-count", 3], lambda pair: PAIRS[pair] >= 3),
], ids=["both", "left", "right", "corpus"])
def test_collocations_agree_with_nltk(model, measure, flags, is_wanted):
    rows = all_pages(model, "collocations", 200, "colloc", "--measure", measure, *flags)
    found = [(fold(row["left"]), fold(row["right"])) for row in rows]
    assert sorted(found) == sorted(filter(is_wanted, PAIRS))
    for row, pair in zip(rows, found):
        expected = scores(*pair)
        assert {key: row[key] for key in expected} == pytest.approx(expected, abs=1e-6)
        assert (row["count"], row["score"]) == (PAIRS[pair], row[measure.replace("-", "_")])
    # The device ranks in single precision.
    assert all(one["score"] > other["score"] - 1e-3 for one, other in zip(rows, rows[1:]))


@pytest.mark.parametrize("command", [
    ["pair", COMMON], ["sections"], ["sections", "--classes"], ["similar"], ["why", COMMON],
    ["class"], ["colloc"], ["examples"], ["examples", COMMON], ["cooccur"], ["cooccur", COMMON],
    ["vocab", "--class"]], ids=" ".join)
def test_an_unknown_word_has_its_own_exit_status(model, command):
    done = model.run(*command, "absent")
    assert (done.returncode, done.stdout) == (4, "") and '"absent"' in done.stderr


def test_pairs_are_read_from_an_export_and_quotes_stay_words(lgctl):
    lgctl.submit('" left right "x" ,\n')
    rows = lgctl("pairs", "-", input=lgctl.text("export", "pairs", "-"))["pairs"]
    assert [row["count"] for row in rows] == [1] * 10
    assert lgctl("pairs", "-", input="left right\n")["pairs"][0]["count"] == 1
    done = lgctl.run("pairs", "-", input="left right\n\none two three\n")
    assert done.returncode == 3 and "line 3: a line needs two words, not 3" in done.stderr


def test_apostrophes_count_alike(lgctl):
    lgctl.submit("we can’t and can't\n")
    assert lgctl("vocab", "--prefix", "can’")["words"][0]["word"] == "can't"
    assert lgctl("pair", "we", "can’t")["count"] == 2


def test_the_first_rules_suggest_the_other_apostrophe(lgctl):
    lgctl.submit("don’t and won't\n", "--rules-version", 1)
    assert 'the model has "don’t"' in lgctl.run("colloc", "don't").stderr
    assert "the model has \"won't\"" in lgctl.run("colloc", "won’t").stderr


def test_queries_answer_while_a_round_runs(lgctl):
    lgctl("learn", "--tokenized", "--classes", 8, "-", input=lines(SENTENCES))
    lgctl.submit(lines(generated(20000, seed=2)))
    queries = [["pair", COMMON, OTHER], ["colloc", COMMON], ["examples", COMMON], ["vocab"],
               ["cooccur", COMMON], ["class", COMMON], ["sections", COMMON], ["similar", COMMON],
               ["classes"], ["graph", "--size", 10], ["parse", "--text", f"{COMMON} {OTHER}"]]
    before = [lgctl(*query) for query in queries]
    job = lgctl("learn", "--classes", 2000, "--recipe", "exchange", "--detach")["job"]

    def state():
        return next(each["state"] for each in lgctl("jobs")["jobs"] if each["job"] == job)

    try:
        eventually(lambda: state() != "queued")
        assert [lgctl(*query) for query in queries] == before
        assert state() == "running"
    finally:
        lgctl("cancel", job)


def test_a_very_long_sentence_gives_a_bounded_example_and_report(lgctl, tmp_path):
    lgctl.submit("a b c d " * 10000 + "needle " + "d c b a " * 10000)
    result = lgctl("examples", "needle")
    (example,) = result["examples"]
    assert (len(example["words"]), example["sentence_words"]) == (1000, 80001)
    assert example["first_word"] + example["matches"][0] - 1 == 40001
    assert "1000 words around" in result["notes"][0]
    lgctl.submit("a " + "x" * 200000)
    lgctl("cluster", "--classes", 3)
    lgctl("substitute")
    assert lgctl("report", tmp_path / "page.html")["bytes"] < 100000
