"""Grammars as published things: ids, pinning, the kept list, rollback and watch."""

import json
import subprocess

import pytest
from harness import PATIENCE, request
from sample import batch, refusal, sentences

TEXT = "the cat saw a dog\n"


def put_in(lgctl, name):
    """Publishes a grammar in which `the` has a class of that name, and gives its id."""
    return lgctl("substitute", "-", input=f"the\t{name}\ncat\tNOUN\n")["grammar"]


def class_of_the(lgctl, *flags):
    return lgctl("class", "the", *flags)["class"]


@pytest.fixture
def model(lgctl):
    lgctl.submit(sentences(200))
    return lgctl


def test_every_answer_names_its_grammar(model):
    assert model("status")["grammar"] is None
    assert model("parse", "--text", TEXT)["grammar"] is None
    learned = model("learn", "--classes", 3)["grammar"]
    assert len(learned) == 12
    for command in (["status"], ["classes"], ["tag", "--text", TEXT], ["parse", "-"]):
        assert model(*command, input=TEXT)["grammar"] == learned
    model("cluster", "--classes", 2)
    model.submit(TEXT)
    assert model("status")["grammar"] == learned


def test_a_kept_grammar_can_be_pinned(model):
    unlearned = model("parse", "--text", TEXT)
    first, second = put_in(model, "FIRST"), put_in(model, "SECOND")
    assert class_of_the(model, "--grammar", first) == "FIRST"
    assert model.text("tag", "--grammar", first, "-", input="the cat\n") == "the/FIRST cat/NOUN\n"
    assert model("parse", "--grammar", "none", "--text", TEXT) == unlearned
    assert (class_of_the(model), model("status")["grammar"]) == ("SECOND", second)
    failed = model.run("classes", "--grammar", "abcdefabcdef")
    assert failed.returncode == 4 and "keeps no grammar" in failed.stderr


def test_a_long_tag_ends_by_its_first_grammar_even_if_that_is_kept_no_longer(start_daemon):
    lgctl = start_daemon({"grammars_kept": 2}).lgctl()
    lgctl.submit(sentences(50))
    put_in(lgctl, "FIRST")
    with subprocess.Popen(lgctl.command("tag", "--tokenized", "-"), stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as tagging:
        for name in ("A", "B", "C", "D"):
            print("the cat", file=tagging.stdin, flush=True)
            assert tagging.stdout.readline() == "the/FIRST cat/NOUN\n"
            put_in(lgctl, name)
        tagging.stdin.close()
        assert tagging.wait(PATIENCE) == 0
    assert len(lgctl("grammars")["grammars"]) == 2


def test_the_list_says_what_made_each_and_what_changed(model):
    learned = model("learn", "--classes", 3, "--recipe", "exchange")["grammar"]
    first, second = put_in(model, "FIRST"), put_in(model, "SECOND")
    rows = model("grammars")["grammars"]
    assert [(row["grammar"], row["parent"], row["made_by"], row["current"]) for row in rows] == [
        (learned, None, "learn", False), (first, learned, "substitute", False),
        (second, first, "substitute", True)]
    assert (rows[0]["settings"]["classes"], rows[0]["tokens"], rows[0]["new_words"]) == (3, 1000, 9)
    assert (rows[2]["words_changed"], rows[2]["tokens_changed"]) == (
        1, sentences(200).split().count("the"))


def test_rollback_goes_back_and_forth_and_survives_a_kill(start_daemon):
    daemon = start_daemon()
    lgctl = daemon.lgctl()
    lgctl.submit(sentences(50))
    first, second = put_in(lgctl, "FIRST"), put_in(lgctl, "SECOND")
    lgctl.submit("a new word\n")
    digest = lgctl("status")["digest"]
    assert lgctl("rollback", first) == {"grammar": first, "previous": second}
    daemon.kill()
    daemon.start()
    status = lgctl("status")
    assert (status["grammar"], status["digest"], class_of_the(lgctl)) == (first, digest, "FIRST")
    lgctl("rollback", second)
    assert class_of_the(lgctl) == "SECOND"
    refusal("unknown_name", daemon.call, "rollback", {"grammar": ""})
    lgctl("rollback", "none")
    assert lgctl("status")["classes"] == 0


def test_watch_tells_of_each_new_grammar_and_of_nothing_else(daemon, model):
    with subprocess.Popen(model.command("--json", "watch", "--after", "none", "--count", 3),
                          stdout=subprocess.PIPE, text=True) as watching:
        def heard():
            return json.loads(watching.stdout.readline())["grammar"]

        model.submit(TEXT)
        first = put_in(model, "FIRST")
        assert heard() == first
        assert put_in(model, "SECOND") == heard()
        model("rollback", first)
        assert heard() == first
        assert watching.wait(PATIENCE) == 0
    quiet = daemon.call("watch", {"after": first, "timeout_ms": 1}, model.model)
    assert (quiet["grammar"], quiet["changed"]) == (first, False)


def test_a_watcher_hears_of_a_drop(daemon):
    daemon.call("submit", batch(TEXT), "watched")
    with daemon.wire() as wire:
        wire.send(request("watch", {"after": "none", "timeout_ms": 600000}, "watched"))
        daemon.call("drop", model="watched")
        assert wire.receive()["error"]["code"] == "unknown_name"
