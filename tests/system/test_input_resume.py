"""After a failure the user learns what was taken, and a rerun counts nothing twice."""

import signal
import subprocess

import pytest
from harness import eventually
from inputs import counts, counts_after, random_lines, write

TEXT = random_lines(20000)
SUBMIT = ["submit", "--tokenized", "--batch-size", 20000]


@pytest.fixture
def expected(new_lgctl):
    return counts_after(new_lgctl(), "--tokenized", "-", input=TEXT)


def submit_in_part(lgctl, *flags):
    """An lgctl that has had some text stored, and waits for more."""
    before = counts(lgctl)["tokens"]
    process = subprocess.Popen(lgctl.command(*flags, *SUBMIT, "-"), stdin=subprocess.PIPE,
                               stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    process.stdin.write(TEXT[:100010])
    process.stdin.flush()
    eventually(lambda: counts(lgctl)["tokens"] == before + 25000)
    return process


def test_a_file_counts_once_unless_asked_again(lgctl, tmp_path):
    path = write(tmp_path / "a.txt", "a b\n")
    (tmp_path / "link").symlink_to(path)
    lgctl("submit", path)
    done = lgctl.run("submit", tmp_path / "link")
    assert done.returncode == 0 and "--again" in done.stderr
    assert lgctl("submit", path)["skipped_files"] == 1
    assert lgctl("pair", "a", "b")["count"] == 1
    lgctl("submit", "--again", path)
    lgctl("submit", "--again", path, path)
    assert lgctl("pair", "a", "b")["count"] == 4


def test_a_grown_file_adds_its_new_lines(lgctl, tmp_path, expected):
    lgctl(*SUBMIT, write(tmp_path / "log", TEXT[:49999]))
    assert counts_after(lgctl, "--tokenized", write(tmp_path / "log", TEXT)) == expected


def test_a_line_that_was_unfinished_repeats_no_text(lgctl, tmp_path):
    lgctl("submit", "--tokenized", write(tmp_path / "log", "a b\nthe cat"))
    done = lgctl.run("submit", "--tokenized", write(tmp_path / "log", "a b\nthe cat sat\nc d\n"))
    assert done.returncode == 0 and "line 2: it was unfinished" in done.stderr
    assert lgctl("submit", "--tokenized", tmp_path / "log")["tokens"] == 0
    assert counts(lgctl)["tokens"] == 7


def test_a_changed_file_is_counted_with_a_warning(lgctl, tmp_path):
    lgctl("submit", write(tmp_path / "a.txt", "a b"))
    done = lgctl.run("submit", write(tmp_path / "a.txt", "a c b"))
    assert done.returncode == 0 and "a.txt: it has changed" in done.stderr
    assert lgctl("submit", tmp_path / "a.txt")["tokens"] == 0
    assert counts(lgctl)["tokens"] == 5


def test_a_dropped_model_takes_the_file_anew(lgctl, daemon, tmp_path):
    path = write(tmp_path / "a.txt", "a b")
    lgctl("submit", path)
    daemon.call("drop", model=lgctl.model)
    daemon.call("create", model=lgctl.model)
    assert counts_after(lgctl, path)["tokens"] == 2


@pytest.mark.parametrize("flags", [[], ["--again"]])
def test_a_mended_file_resumes(lgctl, tmp_path, expected, flags):
    paths = [write(tmp_path / "first", TEXT[:20]),
             write(tmp_path / "second", TEXT[20:-40].encode() + b"\xff" + TEXT[-40:-20].encode()),
             write(tmp_path / "third", TEXT[-20:])]
    done = lgctl.run(*SUBMIT, *flags, *paths)
    taken = counts(lgctl)["sentences"]
    assert done.returncode == 3 and taken > 1
    for part in ["second, line 19998", "first: taken whole", "third: not taken",
                 f"second: lines 1 to {taken - 1} taken; the rest not", f"added {taken} sentences"]:
        assert part in done.stderr
    write(paths[1], TEXT[20:-20])
    assert counts_after(lgctl, "--tokenized", *flags, *paths) == expected


def test_gaps_between_stored_pieces_are_filled(daemon, lgctl, new_lgctl, tmp_path, expected):
    path = write(tmp_path / "a.txt", TEXT).resolve()
    other = new_lgctl()
    other(*SUBMIT, path)
    for piece in daemon.call("pieces", {"source": str(path)}, other.model)["pieces"][1::7]:
        params = {f"source_{key}": value for key, value in piece.items()}
        text = TEXT[piece["offset"]:][: piece["length"]]
        daemon.call("submit", {"text": text, "tokenized": True, "source": str(path), **params},
                    lgctl.model)
    assert lgctl("submit", "--tokenized", "--batch-size", 55555, path)["skipped_bytes"] == 60000
    assert counts(lgctl) == expected


def test_standard_input_counts_each_time_even_at_once(lgctl, unfinished_runs):
    waiting = submit_in_part(lgctl)
    assert lgctl(*SUBMIT, "-", input=TEXT)["tokens"] == 100000
    waiting.communicate(TEXT[100010:])
    assert lgctl(*SUBMIT, "-", input=TEXT)["tokens"] == 100000
    assert counts(lgctl)["tokens"] == 300000
    assert not list(unfinished_runs.iterdir())


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGTERM])
def test_standard_input_resumes_after_lgctl_is_killed(lgctl, new_lgctl, expected, signal_number):
    process = submit_in_part(lgctl)
    process.send_signal(signal_number)
    _, messages = process.communicate()
    assert process.returncode != 0
    assert signal_number == signal.SIGKILL or "lines 1 to 5000 taken" in messages
    new_lgctl()(*SUBMIT, "-", input=TEXT)
    assert counts_after(lgctl, *SUBMIT[1:], "-", input=TEXT) == expected


def test_standard_input_resumes_after_the_daemon_is_killed(start_daemon, expected):
    daemon = start_daemon()
    lgctl = daemon.lgctl()
    process = submit_in_part(lgctl, "--retry", 0)
    daemon.kill()
    _, messages = process.communicate(TEXT[100010:])
    assert process.returncode == 5
    assert "standard input: lines 1 to" in messages and "adds only what is missing" in messages
    daemon.start()
    assert counts_after(lgctl, *SUBMIT[1:], "-", input=TEXT) == expected


def test_standard_input_works_without_a_place_for_state(lgctl, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(write(tmp_path / "a file", "")))
    assert lgctl.submit("a b")["tokens"] == 2
    done = lgctl.run(*SUBMIT, "-", input=TEXT.encode() + b"\xff")
    assert done.returncode == 3 and "would count them again" in done.stderr
