"""Failed allocations, device calls, writes and syncs, at each point of a request."""

import contextlib
import resource
import signal
import time

import pytest
from faults import Shim, memory_figure, report, skip_if_sanitized, some_of
from harness import PATIENCE, RequestError, eventually, request
from sample import LEARN, batch, distinct_words, figures, refusal, sentences

FIRST = batch(sentences(100))
MORE = batch(sentences(100, seed=1) + distinct_words(3000))
QUERIES = [("parse", batch("the owl saw an unknown cat\n")), ("sections", {"word": "cat"}),
           ("similar", {"word": "cat"}), ("colloc", None), ("classes", None), ("graph", None),
           ("cooccur", {"word": "cat", "other": "dog"}), ("tag", batch("a new word\n"))]


@pytest.fixture
def shimmed(start_daemon):
    """A daemon with some text in, and its shim."""
    daemon = start_daemon(started=False)
    shim = Shim(daemon)
    daemon.start().call("submit", FIRST)
    return daemon, shim


def submit(daemon):
    daemon.call("submit", MORE, id="more")


def learn(daemon):
    state = daemon.wait(daemon.call("learn", LEARN, id="learn")["job"])
    if state["state"] != "done":
        raise RequestError(state["error"])


def start_over(daemon):
    daemon.call("drop")
    daemon.call("submit", FIRST)


def outcome(daemon):
    status = daemon.call("status")
    return figures(daemon), status["sections"], status["classes"], status["rounds"]


def drop_spare_buffers(daemon, shim):
    """The daemon keeps freed buffers for reuse, until an allocation fails."""
    with shim.failing("allocate"):
        refusal("memory", daemon.call, "submit", batch(distinct_words(50000)), "other")


def query(daemon):
    return [{**daemon.call(*call), "version": None, "grammar": None} for call in QUERIES]


@pytest.mark.parametrize("action", [submit, learn, query])
def test_a_failed_device_allocation_fails_only_its_request(shimmed, action, capsys):
    daemon, shim = shimmed

    def prepare():
        start_over(daemon)
        if action is query:
            learn(daemon)
            submit(daemon)
        drop_spare_buffers(daemon, shim)

    prepare()
    before, answers = figures(daemon), []
    count = shim.count("allocate", lambda: answers.append(action(daemon)))
    expected, failures = outcome(daemon), 0
    for spared in some_of(count, quick=2, full=200):
        prepare()
        try:
            with shim.failing("allocate", spared):
                action(daemon)
        except RequestError as error:
            assert error.code == "memory" and "out of memory" in error.message
            assert figures(daemon) == before
            failures += 1
        assert [action(daemon)] == answers and outcome(daemon) == expected, spared
    assert failures > 0
    daemon.call("drop")
    assert daemon.call("status")["memory_used"] == 0
    report(capsys, f"{action.__name__}: {failures} of its {count} allocations made to fail")


@pytest.mark.parametrize("action", [submit, learn])
def test_a_failed_device_call_stops_the_daemon_and_loses_nothing(shimmed, action, capsys):
    daemon, shim = shimmed
    before = figures(daemon)
    count = shim.count("device", lambda: action(daemon))
    expected, points = outcome(daemon), some_of(count, quick=1, full=40)
    for spared in points:
        start_over(daemon)
        is_acknowledged = False
        with shim.failing("device", spared):
            try:
                action(daemon)
                is_acknowledged = True
            except RequestError as error:
                assert error.code == "device" and "OpenCL error" in error.message
            except OSError:
                assert action is learn, "only a job's client is between requests"
        if shim.has_struck():
            assert daemon.process.wait(PATIENCE) == 1
            assert "the device is lost" in daemon.log()
            daemon.start()
        assert outcome(daemon) == expected if is_acknowledged else figures(daemon) == before
        action(daemon)
        assert outcome(daemon) == expected, spared
    assert "the device is lost" in daemon.log()
    report(capsys, f"{action.__name__}: {len(points)} of its {count} device calls made to fail")


@pytest.mark.parametrize("action", [submit, learn])
def test_a_full_disk_fails_the_request_and_the_daemon_serves_on(shimmed, action, capsys):
    daemon, shim = shimmed
    before = figures(daemon)
    count = shim.count("write", lambda: action(daemon))
    expected, failures = outcome(daemon), 0
    for spared in some_of(count, quick=1, full=40):
        start_over(daemon)
        try:
            with shim.failing("write", spared):
                action(daemon)
        except RequestError as error:
            assert error.code == "store" and "disk is full" in error.message
            assert figures(daemon) == before
            assert daemon.call("pair", {"left": "the", "right": "cat"})["count"] > 0
            failures += 1
        action(daemon)
        daemon.kill()
        assert outcome(daemon.start()) == expected, spared
    assert failures > 0
    report(capsys, f"{action.__name__}: the disk filled at {failures} of its {count} writes")


