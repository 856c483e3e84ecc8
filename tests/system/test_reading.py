"""`search`, `rules` and `sketch`."""

import collections
import csv
import math
import re
import shlex
import subprocess

import pytest
from artificial_language import Language, as_conllu, as_text
from harness import ROOT
from test_upgrade import install

CORPUS = Language().sentences(200)
WORD = collections.Counter(word for sentence in CORPUS for word, tag, _ in sentence
                           if tag == "NOUN").most_common(1)[0][0]
ODD = ["*", "[", "]", "a*b", "a?b", "axb", "?", "|", "a|b", "{2}", "...", "\\", "[x]", "--", "é"]


def matches(lgctl, pattern, *flags):
    return [hit["match"] for hit in lgctl("search", *flags, "--", pattern)["hits"]]


def test_hits_have_their_context_source_and_line(lgctl, tmp_path):
    (tmp_path / "one.txt").write_text("The Cat sat.\n\nNo dog.\nA cat ran off.\n")
    (tmp_path / "two.txt").write_text("\nÉcoutez le cat\n")
    lgctl("submit", tmp_path / "one.txt", tmp_path / "two.txt")
    one, two = (str((tmp_path / name).resolve()) for name in ("one.txt", "two.txt"))
    hits = lgctl("search", "CAT", "--context", 2)["hits"]
    assert [[hit[key] for key in ("source", "line", "left", "match", "right")] for hit in hits] == [
        [one, 1, "The", "Cat", "sat ."], [one, 4, "A", "cat", "ran off"],
        [two, 2, "Écoutez le", "cat", ""]]
    assert lgctl.text("search", "cat", "--sort", "left").splitlines() == [
        "one.txt:4           A  cat  ran off .",
        "two.txt:2  Écoutez le  cat",
        "one.txt:1         The  Cat  sat ."]
    assert [(row["source"], row["line"]) for row in lgctl("examples", "cat")["examples"]] == [
        (one, 1), (one, 4), (two, 2)]
    assert matches(lgctl, "?COUT* ... cat") == ["Écoutez le cat"]
    assert matches(lgctl, "sat ... dog") == []
    assert lgctl("search", "* cat|dog", "--count")["count"] == 4
    assert lgctl("search", "cat|dog", "--count")["matches"][0] == {
        "match": "cat", "count": 3, "share": 0.75}
    assert "unicorn" in lgctl("search", "a unicorn")["notes"][0]


def test_any_word_can_be_searched_for(lgctl):
    lgctl.submit(" ".join(ODD) + "\n")
    for word in ODD:
        assert matches(lgctl, "".join("\\" + character for character in word)) == [word]
    assert matches(lgctl, "a?b") == ["a*b", "a?b", "axb", "a|b"]
    assert matches(lgctl, "? |") == ["? |"] and matches(lgctl, "[ ]") == ["[ ]"]


def test_a_wrong_pattern_is_explained(lgctl):
    assert lgctl("search", "*")["hits"] == []
    lgctl.submit("a b\n")
    lgctl("substitute", "-", input="a\tA\n")
    assert matches(lgctl, "A *") == matches(lgctl, "[A] b") == ["a b"]
    for pattern, status, cause in [
            (" ", 2, "needs a word"), ("...", 2, "three dots"), ("a {3,1} b", 2, "braces"),
            ("a{}", 2, "braces"), ("a [A", 2, "backslash"), ("a||b", 2, "backslash"),
            ("a\\", 2, "backslash"), ("a {0,63} b", 2, "64 words"), ("[B]", 4, "unknown class"),
            ("|".join(["a*"] * 17), 2, "at most 16")]:
        done = lgctl.run("search", pattern)
        assert done.returncode == status and cause in done.stderr, pattern


def test_pages_and_samples_are_stable_in_one_long_line(lgctl):
    lgctl.submit(as_text(CORPUS).replace("\n", " "))
    for flags in (["--sort", "right"], ["--sort", "random"], ["--sample", 30, "--sort", "left"]):
        whole = lgctl("search", ". {0,5} .", *flags, "--limit", 30)
        parts = [lgctl("search", ". {0,5} .", *flags, "--limit", 15, "--offset", offset)["hits"]
                 for offset in (0, 15)]
        assert parts[0] + parts[1] == whole["hits"] and len(whole["hits"]) == 30
        assert whole["count"] == sum(len(sentence) <= 6 for sentence in CORPUS[1:])
    assert matches(lgctl, "*", "--sample", 9) != matches(lgctl, "*", "--sample", 9, "--seed", 1)
    sketch = lgctl("sketch", WORD)
    assert sketch["collocates"] == [] and "no parse" in sketch["notes"][0]


