"""Copying and renaming models."""

from faults import Shim
from harness import PATIENCE
from sample import LEARN, batch, figures, refusal, run_job, sentences


def test_a_copy_has_all_of_its_original_and_goes_its_own_way(daemon, lgctl):
    lgctl.submit(sentences(100), "--source", "text")
    run_job(daemon, "learn", LEARN, lgctl.model)
    copy = daemon.lgctl(lgctl.model + "-copy")
    assert lgctl("copy", lgctl.model, copy.model)["replaced"] is False
    assert figures(daemon, copy.model) == figures(daemon, lgctl.model)
    assert copy("classes") == lgctl("classes") and copy("sources") == lgctl("sources")
    copy("forget", "text")
    assert lgctl("status")["tokens"] == 500

    assert "--replace" in lgctl.run("copy", lgctl.model, copy.model).stderr
    assert lgctl("copy", "--replace", lgctl.model, copy.model)["replaced"] is True
    assert copy("status")["tokens"] == 500
    assert lgctl.run("copy", "absent", "never").returncode == 4
    assert lgctl.run("copy", "--replace", copy.model, copy.model).returncode == 2
    refusal("unknown_name", daemon.call, "status", model="never")
    assert not list(daemon.state.glob("lgd-scratch/copy*"))


def test_a_rename_counts_once_and_takes_no_name_unasked(daemon, new_lgctl):
    aside, live = new_lgctl(), new_lgctl()
    aside.submit("the new text\n")
    live.submit("old text\n")
    version = live("status")["version"]
    refusal("conflict", daemon.call, "rename", {"to": live.model}, aside.model)
    refusal("usage", daemon.call, "rename", {"to": "../up"}, aside.model)
    refusal("unknown_name", daemon.call, "rename", {"to": "never"}, "absent")
    swap = ("rename", {"to": live.model, "replace": True}, aside.model, "swap")
    assert daemon.call(*swap)["replaced"]
    refusal("unknown_name", daemon.call, "status", model=aside.model)
    assert live("status")["version"] > version

    aside.submit("a model that is still being prepared\n")
    assert daemon.call(*swap)["repeated"]
    live.submit("more\n")
    assert live("status")["tokens"] == 4


def test_a_kill_inside_a_rename_leaves_both_models_or_the_new_one(start_daemon):
    daemon = start_daemon(started=False)
    shim = Shim(daemon)
    daemon.start()
    swap = ("rename", {"to": "live", "replace": True}, "aside")

    def prepare():
        for model, text in ("aside", "the new text\n"), ("live", "old text\n"):
            daemon.call("create", model=model)
            daemon.call("drop", model=model)
            daemon.call("submit", batch(text), model)

    prepare()
    writes = shim.count("die", lambda: daemon.call(*swap, "counted"))
    for spared in (0, writes // 2, writes - 1):
        prepare()
        with shim.failing("die", spared), daemon.wire() as wire:
            wire.send({"v": 1, "method": swap[0], "params": swap[1], "model": swap[2], "id": "i"})
            assert daemon.process.wait(PATIENCE) < 0
        found = {row["model"]: row["tokens"] for row in daemon.start().call("models")["models"]
                 if row["tokens"]}
        assert found in ({"aside": 3, "live": 2}, {"live": 3})
        daemon.call(*swap, "i")
        assert daemon.call("status", model="live")["tokens"] == 3
