"""Text as people save it, and the formats that corpora come in."""

import bz2
import gzip
import json
import lzma
import os
import pty
import random
import subprocess
import textwrap
import unicodedata

import pytest
from harness import RequestError
from inputs import counts, counts_after, parsed_words, random_lines, write

TEXT = "Dr. Müller’s café isn't open. We waited\nthere anyway.\n\nÇa va? Très bien!\n"


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


PACKINGS = [gzip.compress, lzma.compress, zstd, bz2.compress]
SAVED_FORMS = {
    "mark": TEXT.encode("utf-8-sig"),
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "utf-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "utf-16be": ("\ufeff" + TEXT).encode("utf-16-be"),
    "utf-32": TEXT.encode("utf-32"),
    "decomposed": unicodedata.normalize("NFD", TEXT),
    "no-break spaces": TEXT.replace(" ", "\u00a0"),
    "tabs": TEXT.replace(" ", "\t").replace("\n", " \t\n"),
    "blank lines": "\n\n" + TEXT.replace("\n\n", "\n\u00a0\n\n") + "\n\n",
    "no final newline": TEXT.rstrip(),
    "compressed utf-16": gzip.compress(TEXT.encode("utf-16")),
    **{f"packing {number}": pack(TEXT.encode()[:6]) + pack(TEXT.encode()[6:])
       for number, pack in enumerate(PACKINGS)},
}


def conllu(*rows):
    return "".join(f"{id}\t{form}\t_\tX\t_\t_\t{head}\t_\t_\t_\n" for id, form, head in rows) + "\n"


TREEBANK = ("# newdoc\n# text = It's 10 000\n"
            + conllu(("1-2", "It's", "_"), (1, "It", 3), (2, "'s", 3), (3, "10 000", 0))
            + conllu((1, "Go", 0), (1.1, "you", "_"), (2, "it", 1)))


@pytest.mark.parametrize("mode", [["--tokenized"], []])
def test_saved_forms_count_as_the_clean_file(new_lgctl, tmp_path, mode):
    expected = counts_after(new_lgctl(), *mode, "-", input=TEXT * len(SAVED_FORMS))
    for name, content in SAVED_FORMS.items():
        write(tmp_path / name, content)
    assert counts_after(new_lgctl(), *mode, tmp_path) == expected


