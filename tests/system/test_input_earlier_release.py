"""Release 1.0.0 counted tables and markup as prose. Submitting such a file again counts nothing
twice."""

import sys

from harness import ROOT
from inputs import counts, counts_after, write

sys.path.append(str(ROOT / "tests" / "compatibility"))
from conversation import HERE, install_stores  # noqa: E402

TABLE = "id,text\n1,We came back.\n"
# What that release's lgctl sent with it.
PIECE = {"source_offset": 0, "source_length": 24,
         "source_hash": "8860d0d1df1b171338abd25b00be3de4"}


def test_a_table_in_a_store_of_format_1_stays_prose(start_daemon, tmp_path):
    daemon = start_daemon(started=False)
    install_stores(HERE / "format-1", daemon)
    lgctl, path = daemon.start().lgctl("learned"), write(tmp_path / "a.csv", TABLE)
    daemon.call("submit", {"text": TABLE, "source": str(path.resolve()), **PIECE}, "learned")
    as_prose = counts(lgctl)
    for flags in [], ["--text-field", "text"], ["--input-format", "csv"]:
        done = lgctl.run("submit", *flags, path)
        assert "skipped" in done.stderr and "--replace" in done.stderr
        assert counts(lgctl) == as_prose


def test_replacing_reads_a_table_by_its_format(lgctl, tmp_path):
    path = write(tmp_path / "a.csv", TABLE)
    as_prose = counts_after(lgctl, "--input-format", "text", path)
    assert counts_after(lgctl, path) == as_prose
    assert counts_after(lgctl, "--replace", path)["tokens"] == 4 < as_prose["tokens"]
    assert counts_after(lgctl, path)["tokens"] == 4


def test_a_file_whose_start_has_no_tags_is_not_taken_for_one_held_as_prose(lgctl, tmp_path):
    path = write(tmp_path / "a.txt", "One two.\n\nThree <i>four</i>.\n")
    for _ in range(2):
        assert counts_after(lgctl, "--strip-tags", "--batch-size", 1, path)["tokens"] == 6
