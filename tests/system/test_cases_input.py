"""Kinds of input that have gone wrong in similar tools."""

import resource

import pytest
from inputs import counts, counts_after, parsed_words, write


def test_case_repeated_word_pairs_with_itself(lgctl):
    lgctl.submit("go home go\n")
    for left, right in [("go", "home"), ("home", "go"), ("go", "go")]:
        assert lgctl("pair", left, right)["count"] == 1
    assert counts(lgctl)["pairs"] == 3


def test_case_repeated_word_has_a_section_for_each_place(lgctl, tmp_path):
    lgctl("submit", "--parses", write(tmp_path / "a.ull", "a b a\n1 a 2 b\n2 b 3 a\n"))
    found = {row["section"]: row["count"] for row in lgctl("sections", "a")["sections"]}
    assert found == {"b+": 1, "b-": 1}


def test_case_huge_line_is_reported_and_spares_its_neighbours(lgctl, tmp_path):
    path = write(tmp_path / "huge.txt", "the cat sat\n" + "x y " * 50000 + "\nthe dog ran\n")
    done = lgctl.run("submit", "--tokenized", path)
    assert done.returncode == 0
    assert "huge.txt: 1 sentence is too long to parse" in done.stderr
    assert counts(lgctl)["tokens"] == 100006
    assert lgctl("learn", "--classes", 2)["long_sentences"] == 1
    parses = lgctl("parse", "--tokenized", path)["sentences"]
    assert [(len(parse["links"]), parse["too_long"]) for parse in parses] == [
        (2, False), (0, True), (2, False)]


def test_case_backslash_and_quote_survive_restarts_and_an_export(start_daemon, tmp_path):
    daemon = start_daemon()
    lgctl = daemon.lgctl()
    lgctl.submit('a\\b " c\n')
    before = counts(lgctl)
    for _ in range(3):
        daemon.kill()
        daemon.start()
        assert counts(lgctl) == before
    lgctl("export", "pairs", tmp_path / "pairs.tsv")
    rows = [line.split(b"\t")[:2] for line in (tmp_path / "pairs.tsv").read_bytes().splitlines()]
    assert [b"a\\b", b'"'] in rows


def test_case_tokenized_line_is_one_sentence(lgctl):
    lgctl.submit("a b\n")
    line = "Dr. No left . Why ?"
    assert parsed_words(lgctl, "--tokenized", "-", input=line) == [line.split()]


def test_case_punctuation_comes_off_raw_words_only(new_lgctl):
    raw, tokenized = new_lgctl(), new_lgctl()
    assert counts_after(raw, "-", input="cat, cat. cat")["words"] == len(["cat", ",", "."])
    assert raw("pair", "cat", ",")["count"] == 1
    assert raw.run("pair", "cat,", "cat.").returncode == 4
    assert counts_after(tokenized, "--tokenized", "-", input="cat, cat. cat")["words"] == 3
    assert tokenized("pair", "cat,", "cat.")["count"] == 1


@pytest.mark.parametrize("mode", [["--tokenized"], []])
def test_case_no_pair_spans_files(new_lgctl, tmp_path, mode):
    one, two = write(tmp_path / "one", "a b"), write(tmp_path / "two", "c d")
    together, piped, apart = new_lgctl(), new_lgctl(), new_lgctl()
    expected = counts_after(together, *mode, one, two)
    assert (expected["sentences"], expected["pairs"]) == (2, 2)
    assert counts_after(piped, *mode, "-", input="a b\n\nc d") == expected
    apart("submit", *mode, one)
    assert counts_after(apart, *mode, two) == expected


def test_case_many_files_with_few_descriptors(lgctl, tmp_path):
    paths = [write(tmp_path / f"{number}.txt", f"word w{number}") for number in range(200)]
    done = lgctl.run("submit", "--tokenized", *paths,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    assert done.returncode == 0, done.stderr
    assert counts(lgctl)["words"] == 201


@pytest.mark.parametrize("mode", [["--tokenized"], []])
def test_case_long_word_stays_whole(lgctl, mode):
    word = "é" * 1000
    assert counts_after(lgctl, *mode, "--batch-size", 100, "-", input=f"a {word} b")["tokens"] == 3
    assert lgctl("pair", word, "b")["count"] == 1


@pytest.mark.parametrize("mode", [["--tokenized"], []])
def test_case_other_tools_special_words_are_ordinary(lgctl, mode):
    assert counts_after(lgctl, *mode, "-", input="<s> <unk> LEFT-WALL </s>")["words"] == 4
    assert lgctl("pair", "<unk>", "LEFT-WALL")["count"] == 1


def test_case_ull_loads_with_and_without_scores(new_lgctl, tmp_path):
    plain, scored = new_lgctl(), new_lgctl()
    text = "3 cats sat\n0 ###LEFT-WALL### 3 sat{}\n1 3 2 cats{}\n2 cats 3 sat{}\n"
    plain("submit", "--parses", write(tmp_path / "plain.ull", text.format("", "", "")))
    scored("submit", "--parses", write(tmp_path / "scored.ull", text.format(" 1", " -2.5", " 0")))
    for lgctl in plain, scored:
        assert [row["section"] for row in lgctl("sections", "cats")["sections"]] == ["3- sat+"]
