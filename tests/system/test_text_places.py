"""Output that lines up with its input: lines, offsets, and prose that is cut."""

import json

import pytest


@pytest.fixture(scope="module")
def tagger(daemon):
    lgctl = daemon.lgctl("tagger")
    lgctl.submit("a cat sat .\na dog ran .\n")
    lgctl("substitute", "--complete", "-", input="a\tD\ncat\tN\ndog\tN\nsat\tV\nran\tV\n.\tP\n")
    return lgctl


def test_overlong_prose_is_cut_and_said_so(lgctl):
    text = "one more goat " * 100
    done = lgctl.run("submit", "-", input=text)
    assert "1 sentence was too long to parse, and cut" in done.stderr
    assert (lgctl("status")["tokens"], lgctl("status")["long_sentences"]) == (300, 0)
    parsed = lgctl("parse", "-", input=text)
    assert parsed["cut_sentences"] == 1 and all(piece["heads"] for piece in parsed["sentences"])
    assert len(lgctl("parse", "--tokenized", "-", input=text)["sentences"]) == 1


@pytest.mark.parametrize("flags", [["--tokenized"], [], ["--batch-size", 4]])
def test_one_line_comes_out_for_each_line_in(tagger, tmp_path, flags):
    first, second = tmp_path / "first.txt", tmp_path / "second.txt"
    first.write_bytes(b"\na cat . a dog\r\n \n\ncat\rran\n\n")
    second.write_bytes(b"\ndog")
    assert tagger.text("tag", "--keep-lines", *flags, first, second) == (
        "\na/D cat/N ./P a/D dog/N\n\n\ncat/N ran/V\n\n\ndog/N\n")
    assert tagger.text("tag", "--keep-lines", "--text", "cat\n\ndog\n\n") == "cat/N\n\ndog/N\n\n"


@pytest.mark.parametrize("command", ["tag", "parse"])
@pytest.mark.parametrize("size", [7, 1000])
def test_json_has_the_files_lines_and_offsets(tagger, tmp_path, command, size):
    path = tmp_path / "prose.txt"
    path.write_bytes("\n𐐀 cafe\u0301 sat. A _dog_\r\nran.\r\n\r\nA ca\u00adt\n".encode())
    text = path.read_text()
    found = [(sentence["line"], [text[start:end] for start, end in sentence["offsets"]])
             for sentence in tagger(command, "--batch-size", size, path)["sentences"]]
    assert found == [(2, ["𐐀", "cafe\u0301", "sat", "."]), (2, ["A", "dog", "ran", "."]),
                     (5, ["A", "ca\u00adt"])]
    by_line = tagger(command, "--document", "line", "--batch-size", size, path)["sentences"]
    assert [sentence["line"] for sentence in by_line] == [2, 2, 3, 5]


@pytest.mark.parametrize("size", [7, 1000])
def test_a_records_words_are_placed_in_its_text(tagger, tmp_path, size):
    records = ["A cat sat. A dog\nran.", "", "Zoë ran."]
    path = tmp_path / "records.jsonl"
    path.write_text("".join(json.dumps({"text": record}) + "\n" for record in records))
    sentences = tagger("tag", "--batch-size", size, path)["sentences"]
    assert [sentence["line"] for sentence in sentences] == [1, 1, 3]
    for sentence in sentences:
        record = records[sentence["line"] - 1]
        assert [record[start:end] for start, end in sentence["offsets"]] == sentence["words"]
    lines = tagger.text("tag", "--keep-lines", "--batch-size", size, path).splitlines()
    assert [len(line.split()) for line in lines] == [8, 0, 3]