def test_a_full_disk_during_a_checkpoint_a_backup_or_a_stop_loses_nothing(shimmed):
    daemon, shim = shimmed
    submit(daemon)
    expected = outcome(daemon)
    with shim.failing("write", 1):
        assert "disk is full" in refusal("store", daemon.call, "backup")
        refusal("store", daemon.call, "submit", MORE, "new")
        eventually(lambda: "a checkpoint failed" in daemon.log())
        assert not list(daemon.state.glob("lgd-scratch/*")) + list(daemon.state.glob("models/new*"))
        daemon.stop()
    assert outcome(daemon.start()) == expected


def test_a_failed_sync_is_never_acknowledged(shimmed):
    daemon, shim = shimmed
    # SQLite itself syncs an empty log's header, and that would fail before anything is committed.
    daemon.call("submit", batch(""))
    with shim.failing("sync"), pytest.raises((ConnectionError, RequestError)):
        submit(daemon)
    assert daemon.process.wait(PATIENCE) == 1 and "cannot sync" in daemon.log()
    submit(daemon.start())
    assert daemon.call("status")["tokens"] == 4000


def test_dying_inside_any_write_of_a_new_model_or_its_checkpoint_loses_nothing(shimmed, capsys):
    daemon, shim = shimmed

    def live():
        daemon.call("submit", FIRST, id="first")
        acknowledged.append(500)
        submit(daemon)
        acknowledged.append(3500)
        eventually(lambda: (daemon.state / "models/default.sqlite-wal").stat().st_size == 0
                   or daemon.process.poll())

    acknowledged = []
    daemon.call("drop")
    count = shim.count("die", live)
    expected, points = outcome(daemon), some_of(count - 3, quick=1, full=200)
    for spared in points:
        daemon.call("drop")
        acknowledged.clear()
        with shim.failing("die", spared), contextlib.suppress(ConnectionError):
            live()
        assert daemon.process.wait(PATIENCE) == -signal.SIGKILL
        assert daemon.start().call("status")["tokens"] >= sum(acknowledged)
        daemon.call("submit", FIRST, id="first")
        submit(daemon)
        assert outcome(daemon) == expected, spared
    report(capsys, f"killed inside {len(points)} of {count} writes and syncs")


def test_the_loop_answers_while_the_device_hangs_in_a_job(shimmed):
    daemon, shim = shimmed
    steps = shim.count("stall device", lambda: learn(daemon))
    start_over(daemon)
    lgctl = daemon.lgctl()
    with shim.failing("stall device", steps // 2):
        job = lgctl("learn", "--classes", 4, "--rounds", 2, "--detach")["job"]
        eventually(shim.has_struck)
        assert lgctl("status")["job"] == job and "lgd_running_jobs 1" in lgctl.text("metrics")
        progress = daemon.call("wait", {"job": job, "timeout_ms": 10, "events_from": 9})
        assert progress["state"] == "running" and progress["stage"]
        assert progress["done"] <= progress["total"]
        assert daemon.call("cancel", {"job": job})["state"] == "running"
    assert daemon.wait(job)["state"] == "cancelled"


def test_a_hanging_disk_acknowledges_nothing_and_fills_no_more_than_the_queue(shimmed):
    daemon, shim = shimmed
    daemon.configure({"max_queue": 5})
    daemon.process.send_signal(signal.SIGHUP)
    eventually(lambda: "reloaded" in daemon.log())
    submit(daemon)
    with daemon.wire() as wire:
        with shim.failing("stall sync"):
            for _ in range(20):
                wire.send(request("submit", batch("a b\n")))
                time.sleep(0.02)
            assert {wire.receive()["error"]["code"] for _ in range(14)} == {"busy"}
        accepted = sum(wire.receive()["ok"] for _ in range(6))
    assert accepted >= 5 and daemon.call("status")["tokens"] == 4000 + 2 * accepted


def test_running_out_of_host_memory_says_so_and_loses_nothing(start_daemon):
    daemon = start_daemon()
    skip_if_sanitized(daemon)
    daemon.call("submit", FIRST)
    before = figures(daemon)
    room = memory_figure(daemon, "VmData") + (48 << 20)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_CORE, (0, 0))
    resource.prlimit(daemon.process.pid, resource.RLIMIT_DATA, (room, room))
    try:
        assert "memory" in refusal("memory", daemon.call, "submit", batch(distinct_words(10**6)))
    except ConnectionError:
        assert daemon.process.wait(PATIENCE) != 0 and "failed to allocate" in daemon.log()
    daemon.kill()
    assert figures(daemon.start()) == before
