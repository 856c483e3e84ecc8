"""`lgctl spool` counts each dropped file exactly once, whatever happens around it."""

import os
import subprocess

import pytest
from harness import Lgctl, eventually
from inputs import counts, random_lines, write
from sample import distinct_words

FLAGS = ("--tokenized", "--settle", 0)


@pytest.fixture
def spool(tmp_path):
    (tmp_path / "incoming").mkdir()
    return tmp_path


def names_in(spool, folder):
    pattern = "*" if folder == "incoming" else "*/*"
    return sorted(path.name for path in (spool / folder).glob(pattern))


def counts_of(lgctl, *texts):
    lgctl.submit("".join(texts))
    return counts(lgctl)


def test_files_are_taken_once_whatever_their_names(new_lgctl, spool):
    lgctl = new_lgctl()
    names = ["-", "--again", "two words", "line\nbreak", "$(id) *", "\x1b[2J", "ü" * 127,
             os.fsdecode(b"\xff\xfe")]
    texts = [random_lines(3, seed) for seed in range(len(names))]
    for name, text in zip(names, texts):
        write(spool / "incoming" / name, text)
    printed = lgctl.text("spool", *FLAGS, spool)
    assert printed.count("\n") == len(names) and "\x1b" not in printed
    assert (names_in(spool, "incoming"), names_in(spool, "done")) == ([], sorted(names))
    assert lgctl.text("spool", *FLAGS, spool) == ""
    assert counts(lgctl) == counts_of(new_lgctl(), *texts)


def test_a_name_may_be_used_again_even_for_the_same_text(lgctl, spool):
    for _ in range(2):
        write(spool / "incoming" / "today.txt", "go home\n")
        assert lgctl("spool", *FLAGS, spool) == dict(files=1, sentences=1, tokens=2, waiting=0)
    assert lgctl("pair", "go", "home")["count"] == 2
    assert names_in(spool, "done") == ["today.txt"] * 2


def test_files_still_being_written_are_left(lgctl, spool):
    for name in (".hidden", "a.tmp", "a.part"):
        write(spool / "incoming" / name, "not yet\n")
    with (spool / "incoming" / "slow").open("w") as slow:
        print("go ho", end="", file=slow, flush=True)
        assert lgctl("spool", *FLAGS, spool)["waiting"] == 3
        print("me", file=slow)
    os.utime(spool / "incoming" / "slow", (0, 0))
    assert lgctl("spool", "--settle", 3600, spool)["files"] == 0
    assert lgctl("spool", *FLAGS, spool)["files"] == 1
    assert (lgctl("pair", "go", "home")["count"], counts(lgctl)["tokens"]) == (1, 2)
    assert names_in(spool, "incoming") == [".hidden", "a.part", "a.tmp"]


def test_a_crash_before_or_after_the_submit_counts_nothing_twice(lgctl, spool):
    write(spool / "incoming" / "submitted", "go home\n")
    lgctl("spool", *FLAGS, spool)
    (folder,) = (spool / "done").iterdir()
    folder.rename(spool / "taking" / folder.name)
    write(spool / "taking" / "claimed" / "claimed", "stay home\n")
    (spool / "taking" / "only-made").mkdir()
    lgctl("spool", *FLAGS, spool)
    assert counts(lgctl)["tokens"] == 4
    assert names_in(spool, "done") == ["claimed", "submitted"]
    assert not list((spool / "taking").iterdir())


def test_killed_runs_and_runs_side_by_side_give_a_clean_runs_counts(new_lgctl, spool):
    lgctl = new_lgctl()
    texts = [random_lines(60, seed) for seed in range(12)]
    for number, text in enumerate(texts):
        write(spool / "incoming" / str(number), text)
    command = lgctl.command("spool", *FLAGS, "--batch-size", 100, spool)
    for sentences in (1, 100, 250):
        with subprocess.Popen(command) as run:
            eventually(lambda: counts(lgctl)["sentences"] >= sentences)
            run.kill()
    runs = [subprocess.Popen(command) for _ in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert counts(lgctl) == counts_of(new_lgctl(), *texts)
    assert len(names_in(spool, "done")) == len(texts)


def test_what_is_not_text_is_set_aside_and_blocks_nothing(lgctl, spool):
    incoming = spool / "incoming"
    write(incoming / "1-binary", b"\x00\x01\x02\xff" * 50)
    (incoming / "2-link").symlink_to(write(spool / "private", "not for the corpus\n"))
    os.mkfifo(incoming / "3-fifo")
    write(incoming / "4-folder" / "inner", "inner text\n")
    write(incoming / "5-good", "go home\n")
    done = lgctl.run("spool", *FLAGS, spool)
    assert done.returncode == 3 and "1 taken, 4 refused" in done.stderr
    assert names_in(spool, "failed") == ["1-binary", "2-link", "3-fifo", "4-folder"]
    notes = [path.read_text() for path in sorted((spool / "failed").glob("*.error"))]
    assert "binary" in notes[0] and all("not a regular file" in note for note in notes[1:])
    assert counts(lgctl)["tokens"] == 2
    assert lgctl("spool", *FLAGS, spool)["files"] == 0


def test_a_mended_file_adds_only_what_was_missing(new_lgctl, spool):
    lgctl, text = new_lgctl(), random_lines(20000)
    write(spool / "incoming" / "mixed", text.encode() + b"caf\xe9 noir\n")
    assert lgctl.run("spool", *FLAGS, "--batch-size", 50000, spool).returncode == 3
    assert counts(lgctl)["tokens"] > 0
    (failed,) = (spool / "failed").glob("*/mixed")
    write(failed, text + "café noir\n")
    failed.parent.rename(spool / "taking" / failed.parent.name)
    lgctl("spool", *FLAGS, spool)
    assert counts(lgctl) == counts_of(new_lgctl(), text, "café noir\n")
    assert not list((spool / "failed").iterdir())


def test_files_wait_for_an_absent_daemon(lgctl, spool):
    for name in "ab":
        write(spool / "incoming" / name, "go home\n")
    assert Lgctl(f"ipc://{spool}/none", "default").run("spool", *FLAGS, spool).returncode == 5
    assert names_in(spool, "failed") == []
    assert lgctl("spool", *FLAGS, spool)["tokens"] == 4


def test_a_file_past_the_memory_budget_waits_and_blocks_nothing(start_daemon, spool):
    daemon = start_daemon({"memory_budget": "8MiB"})
    write(spool / "incoming" / "1-large", distinct_words(300000))
    write(spool / "incoming" / "2-small", "go home\n")
    done = daemon.lgctl().run("spool", *FLAGS, spool)
    assert done.returncode == 1 and "budget" in done.stderr
    assert (names_in(spool, "taking"), names_in(spool, "done")) == (["1-large"], ["2-small"])


def test_a_missing_directory_is_named(lgctl, tmp_path):
    done = lgctl.run("spool", tmp_path / "misspelt")
    assert done.returncode == 3 and "misspelt" in done.stderr