def test_text_of_the_first_format_is_searched(start_daemon):
    daemon = start_daemon(started=False)
    install(daemon)
    hit = daemon.start().call("search", {"pattern": "baker sold"})["hits"][0]
    assert (hit["sentence"], hit["left"], hit["line"]) == (2, "The", None)
    assert hit["source"] == daemon.call("sources")["sources"][0]["source"]


def links_of(lgctl):
    """Each parsed word as (word, class, relation, side of its head, head, head's class)."""
    for parse in lgctl("parse", "--tokenized", "-", input=as_text(CORPUS))["sentences"]:
        relations = parse.get("relations") or [None] * len(parse["words"])
        for place, head in enumerate(parse["heads"]):
            side = None if head == 0 else "left" if head <= place else "right"
            yield (parse["words"][place], parse["classes"][place], relations[place], side,
                   parse["words"][head - 1], parse["classes"][head - 1])


@pytest.mark.parametrize("is_taught", [False, True])
def test_rules_and_sketches_follow_the_parses_and_new_text(lgctl, is_taught):
    lgctl.submit(as_text(CORPUS[:150]), "--source", "first")
    lgctl("learn", "--classes", 8, "--rounds", 1, "--recipe", "exchange")
    if is_taught:
        lgctl("teach", "-", input=as_conllu(CORPUS[:10]))
    assert "takes on its left" in lgctl.text("rules", WORD)
    lgctl.submit(as_text(CORPUS[150:]), "--source", "second")
    links = list(links_of(lgctl))

    result = lgctl("rules", "--top", 1000, "--min-share", 0.001)
    sizes = {row["class"]: row["count"] for row in result["classes"]}
    assert sizes == collections.Counter(link[1] for link in links)
    assert {(rule["class"], rule["relation"], rule["side"], rule["other"]): rule["count"]
            for rule in result["rules"] if rule["kind"] == "attaches"} == collections.Counter(
                (own, relation, side, other) for _, own, relation, side, _, other in links if side)
    for rule in result["rules"]:
        assert rule["share"] == pytest.approx(rule["count"] / sizes[rule["class"]])
        sentence = CORPUS[rule["line"] - 1 + 150 * (rule["source"] == "second")]
        assert " ".join(rule["words"]) in as_text([sentence])
    name = result["classes"][0]["class"]
    assert lgctl("search", f"[{name}]")["count"] == sizes[name]

    rows = lgctl("sketch", WORD, "--top", 1000, "--limit", 1000)["collocates"]
    assert {(row["side"], row["relation"] or row["class"], row["word"]): row["count"]
            for row in rows if row["role"] == "head"} == collections.Counter(
                (side, relation or other, head) for word, _, relation, side, head, other in links
                if word == WORD and side and head != ".")
    for row in rows:
        group = sum(other["count"] for other in rows if other["group"] == row["group"])
        both = group + sum(link[0] == row["word"] for link in links)
        assert row["logdice"] == pytest.approx(14 + math.log2(2 * row["count"] / both))
    assert lgctl.run("rules", "absent").returncode == lgctl.run("sketch", "absent").returncode == 4


def test_each_can_be_had_as_a_sheet(lgctl):
    lgctl.submit("a =1+1 b\n" * 3)
    lgctl("substitute", "-", input="a\tA\n=1+1\tF\nb\tA\n")
    for command, key, column in [(["search", "F"], "hits", "match"), (["rules"], "rules", "gloss"),
                                 (["sketch", "a"], "collocates", "word")]:
        rows = list(csv.DictReader(lgctl.text("--csv", *command).splitlines()))
        assert len(rows) == len(lgctl(*command)[key])
        assert "'=1+1" in [row[column] for row in rows]


def test_the_walk_through(lgctl, tmp_path):
    (tmp_path / "corpus.txt").write_text("".join(
        f"The {one} of the {other} said it {how}.\n" for one in ("king", "friend", "cook")
        for other in ("queen", "town", "duke") for how in ("sadly", "twice")))
    page = (ROOT / "client/examples/exploring.md").read_text()
    script = f'lgctl() {{ {shlex.join(lgctl.command())} "$@"; }}\n' + "".join(
        re.findall(r"```sh\n(.*?)```", page, re.S))
    printed = subprocess.check_output(["bash", "-ec", script], cwd=tmp_path, text=True)
    assert len(re.findall(r"^corpus.txt:\d+ +The \w+ of  +the", printed, re.M)) == 2 * 18
    assert re.search(r"^ +6 +0.333 +the king of$", printed, re.M) and "said (18 tokens)" in printed
    assert "<b>DET</b>" in (tmp_path / "report.html").read_text()
