"""The learner recovers a generated language's classes and links from its bare text."""

import pytest
from artificial_language import Language, as_conllu, as_text
from sample import sentences


@pytest.fixture(scope="module")
def scores(daemon, tmp_path_factory):
    """On sentences that the learner has not seen."""
    language = Language()
    lgctl = daemon.lgctl("artificial")
    lgctl("learn", "--tokenized", "--classes", 10, "-", input=as_text(language.sentences(3000)))
    gold = tmp_path_factory.mktemp("artificial") / "gold.conllu"
    gold.write_text(as_conllu(language.sentences(500)))
    return lgctl("eval", gold)


def test_classes_are_recovered(scores):
    assert scores["many_to_one"] >= 95
    assert scores["v_measure"] >= 85


def test_links_are_recovered(scores):
    assert scores["links"] >= 85
    assert scores["links"] >= scores["adjacent"] + 20
    assert scores["crossing"] == 0


def test_links_from_one_page_beat_the_next_word(lgctl, tmp_path):
    page = Language().sentences(60)
    lgctl("learn", "--tokenized", "-", input=as_text(page))
    (tmp_path / "gold.conllu").write_text(as_conllu(page))
    scores = lgctl("eval", tmp_path / "gold.conllu")
    assert scores["links"] >= scores["adjacent"] + 5


def test_few_classes_are_not_spent_on_single_common_words(lgctl):
    lgctl("learn", "--tokenized", "--classes", 3, "-", input=sentences(300))
    assert sorted(sorted(each["words"]) for each in lgctl("classes")["classes"]) == [
        ["a", "the"], ["bit", "fed", "saw"], ["cat", "dog", "fox", "owl"]]
