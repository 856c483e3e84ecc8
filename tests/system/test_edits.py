"""`name` and `move` change only what they name, can be undone, and last."""

import pytest
from artificial_language import Language, as_text

TEXT = as_text(Language().sentences(400))
NEW_TEXT = "".join(f"{line} zork{number}ing\n"
                   for number, line in enumerate(TEXT.splitlines()[:60]))
QUICK = ("--recipe", "exchange", "--classes", 12)


def classes(lgctl):
    return {row["folded"]: row["class"] for row in lgctl("vocab", "--limit", 100000)["words"]}


def tags(lgctl):
    return [pair for sentence in lgctl("tag", "--tokenized", "-", input=NEW_TEXT)["sentences"]
            for pair in zip(sentence["words"], sentence["classes"])]


def parses(lgctl):
    return lgctl.text("parse", "--tokenized", "--format", "ull", "-", input=NEW_TEXT)


def two_words(lgctl):
    """The commonest word, and the commonest of another class."""
    known = classes(lgctl)
    first = next(iter(known))
    return first, next(word for word in known if known[word] != known[first])


def refusal(lgctl, *arguments, input=None):
    done = lgctl.run(*arguments, input=input)
    return done.returncode, done.stderr


@pytest.fixture
def learned(lgctl):
    lgctl.submit(TEXT)
    lgctl("learn", *QUICK)
    return lgctl


def test_a_name_changes_nothing_else(learned):
    word, other = two_words(learned)
    before, links, old = tags(learned), parses(learned), classes(learned)[word]
    assert learned("name", word, "NOUN")["edits"] == [
        {"edit": 1, "kind": "name", "word": word, "from": old, "to": "NOUN", "class": "NOUN"}]
    assert tags(learned) == [(each, "NOUN" if tag == old else tag) for each, tag in before]
    assert parses(learned) == links

    assert refusal(learned, "name", other, "NOUN")[0] == 3
    assert refusal(learned, "name", other, "two words")[0] == 3
    assert refusal(learned, "name", "C999", "X")[0] == 4
    theirs = classes(learned)[other]
    learned("name", "--file", "-", input=f"Class,Name\nNOUN,{theirs}\n{theirs},NOUN\n")
    assert (classes(learned)[word], classes(learned)[other]) == (theirs, "NOUN")
    learned("unedit", "--all")
    assert tags(learned) == before


def test_a_move_changes_one_word_and_is_undone_alone(learned):
    word, other = two_words(learned)
    known, before, links = classes(learned), tags(learned), parses(learned)
    status, message = refusal(learned, "move", word, "OWN")
    assert status == 4 and "--new" in message
    learned("move", word, "OWN", "--new")
    assert tags(learned) == [(each, "OWN" if each.lower() == word else tag) for each, tag in before]
    assert parses(learned) == links
    learned("move", other, word)
    learned("move", word, known[other])
    assert classes(learned) == {**known, word: known[other], other: "OWN"}

    learned("unedit", 1)
    assert [(edit["edit"], edit["from"]) for edit in learned("edits")["edits"]] == [
        (2, known[other]), (3, known[word])]
    learned("unedit", 2)
    assert classes(learned) == {**known, word: known[other]}
    assert refusal(learned, "unedit", 2)[0] == 4
    learned("unedit")
    assert (tags(learned), parses(learned)) == (before, links)
    assert learned("status")["classes"] == len(set(known.values()))


def test_a_file_of_moves_counts_whole_or_not_at_all(learned):
    word, other = two_words(learned)
    known = classes(learned)
    assert refusal(learned, "move", "--file", "-", input=f"{word}\t{other}\n{other}\tNO\n")[0] == 4
    assert learned("edits")["total"] == 0
    result = learned("move", "--file", "-", input=f"{word}\t{other}\nnowhere\t{other}\n")
    assert (result["made"], result["unknown"]) == (1, ["nowhere"])
    assert classes(learned) == {**known, word: known[other]}


