"""Archives are read as directories are, within limits."""

import gzip
import io
import json
import lzma
import resource
import subprocess
import tarfile
import zipfile

import pytest
from inputs import counts, counts_after, parsed_words, random_lines, write

FILES = {"a.txt": b"The soup was hot.", "sub/été.csv": b"id,text\n1,We came back.\n",
         "c.jsonl.gz": gzip.compress(b'{"text": "It rained."}'), "empty": b"",
         ".hidden": b"No.", "image.png": b"\x89PNG\r\n"}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in files.items() if isinstance(files, dict) else files:
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def nested(files):
    first, *middle, last = files.items()
    inner = gzip.compress(tarred({"deep.zip": zipped(dict(middle[:1])), **dict(middle[1:])}))
    return zipped(dict([first, ("inner.tgz", inner), last]))


@pytest.mark.parametrize("pack", [zipped, tarred, nested, lambda few: lzma.compress(tarred(few))])
def test_an_archive_counts_as_its_directory_does_and_only_once(new_lgctl, tmp_path, pack):
    for name, content in FILES.items():
        write(tmp_path / "plain" / name, content)
    expected = counts_after(new_lgctl(), tmp_path / "plain")
    assert expected["sentences"] == 3
    lgctl, path = new_lgctl(), write(tmp_path / "packed" / "texts", pack(FILES))
    done = lgctl.run("submit", path)
    assert "/.hidden: hidden" in done.stderr and "texts/image.png: this is a PNG" in done.stderr
    assert counts(lgctl) == expected
    done = lgctl.run("submit", path.parent)
    assert "/sub/été.csv: skipped" in done.stderr and counts(lgctl) == expected
    assert counts_after(new_lgctl(), "-", input=pack(FILES)) == expected
    assert [words[0] for words in parsed_words(lgctl, path)] == ["The", "We", "It"]


def test_a_name_that_an_archive_holds_twice_is_two_files(lgctl, tmp_path):
    path = write(tmp_path / "a.tar", tarred([("a", b"one"), ("a", b"two")]))
    for _ in range(2):
        assert counts_after(lgctl, path)["tokens"] == 2


def test_many_archives_and_members_need_few_descriptors(lgctl, tmp_path):
    for number in range(40):
        write(tmp_path / f"{number}.zip", zipped({"a": f"w{number}"}))
    piped = zipped({str(number): f"v{number}" for number in range(40)})
    done = lgctl.run("submit", "-", tmp_path, input=piped,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert done.returncode == 0 and counts(lgctl)["words"] == 80


def huge_header():
    member = tarfile.TarInfo("huge")
    member.size = 1 << 40
    return gzip.compress(member.tobuf() + b"a " * 1000)


def with_wrong_checksum():
    data = gzip.compress(tarred({"a": random_lines(5000).encode()}))
    return data[:-8] + bytes([data[-8] ^ 1]) + data[-7:]


@pytest.mark.parametrize("content, message", [
    (zipped({"[Content_Types].xml": "<a/>", "word/document.xml": "<a/>"}), "Word document (DOCX)"),
    (zipped({"a": zipped({"b": zipped({"c": zipped({"d": zipped(FILES)})})})}), "more than 4 deep"),
    (huge_header(), "more than 1 GiB plus 200 times"),
    (tarred({"a": b"a " * 1000, "b": b"b " * 1000})[:4000], "damaged"),
    (with_wrong_checksum(), "damaged"),
    (zipped({}), "holds no files"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_archive_is_refused_before_anything_is_taken(lgctl, tmp_path, content, message):
    done = lgctl.run("submit", write(tmp_path / "file", content))
    assert done.returncode == 3 and message in done.stderr
    assert counts(lgctl)["tokens"] == 0


def test_a_document_among_text_is_left_out_by_name(lgctl, tmp_path):
    write(tmp_path / "a.docx", zipped({"_rels/.rels": "", "a.xml": "a", "word/document.xml": ""}))
    write(tmp_path / "b.txt", "We came back.")
    done = lgctl.run("--json", "submit", tmp_path)
    assert json.loads(done.stdout)["files"] == 1
    assert done.stderr.count("left out") == 1 and "Word document" in done.stderr


def test_zstd_may_have_a_long_window(lgctl):
    data = subprocess.run(["zstd", "--long=31", "-c"], input=b"a b\n", capture_output=True,
                          check=True).stdout
    assert lgctl.submit(data)["tokens"] == 2