@pytest.mark.parametrize("pack", PACKINGS)
def test_compressed_input_must_be_whole(lgctl, pack):
    data = pack(random_lines(500).encode())
    flipped = data[:200] + bytes([data[200] ^ 1]) + data[201:]
    later_streams = data + data[:8], data + b"?" + data[1:], pack(b"") + b"?" + data[1:]
    for damaged in data[:8], data[: len(data) // 2], data[:-1], flipped, *later_streams:
        done = lgctl.run("submit", "--tokenized", "-", input=damaged)
        assert done.returncode == 3
        assert "standard input" in done.stderr and "Nothing was taken" in done.stderr
    assert lgctl.submit(pack(b""))["tokens"] == 0
    assert lgctl.submit(data)["tokens"] == counts(lgctl)["tokens"] == 2500
    assert lgctl.submit(data + data)["tokens"] == 5000


def test_a_gzip_header_may_span_reads_and_zeros_may_pad_a_member(lgctl, tmp_path):
    member = gzip.compress(b"one two\n" * 40000)
    extra, name = b"\xff\xff" + b"x" * 0xffff, b"n" * 70000 + b"\0"
    with_fields = member[:3] + b"\x0c" + member[4:10] + extra + name + member[10:]
    path = write(tmp_path / "a.gz", with_fields + bytes(70000) + member + bytes(5))
    assert lgctl("submit", "--tokenized", path)["tokens"] == 160000


def test_a_large_compressed_file_is_read_ahead_to_its_end_or_its_fault(lgctl, new_lgctl, tmp_path):
    # Long words of noise keep the compressed file above a megabyte, with few tokens to count.
    noise = random.Random(1).randbytes
    text = "".join(f"the {noise(50).hex()}\n" for _ in range(30000))
    data = gzip.compress(text.encode(), 1)
    done = lgctl.run("submit", "--tokenized", write(tmp_path / "cut.gz", data[:-1]))
    assert done.returncode == 3 and "cut short" in done.stderr
    assert (counts_after(new_lgctl(), "--tokenized", write(tmp_path / "whole.gz", data))
            == counts_after(new_lgctl(), "--tokenized", "-", input=text))


def test_other_encodings_must_be_named(lgctl, new_lgctl, tmp_path):
    path = write(tmp_path / "old.txt", ("Hello.\n\n" + TEXT).encode("cp1252"))
    done = lgctl.run("submit", path)
    assert done.returncode == 3
    assert "old.txt, line 3" in done.stderr and "--encoding" in done.stderr
    assert lgctl.run("submit", "--encoding", "no-such-thing", path).returncode == 2
    expected = counts_after(new_lgctl(), "-", input="Hello.\n\n" + TEXT)
    write(tmp_path / "image", b"\x89PNG\r\n\x1a\n\x00\x00")
    assert counts_after(lgctl, "--encoding", "windows-1252", tmp_path) == expected


def test_a_binary_or_missing_file_is_refused(lgctl, tmp_path):
    done = lgctl.run("submit", write(tmp_path / "program", b"\x7fELF\x02\x01\x00\x00"))
    assert done.returncode == 3 and "binary" in done.stderr
    done = lgctl.run("submit", write(tmp_path / "good", TEXT), tmp_path / "missing")
    assert done.returncode == 3 and "missing" in done.stderr
    assert counts(lgctl)["tokens"] == 0


def test_directories_are_sorted_and_say_what_they_leave_out(lgctl, tmp_path):
    for name in "b/z", "b/a", "c", "a", ".hidden", os.fsdecode(b"d\xff"):
        write(tmp_path / name, name[:3].encode("ascii", "ignore"))
    write(tmp_path / "image", b"\x00\x01")
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    (tmp_path / "same").symlink_to("a")
    os.link(tmp_path / "a", tmp_path / "twin")
    done = lgctl.run("--json", "submit", "--tokenized", tmp_path)
    assert json.loads(done.stdout)["files"] == 5
    assert all(name in done.stderr for name in [".hidden", "image", "loop and 2 more"])
    assert parsed_words(lgctl, "--tokenized", tmp_path) == [["a"], ["b/a"], ["b/z"], ["c"], ["d"]]


@pytest.mark.parametrize("mode", [["--tokenized"], []])
def test_json_lines_records_are_documents(lgctl, new_lgctl, tmp_path, mode):
    texts = ["Cats\n\nchase mice", "", "Cats sleep", "mice hide"]
    lines = "".join(json.dumps({"id": 1, "body": text or None}) + "\n" for text in texts)
    path = write(tmp_path / "news.jsonl.gz", gzip.compress(lines.encode()))
    done = lgctl.run("submit", *mode, path)
    assert done.returncode == 3 and "--text-field" in done.stderr and "`body`" in done.stderr
    expected = counts_after(new_lgctl(), *mode, "-", input="\n\n".join(texts))
    assert counts_after(lgctl, *mode, "--text-field", "body", "--batch-size", 1, path) == expected
    assert lgctl("cooccur", "cats", "mice")["both"] == 1


def test_formats_are_told_from_content_unless_named(new_lgctl):
    record = '{"text": "a b"}\n'
    assert new_lgctl().submit(record)["tokens"] == 2
    assert new_lgctl().submit(record, "--input-format", "text")["tokens"] == 3
    assert new_lgctl()("submit", "-", input=TREEBANK)["tokens"] == 5


def test_conllu_is_a_corpus_and_gives_its_parses_on_request(lgctl, new_lgctl, tmp_path):
    path = write(tmp_path / "tree.conllu", TREEBANK)
    expected = counts_after(new_lgctl(), "--tokenized", "-", input="It 's 10_000\nGo it\n")
    assert counts_after(new_lgctl(), path) == expected
    assert counts_after(lgctl, "--parses", "--batch-size", 1, path) == expected
    assert {row["section"] for row in lgctl("sections", "it")["sections"]} == {"10_000+", "go-"}
    assert parsed_words(lgctl, path) == [["It", "'s", "10_000"], ["Go", "it"]]


@pytest.mark.parametrize("mode", [["--tokenized"], []])
@pytest.mark.parametrize("document, both", [("line", 1), ("paragraph", 2), ("file", 1)])
def test_documents_do_not_depend_on_batches(new_lgctl, mode, document, both):
    text = "Cats sleep. It rains. Mice hide.\nDogs bark.\n\nCats wake.\nIt clears.\nMice run.\n"
    found = []
    for size in 1, 25, 1000:
        lgctl = new_lgctl()
        lgctl("submit", *mode, "--document", document, "--batch-size", size, "-", input=text)
        found.append([lgctl("cooccur", "cats", other) for other in ("mice", "dogs")])
    assert found[0] == found[1] == found[2]
    assert found[0][0]["both"] == both


@pytest.mark.parametrize("size", [1, 1000])
def test_a_line_of_invisible_characters_ends_a_paragraph(lgctl, size):
    lgctl("submit", "--batch-size", size, "-", input="One.\nTwo.\n\u200b\u00ad\nThree four.\n")
    assert lgctl("status")["documents"] == 2


def test_prose_counts_the_same_however_it_is_wrapped_and_cut(new_lgctl):
    line = "Mr. J. Smith paid $3.50, e.g. for No. 5. 'Why?' said he... It was over. Was it? " * 12
    expected = counts_after(new_lgctl(), "-", input=line)
    assert expected["sentences"] == 48
    for text, size in (line, 1), (textwrap.fill(line, 17), 100):
        assert counts_after(new_lgctl(), "--batch-size", size, "-", input=text) == expected


def test_a_real_book_counts_the_same_however_it_is_cut(new_lgctl, shared):
    path = shared / "data/text/alice.txt"
    expected = counts_after(new_lgctl(), path)
    assert 1400 < expected["sentences"] < 1900
    assert counts_after(new_lgctl(), "--batch-size", 3000, path) == expected


def test_a_line_past_the_request_limit_is_an_error(lgctl):
    done = lgctl.run("submit", "--tokenized", "-", input="a b\n" + "word " * (13 << 20))
    assert done.returncode == 3
    assert "line 2" in done.stderr and "64 MiB" in done.stderr
    assert "lines 1 to 1 taken" in done.stderr


@pytest.mark.parametrize("params", [
    {"text": b"a \xff"},
    {"text": "a b", "links": "1-2"},
    {"text": "a b", "tokenized": True, "links": "1-3"},
    {"text": "a b", "first_document_key": "x", "last_document_key": "y"},
])
def test_the_daemon_checks_text_itself(daemon, lgctl, params):
    with pytest.raises(RequestError) as refusal:
        daemon.call("submit", params, lgctl.model)
    assert refusal.value.code == "bad_input"
    assert counts(lgctl)["tokens"] == 0


@pytest.mark.parametrize("mode", [["--tokenized"], []])
def test_a_pipe_is_answered_while_it_is_open(lgctl, mode):
    lgctl.submit("the cat sat .\n")
    command = ["timeout", "120", *lgctl.command("parse", *mode, "--format", "ull", "-")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as process:
        for line in "the cat sat .\n", "the dog ran .\n":
            process.stdin.write(line)
            process.stdin.flush()
            assert process.stdout.readline() == line
            while process.stdout.readline().strip():
                pass
    assert process.returncode == 0


def test_progress_shows_on_a_terminal_only(lgctl, tmp_path):
    path = write(tmp_path / "book.txt", TEXT)
    assert lgctl.run("submit", path).stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run(lgctl.command("submit", "--again", path), stderr=terminal, check=True,
                   stdout=subprocess.DEVNULL, env={**os.environ, "TERM": "xterm"})
    os.close(terminal)
    assert b"100%" in os.read(screen, 4096)
    os.close(screen)
