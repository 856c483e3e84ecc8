"""What `learn` promises of its classes, parses and rounds, on the artificial language."""

import collections
import itertools
import random

import pytest
from artificial_language import Language, as_conllu, as_text

LANGUAGE = Language()
SENTENCES = LANGUAGE.sentences(1200)
TAGS = {word: tag for tag, words in LANGUAGE.words.items() for word in words}


def learn(lgctl, *flags, sentences=SENTENCES):
    return lgctl("learn", "--tokenized", *flags, "-", input=as_text(sentences))


def members(lgctl, *flags):
    return [each["words"] for each in lgctl("classes", "--words", 100000, *flags)["classes"]]


def scores(lgctl):
    return lgctl("eval", "-", input=as_conllu(SENTENCES))


def parses(lgctl, text):
    return lgctl("parse", "--tokenized", "-", input=text)["sentences"]


@pytest.fixture(scope="module")
def learned(daemon):
    lgctl = daemon.lgctl("learning")
    learn(lgctl, "--classes", 12)
    return lgctl


@pytest.mark.parametrize("count", [2, 100, 1000])
def test_every_word_gets_one_of_at_most_k_classes(lgctl, count):
    lgctl.submit(as_text(SENTENCES))
    lgctl("cluster", "--classes", count)
    lgctl("substitute")
    classes = members(lgctl)
    assert 0.9 * count <= len(classes) <= count and all(classes)
    assert sorted(itertools.chain(*classes)) == sorted(set(as_text(SENTENCES).split()))
    assert count == 2 or scores(lgctl)["many_to_one"] >= 95


def test_rare_and_unseen_words_are_classed_by_context(learned):
    kinds = {each["class"]: collections.Counter(map(TAGS.get, each["words"])).most_common(1)[0][0]
             for each in learned("classes", "--words", 20)["classes"]}
    seen = collections.Counter(as_text(SENTENCES).split())
    tagged = learned("tag", "--tokenized", "-",
                     input=as_text(SENTENCES + Language(seed=1).sentences(2400)[1200:]))
    for count in (0, 1):
        verdicts = [kinds[name] == TAGS[word] for sentence in tagged["sentences"]
                    for word, name in zip(sentence["words"], sentence["classes"])
                    if seen[word] == count]
        assert len(verdicts) > 100 and sum(verdicts) >= 0.9 * len(verdicts)


def test_an_unseen_word_alone_is_classed_by_its_spelling(lgctl):
    endings = {"VERB": "ing", "ADJ": "ous"}
    learn(lgctl, "--classes", 8, sentences=[
        [(word + endings.get(tag, ""), tag, head) for word, tag, head in sentence]
        for sentence in SENTENCES[:500]])
    for tag, ending in endings.items():
        known = lgctl("class", LANGUAGE.words[tag][0] + ending)
        assert lgctl("class", "--guess", "zorb" + ending)["class"] == known["class"]
    why = lgctl("why", *(word + "ing" for word in LANGUAGE.words["VERB"][:2]))
    assert "suffix -ing" in why["features"] and why["class"] == why["other_class"]
    assert why["connectors"]


def test_coarser_classes_nest_and_keep_the_kinds_apart(learned):
    cuts = {count: [set(words) for words in members(learned, "--groups", count)]
            for count in (12, 8, 3, 1)}
    for (_, finer), (count, coarser) in itertools.pairwise(cuts.items()):
        assert len(coarser) == count
        assert all(any(part <= whole for whole in coarser) for part in finer)
    homes = {next(place for place, group in enumerate(cuts[8]) if LANGUAGE.words[tag][0] in group)
             for tag in ("DET", "NOUN", "VERB", "PUNCT")}
    assert len(homes) == 4


def test_kept_classes_cannot_be_given_a_number(learned):
    done = learned.run("learn", "--keep-classes", "--classes", 5)
    assert done.returncode == 2 and "--keep-classes" in done.stderr


def test_punctuation_attaches_to_a_neighbour(learned):
    words = [word for word, _, _ in max(SENTENCES, key=len)[:-1]]
    marked = ["(", *words[:2], ")", ",", *words[2:4], "[", *words[4:], "]", "."]
    heads = parses(learned, " ".join(marked))[0]["heads"]
    for place, word in enumerate(marked, 1):
        if not word.isalpha():
            assert heads[place - 1] == (place + 1 if word in "([" else place - 1), word


def test_function_words_are_heads_only_without_the_bias(learned, lgctl):
    def share_of_function_heads(model):
        heads = [TAGS[each["words"][head - 1]] for each in parses(model, as_text(SENTENCES))
                 for word, head in zip(each["words"], each["heads"]) if head and word != "."]
        return sum(tag in ("DET", "ADP", "AUX") for tag in heads) / len(heads)

    learn(lgctl, "--classes", 12, "--no-head-bias")
    assert share_of_function_heads(learned) < 0.04 < 0.1 < share_of_function_heads(lgctl)


@pytest.mark.parametrize("recipe", ["exchange", "cosine"])
def test_the_same_text_in_any_order_gives_the_same_grammar(new_lgctl, recipe):
    first, second, sentences = new_lgctl(), new_lgctl(), SENTENCES[:300]
    flags = ("--classes", 9, "--recipe", recipe)
    shuffled = random.Random(3).sample(sentences, len(sentences))
    second.submit(as_text(shuffled[:100]))
    results = learn(first, *flags, sentences=sentences), learn(second, *flags,
                                                               sentences=shuffled[100:])
    assert results[0]["entropy"] == pytest.approx(results[1]["entropy"], abs=1e-9)
    assert members(first) == members(second)
    assert parses(first, as_text(SENTENCES)) == parses(second, as_text(SENTENCES))


def test_the_cosine_recipe_runs_rounds_while_the_entropy_falls(lgctl):
    result = learn(lgctl, "--classes", 12, "--recipe", "cosine")
    entropies = [each["entropy"] for each in result["rounds"]]
    assert all(later < earlier for earlier, later in itertools.pairwise(entropies))
    assert result["stopped"] == "the entropy stopped falling"
    assert scores(lgctl)["many_to_one"] >= 60
    limited = lgctl("learn", "--classes", 12, "--recipe", "cosine", "--rounds", 1)
    assert [each["entropy"] for each in limited["rounds"]] == pytest.approx(entropies[:1])
    assert limited["stopped"] == "the limit on rounds was reached"
