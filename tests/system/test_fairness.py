"""Nobody waits for anybody. These tests hold the order of answers, and no time."""

import itertools
import re

import pytest
from harness import RequestError, Wire, eventually, request
from sample import LEARN, batch, distinct_words, in_flight, refusal, run_job, sentences

SLOW_QUERY = request("neighbours", {"limit": 100000})


def many_words(count):
    """Text in which so many words each have some company."""
    return "".join(f"w{i % count} w{i * 7 % count} w{i * 31 % 997} w{i * 131 % count}\n"
                   for i in range(count * 3))


def answered(daemon, method, outcome):
    found = re.search(rf'lgd_requests_total{{method="{method}",outcome="{outcome}"}} (\d+)',
                      daemon.call("metrics")["text"])
    return int(found[1]) if found else 0


def test_text_goes_in_while_the_model_learns_and_a_rollback_waits(daemon, lgctl):
    model = lgctl.model
    lgctl.submit(sentences(2000))
    jobs = [reply["result"]["job"] for reply in in_flight(daemon, [("learn", LEARN, model)] * 100)]
    assert daemon.call("submit", batch("one more\n"), model)["tokens"] == 2
    assert daemon.call("pair", {"left": "one", "right": "more"}, model)["count"] == 1
    with daemon.wire() as wire:
        wire.send(request("rollback", {"grammar": "none"}, model))
        assert wire.call("wait", {"job": jobs[-1], "timeout_ms": 0})["state"] == "queued"
        in_flight(daemon, [("cancel", {"job": job}) for job in reversed(jobs)])
        assert wire.receive()["ok"]
    assert lgctl("status")["grammar"] is None


def test_a_model_with_full_queues_makes_no_other_busy(start_daemon):
    daemon = start_daemon({"max_queue": 40})
    daemon.call("submit", batch(sentences(20000)))
    daemon.call("submit", batch(sentences(50)), "other")
    with daemon.wire() as wire:
        for method, params in [("learn", LEARN)] * 50 + [("undo", None)] * 50:
            wire.send(request(method, params))
        eventually(lambda: answered(daemon, "learn", "busy") and answered(daemon, "undo", "busy"))
        assert daemon.call("submit", batch("a cat\n"), "other")["tokens"] == 2
        assert run_job(daemon, "learn", LEARN, "other")["classes"]
        assert daemon.call("status")["job"]


@pytest.fixture
def wordy(start_daemon):
    """A daemon whose default model takes many steps to answer SLOW_QUERY."""
    daemon = start_daemon()
    daemon.call("submit", batch(many_words(30000)))
    daemon.call("submit", batch(sentences(50)), "other")
    return daemon


def test_a_heavy_query_gives_way_and_stops_when_its_client_goes(wordy):
    with wordy.wire() as wire:
        wire.send(SLOW_QUERY)
        for model in ("other", "default"):
            assert wire.call("submit", batch("one more\n"), model)["tokens"] == 2
            assert wire.call("pair", {"left": "one", "right": "more"}, model)["count"] == 1
    eventually(lambda: answered(wordy, "neighbours", "cancelled"))
    assert not answered(wordy, "neighbours", "ok")


def test_a_heavy_query_stops_on_sigterm(wordy):
    with wordy.wire() as wire:
        wire.send(SLOW_QUERY)
        wire.call("pair", {"left": "w1", "right": "w7"})
        wordy.stop()
        assert wire.receive()["error"]["code"] == "busy"


@pytest.mark.parametrize("opening", [("backup", None),
                                     ("export_open", {"tables": ["symbol_names"]})])
def test_a_client_that_leaves_its_transfers_open_stops_no_other(start_daemon, opening):
    daemon = start_daemon(started=False)
    public = f"ipc://{daemon.directory}/public.sock"
    daemon.configure({"listen_read_only": [public]})
    daemon.start().call("submit", batch(sentences(50)))
    with pytest.raises(RequestError, match="busy: .* of this client"):
        for opened in itertools.count():
            with Wire(public) as wire:
                wire.call(*opening)
    assert opened == 4
    assert daemon.call(*opening)
    other_process = daemon.lgctl()
    other_process.url = public
    assert other_process("backup", daemon.directory / "backup")["bytes"] > 0


def test_a_model_that_does_not_fit_can_be_backed_up_and_dropped(start_daemon):
    daemon = start_daemon()
    lgctl = daemon.lgctl()
    lgctl.submit(many_words(30000))
    digest = lgctl("status")["digest"]
    daemon.stop()
    daemon.configure({"memory_budget": "1MiB"})
    refusal("memory", daemon.start().call, "status")
    lgctl("backup", daemon.directory / "backup")
    daemon.call("drop")
    assert start_daemon().lgctl("back")("restore", daemon.directory / "backup")["digest"] == digest


def test_operators_see_memory_latencies_and_who_changed_what(start_daemon):
    daemon = start_daemon()
    for _ in range(3):
        daemon.call("submit", batch(sentences(50)), "news")
    memory = daemon.call("status", model="news")["memory"]
    metrics = daemon.call("metrics")["text"]
    assert memory > 0 and f'lgd_model_memory_bytes{{model="news"}} {memory}\n' in metrics
    buckets = list(map(int, re.findall(
        r'lgd_request_duration_seconds_bucket{method="submit",le="[^"]+"} (\d+)', metrics)))
    assert buckets == sorted(buckets) and buckets[-1] == 3
    run_job(daemon, "learn", LEARN, "news")
    daemon.call("rollback", {"grammar": "none"}, "news")
    daemon.call("drop", model="news")
    assert re.findall(r"(\w+(?: \"none\")?) on news, by user \d+, process \d+", daemon.log()) == [
        "submit", "learn", 'rollback "none"', "drop"]


def test_text_that_cannot_copy_what_a_query_reads_waits_and_prunes_nothing(start_daemon):
    daemon = start_daemon()
    daemon.call("submit", batch(distinct_words(60000) + "one more\n"))
    before = daemon.call("status")
    daemon.stop()
    daemon.configure({"memory_budget": f"{before['memory_used'] * 4 // 3 >> 10}KiB", "prune": True})
    daemon.start()
    graph = ("graph", {"nodes": "words", "weight": "mi", "size": 300})
    submits = 0
    while "waits for its end" not in daemon.log():
        assert submits < 200, "no submit met a running query"
        replies = in_flight(daemon, [graph, ("submit", batch("one more\n"))])
        assert all(reply["ok"] for reply in replies), replies
        submits += 1
    assert daemon.call("status")["pairs"] == before["pairs"]
    assert daemon.call("pair", {"left": "one", "right": "more"})["count"] == 1 + submits
