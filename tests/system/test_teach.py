"""`teach`, `unteach` and `suggest`, on a generated language."""

import os
import re
import subprocess

import pytest
from artificial_language import Language, as_text
from harness import BUILD, DEVICE, ROOT

LANGUAGE = Language()
CORPUS, UNSEEN = LANGUAGE.sentences(300), LANGUAGE.sentences(60)
LESSON = CORPUS[:16]
RELATIONS = {"DET": "det", "ADJ": "amod", "ADP": "case", "AUX": "aux:pass", "PUNCT": "punct",
             "VERB": "root"}


def relation(sentence, place):
    _, tag, head = sentence[place - 1]
    if tag in RELATIONS:
        return RELATIONS[tag]
    if any(other == ("ADP", place) for other in (word[1:] for word in sentence)):
        return "obl"
    return "nsubj" if place < head else "obj"


def row(place, word, tag="_", head="_", name="_"):
    return f"{place}\t{word}\t_\t{tag}\t_\t_\t{head}\t{name}\t_\t_\n"


def conllu(sentences, shown=lambda number, place: "tag head name"):
    """`shown` names the labels that a word keeps."""
    text = ""
    for number, sentence in enumerate(sentences):
        for place, (word, tag, head) in enumerate(sentence, 1):
            labels = {"tag": tag, "head": head, "name": relation(sentence, place)}
            text += row(place, word, **{key: labels[key] for key in shown(number, place).split()})
        text += "\n"
    return text


def learn(lgctl):
    lgctl("learn", "--tokenized", "--classes", 8, "--rounds", 1, "--recipe", "exchange", "-",
          input=as_text(CORPUS))
    return lgctl


def teach(lgctl, text, *flags):
    return lgctl("teach", *flags, "-", input=text)


def scores(lgctl):
    result = lgctl("eval", "-", input=conllu(UNSEEN))
    return result["upos"], result["uas"], result["las"]


def parses(lgctl, *flags):
    return lgctl("parse", "--tokenized", *flags, "-", input=as_text(UNSEEN))["sentences"]


@pytest.fixture
def learned(lgctl):
    return learn(lgctl)


def test_a_few_sentences_teach_tags_heads_and_relations(learned):
    own = parses(learned)
    words = sum(map(len, LESSON))
    result = teach(learned, conllu(LESSON))
    assert [result[key] for key in ("sentences", "tokens", "tagged", "attached", "related")] == [
        16, words, words, words, words - 16]
    assert result["notes"] == [] and min(scores(learned)) > 90

    taught = parses(learned)
    for sentence, before in zip(taught, own):
        heads = sentence["heads"]
        assert sentence["classes"] == before["classes"] and heads.count(0) == 1
        assert sentence["links"] == sorted(sorted((place, head))
                                           for place, head in enumerate(heads, 1) if head)
        assert [name == "root" for name in sentence["relations"]] == [head == 0 for head in heads]
    assert any("aux:pass" in sentence["relations"] for sentence in taught)
    assert parses(learned, "--untaught") == own
    by_mst = parses(learned, "--parser", "mst")[0]
    assert by_mst["upos"] == taught[0]["upos"] and "relations" not in by_mst

    text, first = as_text(LESSON[:1]), LESSON[0]
    assert learned.text("tag", "--tokenized", "-", input=text).split() == [
        f"{word}/{tag}" for word, tag, _ in first]
    lines = learned.text("parse", "--tokenized", "--format", "conllu", input=text).split("\n")[2:-2]
    assert [(each[3], each[6], each[7]) for each in (line.split("\t") for line in lines)] == [
        (tag, str(head), relation(first, place)) for place, (_, tag, head) in enumerate(first, 1)]
    long = learned("parse", "--tokenized", "-", input="a " * 257)["sentences"][0]
    assert (long["too_long"], long["heads"], len(long["upos"])) == (True, None, 257)


def test_lessons_add_up_in_any_order_and_can_be_undone(learned):
    untaught = parses(learned)
    teach(learned, conllu(LESSON[6:]) + conllu(LESSON[:1]).replace("PUNCT", "SYM"))
    half = parses(learned)
    result = teach(learned, conllu(LESSON[:6]))
    assert (result["sentences"], result["added"], result["replaced"]) == (16, 6, 1)
    whole = parses(learned)
    learned("teach", "--undo")
    assert parses(learned) == half
    assert teach(learned, conllu(LESSON[::-1]), "--replace")["sentences"] == 16
    assert parses(learned) == whole
    assert learned("unteach")["sentences"] == 16 and parses(learned) == untaught
    assert learned.run("unteach").stderr.endswith("this model has not been taught\n")


def test_what_was_taught_lasts_through_a_restart_and_new_classes(start_daemon):
    daemon = start_daemon()
    lgctl = daemon.lgctl()
    lgctl.submit(as_text(CORPUS))
    assert "no classes yet" in teach(lgctl, conllu(LESSON))["notes"][0]
    without_classes, before = scores(lgctl), parses(lgctl)
    daemon.kill()
    daemon.start()
    assert parses(lgctl) == before
    lgctl("learn", "--classes", 8, "--rounds", 1, "--recipe", "exchange")
    assert scores(lgctl)[0] > max(without_classes[0], 90)
    gold = {word: tag for sentence in CORPUS for word, tag, _ in sentence}
    lgctl("substitute", "-", input="".join(f"{word}\t{tag}s\n" for word, tag in gold.items()))
    assert min(scores(lgctl)) > 90


