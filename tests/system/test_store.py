"""What survives a kill, damage and a full disk; backup and restore."""

import contextlib
import resource
import sqlite3
import subprocess

import pytest
from faults import Shim
from harness import PATIENCE, eventually, request
from sample import (LEARN, batch, distinct_words, figures, in_flight, models, refusal, run_job,
                    sentences)


def test_kills_among_batches_in_flight_lose_and_double_nothing(start_daemon):
    daemon = start_daemon()
    calls = [("submit", batch(sentences(2000, seed)), None, f"batch {seed}") for seed in range(24)]
    for awaited in (1, 9, 17):
        with daemon.wire() as wire:
            for call in calls:
                wire.send(request(*call))
            assert all(wire.receive()["ok"] for _ in range(awaited))
            daemon.kill()
        assert daemon.start().call("status")["sentences"] >= 2000 * awaited
    assert all(reply["ok"] for reply in in_flight(daemon, calls))
    in_flight(daemon, [("submit", call[1], "clean") for call in calls])
    assert figures(daemon) == figures(daemon, "clean")


def test_a_kill_inside_the_first_submit_leaves_no_empty_model(start_daemon):
    daemon = start_daemon(started=False)
    shim = Shim(daemon)
    daemon.start().call("submit", batch("a b\n"), "warm")
    writes = shim.count("die", lambda: daemon.call("submit", batch("a b\n"), "counted"))
    for spared in (1, writes - 1):
        with shim.failing("die", spared), daemon.wire() as wire:
            wire.send(request("submit", batch("a b\n"), f"new{spared}"))
            assert daemon.process.wait(PATIENCE) < 0
        assert all(row["tokens"] == 2 for row in models(daemon.start())
                   if row["model"] != "default")
    assert not list(daemon.state.glob("models/*.new"))


def test_a_version_does_not_come_again_after_a_restart(start_daemon):
    daemon = start_daemon()
    daemon.call("submit", batch("a b\n"))
    before = daemon.call("status")["version"]
    daemon.kill()
    assert daemon.start().call("status")["version"] > before


def test_a_quiet_model_is_checkpointed_and_a_dropped_one_stays_gone(start_daemon):
    daemon = start_daemon({"window": 3})
    daemon.call("submit", batch(sentences(10)), "gone")
    daemon.call("drop", model="gone")
    daemon.call("submit", batch(sentences(100)))
    eventually(lambda: (daemon.state / "models/default.sqlite-wal").stat().st_size == 0)
    daemon.call("submit", batch(sentences(100)))
    before = models(daemon)
    daemon.kill()
    daemon.configure({"window": 5})
    assert models(daemon.start()) == before


def edit(sql):
    def damage(path):
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.executescript(sql)

    return damage


DAMAGE = {
    "emptied": (lambda path: path.write_bytes(b""), "store", "damaged"),
    "overwritten": (lambda path: path.write_bytes(b"rubbish!" * 9999), "store", "damaged"),
    "halved": (lambda path: path.write_bytes(path.read_bytes()[:99999]), "store", "damaged"),
    "changed": (edit("UPDATE entries SET data = zeroblob(length(data))"), "store", "checksum"),
    "window": (edit("UPDATE settings SET value = 7 WHERE name = 'window'"),
               "store", "checksum"),
    "gap": (edit("DELETE FROM entries WHERE number = 1"), "store", "gap"),
    "grammar": (edit("INSERT INTO settings VALUES('store.grammar', 'a', 5)"), "store", "checksum"),
    "setting": (edit("DELETE FROM settings WHERE name = 'store.identity'"), "store", "checksum"),
    "later": (edit("PRAGMA user_version = 3"), "version", "upgrade"),
}


def test_a_model_that_cannot_be_loaded_says_why_and_is_left_alone(start_daemon):
    daemon = start_daemon()
    in_flight(daemon, [("submit", batch(sentences(50)), name) for name in ["whole", *DAMAGE] * 2])
    daemon.call("submit", batch(distinct_words(100000)), "large")
    daemon.stop()
    for name, (damage, _, _) in DAMAGE.items():
        damage(daemon.state / f"models/{name}.sqlite")
    faults = {**DAMAGE, "large": (None, "memory", "budget")}
    files = {name: (daemon.state / f"models/{name}.sqlite").read_bytes() for name in faults}

    daemon.configure({"memory_budget": "2MiB"})
    daemon.start()
    for name, (_, code, words) in faults.items():
        assert words in refusal(code, daemon.call, "status", model=name)
        assert words in refusal(code, daemon.call, "submit", batch("a b\n"), name)
    assert {row["model"] for row in daemon.call("models")["models"] if row["error"]} == set(faults)
    assert daemon.call("status", model="whole")["sentences"] == 100
    daemon.stop()
    assert files == {name: (daemon.state / f"models/{name}.sqlite").read_bytes() for name in faults}

    daemon.configure({})
    assert daemon.start().call("status", model="large")["tokens"] == 100000
    daemon.call("drop", model="overwritten")
    assert daemon.call("submit", batch("a b\n"), "overwritten")["tokens"] == 2