@pytest.mark.parametrize("flags", [
    ("--recipe", "exchange", "--classes", 8), ("--recipe", "exchange", "--classes", 12, "--fresh"),
    ("--recipe", "cosine", "--classes", 12), ("--keep-classes",),
    ("--recipe", "context", "--classes", 12, "--fresh", "--rounds", 2)], ids=str)
def test_edits_last_through_learning(learned, flags):
    word, other = two_words(learned)
    rare = list(classes(learned))[-1]
    learned("name", other, "VERB")
    learned("move", word, "VERB")
    learned("move", rare, "OWN", "--new")
    result = learned("learn", *flags)
    assert [classes(learned)[each] for each in (word, other, rare)] == ["VERB", "VERB", "OWN"]
    assert {tag for each, tag in tags(learned) if each.lower() == word} == {"VERB"}
    assert learned("edits")["total"] == 3
    if "exchange" in flags:
        assert result["classes"] <= flags[3]


def test_edits_last_through_restarts_files_and_forgetting(start_daemon, tmp_path):
    daemon = start_daemon()
    lgctl, shipped = daemon.lgctl(), daemon.lgctl("shipped")
    lgctl.submit(TEXT)
    lgctl("learn", *QUICK)
    word, other = two_words(lgctl)
    lgctl.submit(f"{word} secretword\n", "--source", "late")
    lgctl("name", other, "VERB")
    lgctl("move", "--new", "--file", "-", input=f"{word}\tOWN\nsecretword\tVERB\n")
    edits, tagged = lgctl("edits")["edits"], tags(lgctl)
    daemon.stop()
    daemon.start()
    assert (lgctl("edits")["edits"], tags(lgctl)) == (edits, tagged)

    lgctl("export", "grammar", tmp_path / "file")
    shipped("import", tmp_path / "file")
    assert (shipped("edits")["edits"], tags(shipped)) == (edits, tagged)
    shipped("unedit", 2)
    assert classes(shipped)[word] == edits[1]["from"]

    lgctl("backup", tmp_path / "backup")
    restored = daemon.lgctl("restored")
    restored("restore", tmp_path / "backup")
    assert (restored("edits")["edits"], tags(restored)) == (edits, tagged)

    lgctl("forget", "late")
    assert (lgctl("edits")["edits"], tags(lgctl)) == (edits[:2], tagged)
    lgctl("export", "grammar", tmp_path / "file")
    assert b"secretword" not in (tmp_path / "file").read_bytes()


def test_a_proposal_keeps_edits_and_a_small_file_says_what_it_replaces(learned):
    word, other = two_words(learned)
    learned("name", other, "VERB")
    learned("move", word, "VERB")
    learned("cluster", "--recipe", "cosine", "--classes", 10)
    learned("substitute")
    assert classes(learned)[word] == "VERB"
    notes = " ".join(learned("substitute", "-", input=f"{word}\tX\n")["notes"])
    assert "replaces all" in notes and "`move" in notes and "dropped" in notes
    learned("substitute", "--undo")
    assert learned("edits")["total"] == 2


def test_a_small_file_is_announced_before_the_job_starts(learned):
    before = classes(learned)
    done = learned.run("substitute", "--detach", "-", input=f"{next(iter(before))}\tX\n")
    assert done.returncode == 0 and f"12 classes of {len(before)} words" in done.stderr
    assert "move --file" in done.stderr


def test_a_name_that_a_format_would_misread_is_refused_or_noted(learned):
    word, other = two_words(learned)
    assert refusal(learned, "name", word, "_")[0] == 3
    assert refusal(learned, "move", "--new", word, "_")[0] == 3
    assert "last slash" in learned("name", other, "N/V")["notes"][0]
    assert "backslash" in learned("name", word, "É|]")["notes"][0]
    hits = learned("search", "[E\u0301\\|\\]]")["count"]
    assert hits == learned("rules", "E\u0301|]")["classes"][0]["count"] > 0
    status, warnings = refusal(learned, "substitute", "-", input=f"{word}\t_\n")
    assert status == 0 and "is called _" in warnings