def test_the_conllu_of_tag_has_a_tree_once_the_model_is_taught(learned):
    lgctl, flags = learned, ("--format", "conllu", "--tokenized", "--text", as_text(UNSEEN[:2]))
    untaught, earlier = lgctl.text("tag", *flags), lgctl("status")["grammar"]
    assert "root" not in untaught
    teach(lgctl, conllu(LESSON))
    parsed = lgctl.text("parse", *flags)
    assert lgctl.text("tag", *flags) == parsed and parsed.count("\t0\troot\t") == 2
    assert lgctl.text("tag", "--no-heads", *flags) == re.sub(r"\t\d+\t\S+\t", "\t_\t_\t", parsed)
    assert lgctl.text("tag", "--untaught", *flags) == untaught
    assert lgctl.text("tag", "--grammar", earlier, *flags) == untaught


def test_tags_alone_keep_the_links_that_were_found(learned):
    own = parses(learned)
    assert "no heads" in teach(learned, conllu(LESSON, lambda *_: "tag"))["notes"][0]
    assert [each["heads"] for each in parses(learned)] == [each["heads"] for each in own]
    assert scores(learned)[0] > 90


def test_heads_alone_and_a_corpus_with_nothing_to_sample(lgctl):
    lgctl.submit("a " * 257)
    too_long = "".join(row(place, "a", head=place - 1) for place in range(1, 258))
    notes = teach(lgctl, conllu(LESSON, lambda *_: "head") + too_long)["notes"]
    assert "too long" in notes[1] and "no UPOS" in notes[-1]
    parsed = lgctl("parse", "--tokenized", "-", input=as_text(LESSON[:1]))["sentences"][0]
    assert lgctl("eval", "-", input=conllu(LESSON))["uas"] > 85
    assert set(parsed["upos"]) == {"X"} and set(parsed["relations"]) == {"dep", "root"}


def test_a_partial_and_untidy_lesson(learned):
    def shown(number, place):
        return ("tag", "tag head name", "head name", "tag head name")[(number + place) % 4]

    crossing = (row(1, "a", "det", 3, "DET") + row(2, "b", "Noun", 4, "subj")
                + row("2.1", "x") + row(3, "c", "NOUN", 4, "obj") + row(4, "d", "VERB", 0, "ROOT"))
    text = (f"# text = abcd\n{row('1-2', 'ab')}{crossing}\n{row(1, 'bare')}\n"
            f"{row(1, 'two', 'X', 0)}{row(2, 'roots', 'X', 0)}\n{conllu(CORPUS[:24], shown)}")
    result = teach(learned, text.replace("\n", "\r\n"))
    assert result["sentences"] == 26
    assert [note.rpartition(": ")[2] for note in result["notes"]] == ["1", "1", "subj"]
    assert min(scores(learned)) > 85


@pytest.mark.parametrize("text, message", [
    (row(1, "a", "X") + "\n# c\n" + row(1, "cat", "NN"), "line 4: word 1 (`cat`) has `NN`"),
    (row(1, "a", "X", 2) + row(2, "b", "X", 1), "they must form a tree"),
    (row(1, "a", "X", 2, "x" * 65) + row(2, "b", "X", 0), "too long for a relation"),
    (row(1, "a"), "no word has a UPOS or a HEAD"),
    ("# nothing\n", "holds no sentences"),
    ("just prose\n", "line 1: CoNLL-U has 10 fields"),
    ("".join(row(1, "a", "X", 2, f"r{n}") + row(2, "b", "X", 0) + "\n" for n in range(201)),
     "can have 200 relations"),
], ids=range(7))
def test_a_bad_lesson_is_refused_and_changes_nothing(lgctl, text, message):
    lgctl.submit("a b\n")
    done = lgctl.run("teach", "-", input=text)
    assert done.returncode == 3 and message in done.stderr
    assert "upos" not in lgctl("parse", "--text", "a b")["sentences"][0]


def test_suggestions_are_new_corpus_sentences_ready_to_correct(learned):
    corpus = [[word for word, _, _ in sentence] for sentence in CORPUS]
    first = [each["words"] for each in learned("suggest", "--sentences", 8)["sentences"]]
    assert len(first) == 8 and all(words in corpus for words in first)
    assert "no word has a UPOS" in learned.run("teach", "-", input=learned.text("suggest")).stderr

    teach(learned, conllu([CORPUS[corpus.index(words)] for words in first]))
    second = learned("suggest", "--words", 40)["sentences"]
    lengths = [len(each["words"]) for each in second]
    assert sum(lengths[:-1]) < 40 <= sum(lengths)
    assert not any(each["words"] in first for each in second)
    result = teach(learned, learned.text("suggest", "--words", 40))
    assert (result["added"], result["attached"]) == (len(second), result["tokens"])


def test_the_walk_through(lgctl, tmp_path):
    def prose(sentences):
        return "".join(line.capitalize().replace(" .", ".") for line in
                       as_text(sentences).splitlines(keepends=True))

    files = {"corpus.txt": prose(CORPUS[:250]), "more.txt": prose(CORPUS[250:]),
             "new.txt": prose(UNSEEN), "lesson.conllu": conllu(CORPUS[:25]),
             "test.conllu": conllu(UNSEEN)}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    page = (ROOT / "client/examples/parser.md").read_text()
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.S))
    environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}", "LGD_URL": lgctl.url,
                   "LGD_MODEL": lgctl.model}
    printed = subprocess.check_output(
        ["bash", "-ec", script.replace("--from", f"--device {DEVICE} --from")], cwd=tmp_path,
        env=environment, text=True)
    assert [float(score) > 80 for score in re.findall(r"^las +(.*)%", printed, re.M)] == [True] * 2
    parsed = lgctl("eval", tmp_path / "test.conllu", "--predicted", tmp_path / "new.conllu")
    assert parsed["las"] > 80
