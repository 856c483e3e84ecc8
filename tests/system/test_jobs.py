"""Jobs: waiting, cancelling, their order among changes, and restarts."""

import pytest
from harness import request
from sample import LEARN, batch, in_flight, refusal, run_job, sentences


@pytest.fixture
def model(daemon, lgctl):
    daemon.call("submit", batch(sentences(200)), lgctl.model)
    return lgctl.model


def test_a_job_reports_its_rounds_and_stages(daemon, model):
    job = daemon.call("learn", LEARN, model)["job"]
    result = daemon.wait(job)["result"]
    assert daemon.call("wait", {"job": job})["events"] == result["rounds"]
    assert "commit" in result["stages"] and len(result["stages"]) > 2
    assert 0 < sum(result["stages"].values()) <= result["seconds"] + 1e-6
    (listed,) = [row for row in daemon.call("jobs")["jobs"] if row["job"] == job]
    assert (listed["model"], listed["method"], listed["state"]) == (model, "learn", "done")
    assert daemon.call("cancel", {"job": job})["state"] == "done"


def test_a_job_waits_for_the_changes_before_it(daemon, model):
    replies = in_flight(daemon, [("submit", batch(sentences(9000)), model),
                                 ("learn", LEARN, model)])
    assert daemon.wait(replies[1]["result"]["job"])["result"]
    assert daemon.call("status", model=model)["unlearned_tokens"] == 0


def test_pieces_include_those_that_wait_behind_a_job(daemon, model):
    piece = batch("a b\n", source="log", source_offset=0, source_length=4, source_hash="1")
    replies = in_flight(daemon, [("learn", LEARN, model), ("undo", None, model),
                                 ("submit", piece, model), ("pieces", {"source": "log"}, model)])
    assert replies[3]["result"]["pieces"] == [{"offset": 0, "length": 4, "hash": "1"}]


def test_others_are_served_while_jobs_run_and_cancelling_stops_them(daemon, model, new_lgctl):
    other = new_lgctl().model
    jobs = [reply["result"]["job"] for reply in in_flight(daemon, [("learn", LEARN, model)] * 200)]
    assert daemon.call("status", model=model)["job"] in jobs
    assert daemon.call("pair", {"left": "the", "right": "cat"}, model)["count"] > 0
    assert daemon.call("submit", batch("a b\n"), other)["tokens"] == 2
    assert daemon.call("wait", {"job": jobs[-1], "timeout_ms": 1})["state"] == "queued"

    in_flight(daemon, [("cancel", {"job": job}) for job in reversed(jobs)])
    assert {daemon.wait(job)["state"] for job in jobs} <= {"done", "cancelled"}
    assert daemon.wait(jobs[-1])["error"]["code"] == "cancelled"


def test_dropping_a_model_cancels_its_running_job(daemon, model):
    daemon.call("submit", batch(sentences(20000)), model)
    started, dropped = in_flight(daemon, [("learn", LEARN, model), ("drop", None, model)])
    assert dropped["ok"]
    assert daemon.wait(started["result"]["job"])["state"] == "cancelled"
    refusal("unknown_name", daemon.call, "status", model=model)


def test_a_job_sent_twice_runs_once_even_across_a_restart(start_daemon):
    daemon = start_daemon()
    daemon.call("submit", batch(sentences(200)))
    first, twin = in_flight(daemon, [("learn", LEARN, None, "job")] * 2)
    number = first["result"]["job"]
    assert twin["result"] == {"job": number, "repeated": True}
    refusal("conflict", daemon.call, "learn", {"classes": 3}, id="job")
    result, classes = daemon.wait(number)["result"], daemon.call("classes")

    daemon.kill()
    daemon.start()
    assert run_job(daemon, "learn", LEARN, id="job") == {**result, "repeated": True}
    refusal("unknown_name", daemon.call, "wait", {"job": number})
    assert daemon.call("classes") == classes

    daemon.call("undo", id="undo")
    daemon.kill()
    assert daemon.start().call("status")["classes"] == 0
    assert daemon.call("undo", id="undo")["repeated"]
    refusal("not_ready", daemon.call, "undo")


def test_sigterm_in_mid_round_stops_cleanly_and_tells_no_waiter_cancelled(start_daemon):
    daemon = start_daemon()
    daemon.call("submit", batch(sentences(20000)))
    jobs = in_flight(daemon, [("learn", LEARN, None, f"job {i}") for i in range(20)])
    with daemon.wire() as wire:
        wire.send(request("wait", {"job": jobs[-1]["result"]["job"], "timeout_ms": 600000}))
        assert wire.call("status")["job"]
        daemon.stop()
        with pytest.raises(ConnectionError):
            wire.receive()
    assert run_job(daemon.start(), "learn", LEARN, id="job 19")["classes"] == 4


def test_a_repeated_drop_spares_the_new_model_and_its_jobs_even_after_a_restart(start_daemon):
    daemon = start_daemon()
    daemon.call("drop", id="drop")
    daemon.call("submit", batch(sentences(2000)))
    daemon.kill()
    started, dropped = in_flight(daemon.start(), [("learn", LEARN), ("drop", None, None, "drop")])
    assert dropped["result"]["repeated"]
    assert daemon.wait(started["result"]["job"])["state"] == "done"
    assert daemon.call("status")["sentences"] == 2000
