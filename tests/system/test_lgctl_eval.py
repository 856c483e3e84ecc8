"""`lgctl eval`, against worked examples and against the reference scorer."""

import json
import lzma
import subprocess
import sys

import pytest
from artificial_language import Language, as_conllu, as_text
from harness import Lgctl
from scripted_daemon import ScriptedDaemon

GOLD = [("the", "DET", 3), ("old", "ADJ", 3), ("cat", "NOUN", 5), (",", "PUNCT", 5),
        ("sat", "VERB", 0)]


@pytest.fixture
def score_files(tmp_path):
    """Scores one text against another. This needs no daemon."""

    def score(gold, predicted):
        (tmp_path / "gold").write_text(gold)
        (tmp_path / "predicted").write_text(predicted)
        return Lgctl(f"ipc://{tmp_path}/none", "default").run(
            "--json", "eval", tmp_path / "gold", "--predicted", tmp_path / "predicted")

    return score


def test_a_worked_example(score_files):
    predicted = [("the", "A", 3), ("old", "A", 4), ("cat", "B", 4), (",", "C", 5), ("sat", "C", 0)]
    gold = "# text = x\n1-2\tthe_old" + "\t_" * 8 + "\n" + as_conllu([GOLD])
    # Entropies: tags and joint log 5 = 1.609, classes 1.055; V = 2 x 1.055 / 2.664.
    assert json.loads(score_files(gold, as_conllu([predicted], column=4)).stdout) == {
        "sentences": 1, "tokens": 5, "unparsed": 0, "gold_links": 3, "links": 33.3,
        "adjacent": 66.7, "crossing": 100, "classes": 3, "many_to_one": 60, "v_measure": 79.2,
        "uas": 60}


def test_tags_heads_and_relations_count_where_the_gold_has_them(score_files):
    def sentence(*rows):
        return "".join(f"{place}\tw\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
                       for place, (tag, head, relation) in enumerate(rows, 1))

    gold = sentence(("DET", 2, "det:poss"), ("NOUN", 3, "nsubj"), ("VERB", 0, "root"),
                    ("_", 3, "obj"), ("PUNCT", "_", "_"))
    predicted = sentence(("DET", 2, "det"), ("NOUN", 3, "nmod"), ("VERB", 0, "root"),
                         ("NOUN", 2, "obj"), ("SYM", 3, "punct"))
    result = json.loads(score_files(gold, predicted).stdout)
    assert (result["upos"], result["uas"], result["las"]) == (75, 75, 50)


def test_one_right_and_one_unparsed_sentence_recall_half(score_files):
    unparsed = [(word, tag, "_") for word, tag, _ in GOLD]
    done = score_files(as_conllu([GOLD, GOLD]), as_conllu([GOLD, unparsed]))
    assert (json.loads(done.stdout)["links"], json.loads(done.stdout)["unparsed"]) == (50, 1)
    assert "count as missed" in done.stderr


def test_ull_leaves_out_the_wall_and_punctuation(score_files):
    gold = "a b c .\n0 ###LEFT-WALL### 2 b\n1 a 2 b -0.5\n1 a 3 c 2\n3 c 4 . 1\n\n"
    result = json.loads(score_files(gold, "a b c .\n1 a 3 c\n2 b 3 c\n").stdout)
    assert (result["gold_links"], result["links"], result["adjacent"]) == (2, 50, 50)
    assert "many_to_one" not in result


@pytest.mark.parametrize("predicted, message", [
    ([GOLD], "ends after 1 sentence,"), ([GOLD, [("a", "X", 0)]], "sentence 2 has 5 words")])
def test_files_that_do_not_match_are_refused(score_files, predicted, message):
    done = score_files(as_conllu([GOLD, GOLD]), as_conllu(predicted))
    assert done.returncode == 3 and message in done.stderr


def test_more_links_than_a_tree_get_a_warning(score_files):
    gold = "a b c\n1 a 2 b\n2 b 3 c\n"
    assert "more links than a tree" not in score_files(gold, gold).stderr
    assert "more links than a tree" in score_files(gold, gold + "1 a 3 c\n").stderr


def test_only_the_words_reach_the_daemon():
    sentence = {"words": [word for word, _, _ in GOLD], "heads": [head for _, _, head in GOLD]}
    with ScriptedDaemon({"sentences": [sentence]}) as daemon:
        text = daemon.lgctl.text("eval", "-", input=as_conllu([GOLD]))
    assert [each["params"] for each in daemon.requests] == [
        {"text": b"the old cat , sat\n", "tokenized": True}]
    assert "links        100.0%" in text and "adjacent      66.7%" in text


def test_the_model_scores_as_its_printed_parses_do(lgctl, score_files):
    sentences = Language().sentences(200)
    lgctl("learn", "--tokenized", "--classes", 5, "-", input=as_text(sentences))
    parses = lgctl.text("parse", "--tokenized", "--format", "conllu", input=as_text(sentences))
    assert lgctl("eval", "-", input=as_conllu(sentences)) == json.loads(
        score_files(as_conllu(sentences), parses).stdout)


@pytest.mark.parametrize("parser", ["planar", "mst", "tmfg"])
def test_agrees_with_the_reference_scorer(lgctl, shared, tmp_path, parser):
    def reference(*arguments):
        return subprocess.check_output([sys.executable, shared / "tools" / "score", *arguments])

    treebank = lzma.decompress((shared / "data/treebanks/en-ewt.conllu.xz").read_bytes())
    gold, predicted = tmp_path / "gold.conllu", tmp_path / "predicted.conllu"
    gold.write_bytes(b"\n\n".join(treebank.split(b"\n\n")[:300]) + b"\n\n")
    text = reference("text", gold)
    lgctl("learn", "--tokenized", "--classes", 12, "-", input=text)
    predicted.write_text(lgctl.text("parse", "--tokenized", "--parser", parser, "--format",
                                    "conllu", input=text))
    expected = json.loads(reference(gold, predicted))
    scores = lgctl("eval", "--parser", parser, gold)
    assert len(expected) == 6 and {key: scores[key] for key in expected} == expected
