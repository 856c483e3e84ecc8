"""The exchange recipe's scores on real treebanks must not fall."""

import sys

import pytest
from harness import ROOT

sys.path.append(str(ROOT / "tests" / "quality"))
import quality  # noqa: E402
import tables  # noqa: E402

# Many-to-one of the better of Brown clustering and ClusterCat, with 50 classes.
BEST_PEER = {"en-brown": 83.7, "en-ewt": 72.2, "et-edt": 53.8, "fr-sequoia": 75.0, "ja-gsd": 75.8,
             "pt-bosque": 75.2}
WITH_LINKS = sorted(set(BEST_PEER) - {"en-brown"})
# The default recipe starts from this one's grammar, and would take minutes: see `make quality`.
QUICK = ["--recipe=exchange"]


@pytest.fixture(scope="module")
def scores(daemon, shared):
    treebanks = quality.find_treebanks(shared / "data" / "treebanks")
    return {name: quality.learn_and_score(daemon.lgctl("quality"), treebanks[name], QUICK)
            for name in BEST_PEER}


@pytest.mark.parametrize("score, floor", [("many_to_one", 82), ("v_measure", 60), ("links", 57)])
def test_mean_stays_over_its_floor(scores, score, floor):
    assert tables.mean(list(scores.values()), score) >= floor


@pytest.mark.parametrize("name", BEST_PEER)
def test_classes_beat_both_peers_by_five_points(scores, name):
    assert scores[name]["classes"] <= 50
    assert scores[name]["many_to_one"] >= round(BEST_PEER[name] + 5, 1)


@pytest.mark.parametrize("name", ["en-ewt", "fr-sequoia"])
def test_more_classes_are_purer(scores, lgctl, shared, name):
    treebank = quality.find_treebanks(shared / "data" / "treebanks")[name]
    finer = quality.learn_and_score(lgctl, treebank, [*QUICK, "--classes=200"])
    assert finer["many_to_one"] > scores[name]["many_to_one"]


def test_links_beat_the_next_word_where_affixes_do_the_work_of_function_words(lgctl, shared):
    treebank = quality.find_treebanks(shared / "data" / "treebanks")["ko-kaist"]
    korean = quality.learn_and_score(lgctl, treebank, QUICK)
    assert korean["links"] > korean["adjacent"] + 1


@pytest.mark.parametrize("name", WITH_LINKS)
def test_links_beat_the_next_word_and_never_cross(scores, name):
    assert scores[name]["links"] > scores[name]["adjacent"]
    assert scores[name]["crossing"] == 0
