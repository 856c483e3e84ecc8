"""Who goes on while another is held up. The disk or the device is stalled, so that no test here
depends on how long anything takes. A driver syncs its cache when it compiles, so what must go on
beside a stalled disk is run once before."""

import signal

import pytest
from faults import Shim
from harness import eventually, request
from sample import LEARN, batch, distinct_words, refusal, run_job, sentences


@pytest.fixture
def shimmed(start_daemon):
    daemon = start_daemon({"memory_budget": "24MiB"}, started=False)
    shim = Shim(daemon)
    daemon.start()
    for model in "first", "second":
        daemon.call("submit", batch(sentences(100), source="text"), model)
    return daemon, shim


def await_checkpoints(daemon):
    """After them, only a request can strike a stalled sync."""
    eventually(lambda: not any(log.stat().st_size for log in daemon.state.glob("models/*-wal")))


def test_other_models_answer_while_a_forget_waits_for_the_disk(shimmed):
    daemon, shim = shimmed
    query = ("pair", {"left": "the", "right": "cat"}, "second")
    answer = daemon.call(*query)
    await_checkpoints(daemon)
    with shim.failing("stall sync"):
        job = daemon.call("forget", {"sources": ["text"]}, "first")["job"]
        eventually(shim.has_struck)
        assert daemon.call(*query) == answer
    assert daemon.wait(job)["result"]["tokens"] == 500


def test_background_learning_gives_way_to_a_rename_over_its_model(shimmed):
    daemon, shim = shimmed
    daemon.call("background", {"mode": "on"}, "first")
    with daemon.wire() as wire:
        with shim.failing("stall device"):
            daemon.configure({"memory_budget": "24MiB", "background_tokens": 100,
                              "background_delay_seconds": 0})
            daemon.process.send_signal(signal.SIGHUP)
            eventually(shim.has_struck)
            wire.send(request("rename", {"to": "first", "replace": True}, "second"))
            eventually(lambda: "lgd_waiting_changes 1" in daemon.lgctl().text("metrics"))
        assert wire.receive()["result"]["replaced"]
    assert daemon.call("jobs")["jobs"][0]["state"] == "cancelled"


def test_a_job_that_lacked_memory_beside_another_runs_again_alone(shimmed):
    daemon, shim = shimmed
    for text in sentences(100), distinct_words(20000):
        daemon.call("submit", batch(text), "warm")
        run_job(daemon, "learn", {**LEARN, "fresh": True}, "warm")
    daemon.call("drop", model="warm")
    daemon.call("submit", batch(distinct_words(20000)), "second")
    ballast = ["ballast1", "ballast2"]
    for model in ballast:
        daemon.call("submit", batch(distinct_words(60000)), model)
    await_checkpoints(daemon)
    with shim.failing("stall sync"):
        held_up = daemon.call("learn", LEARN, "first")["job"]
        eventually(shim.has_struck)
        hungry = daemon.call("learn", LEARN, "second")["job"]
        eventually(lambda: daemon.call("wait", {"job": hungry, "timeout_ms": 0})["state"]
                   == "queued")
        for model in ballast:
            daemon.call("drop", model=model)
        with daemon.wire() as wire:  # text passes the waiting job, and gets as far as the disk
            strikes = shim.strikes()
            wire.send(request("submit", batch("w0 w0\n"), "second"))
            eventually(lambda: shim.strikes() > strikes)
    assert [daemon.wait(job)["state"] for job in (held_up, hungry)] == ["done", "done"]


def test_a_submit_that_the_disk_refuses_keeps_no_device_memory(shimmed):
    daemon, shim = shimmed
    before = daemon.call("status")["memory_used"]
    with shim.failing("write"):
        refusal("store", daemon.call, "submit", batch(distinct_words(3000)), "first")
    assert daemon.call("status")["memory_used"] == before