def test_a_disk_that_takes_no_more_fails_the_request_and_changes_nothing(start_daemon):
    daemon = start_daemon()
    large = batch(distinct_words(100000))
    daemon.call("submit", large, "compiles-the-kernels")
    daemon.call("submit", batch(sentences(10)))
    before = figures(daemon)
    limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (100000, limits[1]))
    assert "default.sqlite" in refusal("store", daemon.call, "submit", large, id="large")
    refusal("store", daemon.call, "create", model="new")
    refusal("store", daemon.call, "backup")
    assert figures(daemon) == before
    refusal("unknown_name", daemon.call, "status", model="new")

    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, limits)
    assert "repeated" not in daemon.call("submit", large, id="large")
    daemon.kill()
    assert daemon.start().call("status")["tokens"] == 100050


@pytest.mark.parametrize("shared_part", ["socket", "state"])
def test_a_second_daemon_is_refused_and_harms_nothing(daemon, start_daemon, shared_part):
    second = start_daemon({"listen": daemon.url} if shared_part == "socket" else {}, started=False)
    if shared_part == "state":
        second.state = daemon.state
    done = subprocess.run(second.command(), capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert "another lgd is already using" in done.stderr and shared_part in done.stderr
    assert daemon.answers()


def test_a_backup_restores_text_grammar_and_ids_elsewhere(daemon, lgctl, start_daemon, tmp_path):
    daemon.call("submit", batch(sentences(200)), lgctl.model, "text")
    run_job(daemon, "learn", LEARN, lgctl.model)
    file = tmp_path / "backup"
    assert lgctl("backup", file)["bytes"] == file.stat().st_size
    assert "exists" in lgctl.run("restore", file).stderr

    other = start_daemon()
    assert other.lgctl()("restore", "-", input=file.read_bytes())["classes"] == 4
    assert not list(other.state.glob("lgd-scratch/*"))
    other.kill()
    assert figures(other.start()) == figures(daemon, lgctl.model)
    assert other.call("classes") == daemon.call("classes", model=lgctl.model)
    assert other.call("submit", batch(sentences(200)), id="text")["repeated"]


def test_a_restore_uploads_again_after_a_restart(start_daemon, tmp_path):
    daemon = start_daemon()
    daemon.call("submit", batch(sentences(2000)))
    daemon.lgctl()("backup", tmp_path / "backup")
    in_flight(daemon, [("learn", LEARN)] * 200)
    with subprocess.Popen(daemon.lgctl("copy").command("restore", tmp_path / "backup")) as restore:
        eventually(lambda: "restore" in [job["method"] for job in daemon.call("jobs")["jobs"]])
        daemon.kill()
        daemon.start()
    assert restore.returncode == 0
    assert figures(daemon, "copy") == figures(daemon)


def test_a_backups_pages_show_one_state(daemon, lgctl):
    lgctl.submit("a b\n")
    first = daemon.call("backup", model=lgctl.model)
    lgctl.submit("c d\n")
    page = {"snapshot": first["snapshot"], "offset": 1000}
    rest = daemon.call("backup", page, lgctl.model)["data"]
    assert daemon.call("backup", {**page, "offset": first["size"]}, lgctl.model)["data"] == b""
    refusal("unknown_name", daemon.call, "backup", page, lgctl.model)
    refusal("usage", daemon.call, "backup", {"snapshot": "../lock"}, lgctl.model)

    daemon.call("upload", {"upload": "u", "data": first["data"][:1000]}, "paged")
    refusal("usage", daemon.call, "upload", {"upload": "u", "offset": 1001, "data": rest}, "paged")
    daemon.call("upload", {"upload": "u", "offset": 1000, "data": rest}, "paged")
    assert run_job(daemon, "restore", {"upload": "u"}, "paged")["tokens"] == 2


@pytest.mark.parametrize("kind", [kind for kind in DAMAGE if kind != "later"])
def test_a_damaged_backup_makes_no_model(daemon, lgctl, tmp_path, kind):
    in_flight(daemon, [("submit", batch(sentences(5)), lgctl.model)] * 2)
    lgctl("backup", tmp_path / "backup")
    DAMAGE[kind][0](tmp_path / "backup")
    done = daemon.lgctl("unrestored").run("restore", tmp_path / "backup")
    assert done.returncode == 3 and "the backup is damaged" in done.stderr
    refusal("unknown_name", daemon.call, "status", model="unrestored")
