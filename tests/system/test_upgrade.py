"""A store of format 1 is upgraded whole or not at all."""

import contextlib
import lzma
import sqlite3

from faults import Shim
from harness import PATIENCE, ROOT
from sample import figures, refusal

STORE = lzma.decompress((ROOT / "tests/compatibility/format-1/learned.sqlite.xz").read_bytes())


def install(daemon):
    """Also removes the log that a killed daemon left."""
    (daemon.state / "models").mkdir(parents=True, exist_ok=True)
    for file in (daemon.state / "models").iterdir():
        file.unlink()
    (daemon.state / "models/default.sqlite").write_bytes(STORE)
    return daemon.state / "models/default.sqlite"


def history(daemon):
    """The counts, and the classes before and after an undo."""
    before = daemon.call("classes")["classes"]
    daemon.call("undo")
    return figures(daemon), before, daemon.call("classes")["classes"]


def test_a_kill_inside_the_upgrade_loses_nothing(start_daemon):
    daemon = start_daemon(started=False)
    shim = Shim(daemon)
    install(daemon)
    writes = shim.count("die", daemon.start)
    wanted = history(daemon)
    assert wanted[1] != wanted[2]
    for spared in (0, writes // 2, writes - 2, writes - 1):
        daemon.kill()
        install(daemon)
        with shim.failing("die", spared):
            daemon.spawn()
            assert daemon.process.wait(PATIENCE) < 0
        assert history(daemon.start()) == wanted


def test_a_stack_that_holds_a_grammar_twice_is_undone_step_by_step(start_daemon):
    daemon = start_daemon(started=False)
    with contextlib.closing(sqlite3.connect(install(daemon))) as store:
        store.executescript("INSERT INTO grammars SELECT number + 1, checksum, data FROM grammars"
                            " ORDER BY number DESC LIMIT 1")
        [(depth,)] = store.execute("SELECT count(*) FROM grammars")
    daemon.start()
    for _ in range(depth - 1):
        daemon.call("undo")
    assert daemon.call("status")["classes"] == 0
    refusal("not_ready", daemon.call, "undo")


def test_a_backup_of_format_1_restores(daemon, tmp_path):
    (tmp_path / "backup").write_bytes(STORE)
    assert daemon.lgctl("upgraded")("restore", tmp_path / "backup")["classes"] == 2
    daemon.call("undo", model="upgraded")
    assert daemon.call("status", model="upgraded")["classes"] > 2


def test_text_of_format_1_is_traced_to_its_source_if_lgctl_sent_it(start_daemon):
    """The fixture's first batch came from a bare request, and its second from lgctl."""
    daemon = start_daemon(started=False)
    with contextlib.closing(sqlite3.connect(install(daemon))) as store:
        store.executescript("DELETE FROM entries WHERE number > 2; DELETE FROM grammars")
    lgctl = daemon.start().lgctl()
    listed = lgctl("sources")
    untraced, traced = sorted(listed["sources"], key=lambda row: row["source"] != "first")
    assert (untraced["bytes"], untraced["tokens"], listed["unnamed_tokens"]) == (21, None, 5)
    assert (traced["sentences"], traced["first_added"]) == (20, None)
    assert "earlier release" in lgctl.run("forget", "first").stderr
    assert lgctl("forget", traced["source"])["sentences"] == 20
    assert lgctl.text("export", "text", "-") == "The baker saw Zoë .\n"
