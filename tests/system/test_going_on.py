"""`learn` goes on from the classes that stand, and their names follow them."""

import collections
import itertools

import pytest
from artificial_language import Language, as_text

SENTENCES = Language().sentences(1000)
TOKENS = collections.Counter(as_text(SENTENCES).split())


def learn(lgctl, *flags, sentences=(), classes=16):
    """Returns each word's class."""
    if sentences:
        lgctl.submit(as_text(sentences))
    lgctl("learn", "--recipe", "exchange", "--classes", classes, *flags)
    return names(lgctl)


def names(lgctl):
    return {word: each["class"] for each in lgctl("classes", "--words", 100000)["classes"]
            for word in each["words"]}


def kept(before, after):
    """The share of tokens whose class has the name that it had."""
    return (sum(TOKENS[word] for word, name in before.items() if after[word] == name)
            / sum(TOKENS[word] for word in before))


def groups(classes):
    return {frozenset(word for word in classes if classes[word] == name)
            for name in set(classes.values())}


@pytest.fixture(scope="module")
def afresh(daemon):
    return learn(daemon.lgctl("afresh"), sentences=SENTENCES)


def test_small_steps_rename_few_tokens_each(lgctl, afresh):
    before = learn(lgctl, sentences=SENTENCES[:920])
    for start in range(920, 1000, 20):
        after = learn(lgctl, sentences=SENTENCES[start:start + 20])
        assert kept(before, after) >= 0.95 and len(set(after.values())) <= 16
        before = after
    assert learn(lgctl) == before != afresh
    assert learn(lgctl, "--fresh") == afresh


def test_a_large_step_reaches_the_fresh_classes_under_the_old_names(lgctl, afresh):
    before = learn(lgctl, sentences=SENTENCES[:900])
    after = learn(lgctl, sentences=SENTENCES[900:])
    assert groups(after) == groups(afresh) and kept(before, after) > 0.7


def test_text_that_replaces_as_much_other_text_counts_as_new(lgctl, afresh):
    lgctl.submit(as_text(SENTENCES[:900]))
    lgctl.submit(as_text(Language(seed=2).sentences(100)), "--source", "other")
    learn(lgctl)
    lgctl("forget", "other")
    assert groups(learn(lgctl, sentences=SENTENCES[900:])) == groups(afresh)


def test_changing_the_count_keeps_names_and_reuses_none(lgctl):
    first = learn(lgctl, sentences=SENTENCES)
    fewer = learn(lgctl, classes=9)
    more = learn(lgctl, classes=16)
    retired = set(first.values()) - set(fewer.values())
    assert len(set(fewer.values())) == 9 and len(set(more.values())) == 16
    assert kept(first, fewer) > 0.6 and kept(fewer, more) > 0.6
    assert len(retired) >= 7 and not retired & set(more.values())


@pytest.mark.parametrize("recipe", ["exchange", "cosine"])
def test_a_users_names_follow_their_classes(lgctl, recipe):
    tags = {word: tag for word, tag, _ in itertools.chain(*SENTENCES[:900])}
    lgctl.submit(as_text(SENTENCES[:900]))
    lgctl("substitute", "-", input="".join(f"{word}\t{tag}\n" for word, tag in tags.items()))
    lgctl.submit(as_text(SENTENCES[900:]))
    lgctl("learn", "--recipe", recipe, "--classes", 8, "--rounds", 1)
    assert kept(tags, names(lgctl)) > 0.7


def test_a_seed_is_repeatable_and_another_gives_other_classes(lgctl, afresh):
    seeded = learn(lgctl, "--seed", 7, sentences=SENTENCES)
    assert groups(seeded) != groups(afresh)
    assert learn(lgctl, "--fresh", "--seed", 7) == seeded == learn(lgctl)
    learn(lgctl, "--fresh")
    assert groups(learn(lgctl, "--seed", 7)) == groups(seeded)


def test_a_page_of_text_gets_a_few_real_classes(lgctl):
    kinds = [["the", "a", "this"], ["dog", "cat", "girl", "boy", "bird", "horse"],
             ["sees", "likes", "hears", "finds"]]
    phrases = [" ".join(pair) for pair in itertools.product(*kinds[:2])]
    lgctl.submit("".join(f"{phrases[at % 18]} {kinds[2][at % 4]} {phrases[at * 7 // 3 % 18]} .\n"
                         for at in range(20)))
    notes = lgctl("learn", "--recipe", "exchange")["notes"]
    found = groups(names(lgctl))
    assert f"supports only {len(found)} classes" in notes[-1]
    assert 4 <= len(found) <= 7
    assert all(any(group <= set(kind) for kind in [*kinds, ["."]]) for group in found)
