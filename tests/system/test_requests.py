"""Frames, limits, request ids, named models and many clients."""

import re
from concurrent.futures import ThreadPoolExecutor

import msgpack
import pytest
from harness import ROOT, request
from sample import batch, distinct_words, in_flight, models, refusal, sentences

STATUS = msgpack.packb(request("status"))
BAD_REQUESTS = {
    "empty": (b"", "usage", "cut short"),
    "cut short": (STATUS[:-2], "usage", "cut short"),
    "trailing bytes": (STATUS + b"\0", "usage", "follow"),
    "huge array": (b"\xdd\xff\xff\xff\xff", "usage", "values"),
    "deep": (b"\x91" * 99 + b"\0", "usage", "deep"),
    "no map": ([1], "usage", "map"),
    "key twice": (b"\x82\xa1v\x01\xa1v\x01", "usage", "twice"),
    "not UTF-8": (b"\x81\xa1\xff\x01", "usage", "UTF-8"),
    "no version": ({"method": "status"}, "usage", '"v"'),
    "later version": ({"v": 2, "verb": "status"}, "version", "protocol 1"),
    "no method": ({"v": 1}, "usage", '"method"'),
    "unknown method": (request("dance"), "unknown_name", "dance"),
    "unknown key": ({**request("status"), "modle": "a"}, "usage", "modle"),
    "path as model": (request("create", model="../x"), "usage", "model's name"),
    "long model": (request("create", model="x" * 65), "usage", "model's name"),
    "number as id": (request("create", id=7), "usage", '"id"'),
    "list as params": (request("status", [1]), "usage", "params"),
    "unknown parameter": (request("status", {"colour": 1}), "usage", "colour"),
    "string as number": (request("wait", {"job": "1"}), "usage", "whole number"),
    "out of range": (request("create", {"window": 33}), "usage", "1 to 32"),
    "no text": (request("submit"), "usage", '"text"'),
    "bad text": (request("submit", {"text": b"fine\n\xff\n"}), "bad_input", "line 2"),
    "large and bad": (request("submit", {"text": b"a " * 99999, "tokenized": 1}), "usage", "true"),
    "unknown job": (request("wait", {"job": 2**50}), "unknown_name", "no job"),
}


@pytest.mark.parametrize("case", BAD_REQUESTS)
def test_a_bad_request_names_its_fault_and_the_next_works(daemon, case):
    body, code, words = BAD_REQUESTS[case]
    with daemon.wire() as wire:
        before = wire.call("status")["version"]
        reply = wire.exchange(body)
        assert (reply["v"], reply["ok"], reply["error"]["code"]) == (1, False, code)
        assert words in reply["error"]["message"]
        assert wire.call("status")["version"] == before


def test_a_request_past_the_size_limit_gets_an_error(daemon, lgctl):
    assert "64 MiB" in refusal("usage", daemon.call, "submit", {"text": b" " * 2**26}, lgctl.model)


def test_the_bytes_in_the_reference_are_a_request(daemon):
    dump = re.search(r"^01  00 .*", (ROOT / "proto/README.md").read_text(), re.MULTILINE)[0]
    with daemon.wire() as wire:
        wire.stream.sendall(bytes.fromhex(dump))
        assert wire.receive()["result"]["model"] == "default"


def test_every_described_method_has_a_handler(daemon, new_lgctl):
    samples = {"integer": 1, "number": 1, "string": "a", "strings": ["a"], "bytes": b"a"}
    for method in daemon.call("describe")["methods"]:
        params = {field["name"]: field.get("choices", [samples.get(field["type"])])[0]
                  for field in method["fields"] if field["required"]}
        if method["name"] in ("wait", "cancel"):
            params["job"] = 2**50
        (reply,) = in_flight(daemon, [(method["name"], params, new_lgctl().model)])
        if method["kind"] == "job":
            reply = daemon.wait(reply["result"]["job"])
        assert reply.get("error", {}).get("code") != "internal", (method["name"], reply)


def test_one_device_is_in_use(daemon):
    used = [device["name"] for device in daemon.call("devices")["devices"] if device["in_use"]]
    assert used == [daemon.call("status")["device"]]


def test_a_request_sent_twice_counts_once(daemon, lgctl):
    first = daemon.call("submit", batch("a b c\n"), lgctl.model, "one")
    again = daemon.call("submit", {"tokenized": True, "text": "a b c\n"}, lgctl.model, "one")
    assert again == {**first, "repeated": True}
    refusal("conflict", daemon.call, "submit", batch("a b d\n"), lgctl.model, "one")
    assert lgctl("status")["tokens"] == 3


def test_twins_in_flight_count_once(daemon, lgctl):
    replies = in_flight(daemon, [("submit", batch(sentences(5000)), lgctl.model, "twin")] * 8)
    assert ["repeated" in reply["result"] for reply in replies] == [False] + [True] * 7
    assert lgctl("status")["sentences"] == 5000


def test_changes_apply_in_order_of_arrival(daemon, lgctl):
    in_flight(daemon, [("submit", batch(sentences(50000)), lgctl.model),
                       ("drop", None, lgctl.model),
                       ("submit", batch("a b\n"), lgctl.model)])
    assert lgctl("status")["tokens"] == 2


def test_pieces_are_listed_by_offset(daemon, lgctl):
    for offset, text in [(4, " \n"), (0, "a b\n")]:
        piece = {"source_offset": offset, "source_length": len(text), "source_hash": f"h{offset}"}
        daemon.call("submit", batch(text, source="file", **piece), lgctl.model)
    assert daemon.call("pieces", {"source": "file"}, lgctl.model)["pieces"] == [
        {"offset": 0, "length": 4, "hash": "h0"}, {"offset": 4, "length": 2, "hash": "h4"}]
    assert daemon.call("pieces", {"source": "other"}, lgctl.model)["pieces"] == []


def test_a_model_lives_from_its_first_good_change_to_its_drop(daemon):
    def is_listed():
        return "Brief" in [row["model"] for row in daemon.call("models")["models"]]

    refusal("unknown_name", daemon.call, "status", model="Brief")
    refusal("unknown_name", daemon.call, "pair", {"left": "a", "right": "b"}, "Brief")
    refusal("bad_input", daemon.call, "submit", {"text": b"\xff"}, "Brief")
    learned = daemon.wait(daemon.call("learn", model="Brief")["job"])
    assert learned["error"]["code"] == "unknown_name"
    assert not is_listed()
    daemon.call("submit", batch("a b\n"), "Brief")
    assert is_listed()
    daemon.call("drop", model="Brief", id="drop")
    assert not is_listed() and not list(daemon.state.glob("models/Brief*"))
    assert daemon.call("drop", model="Brief", id="drop")["repeated"]
    refusal("unknown_name", daemon.call, "drop", model="Brief")


def test_a_model_has_its_own_window(daemon):
    assert daemon.call("create", {"window": 1}, "narrow")["created"]
    assert not daemon.call("create", None, "narrow")["created"]
    refusal("conflict", daemon.call, "create", {"window": 2}, "narrow")
    daemon.call("submit", batch("a b c d\n"), "narrow")
    assert daemon.call("status", model="narrow")["pairs"] == 3


def test_two_hundred_clients_give_exact_totals(daemon, new_lgctl):
    together, alone = new_lgctl(), new_lgctl()
    texts = [sentences(3, seed) for seed in range(200)]
    wires = [daemon.wire() for _ in texts]

    def work(wire, text):
        with wire:
            wire.call("submit", batch(text), together.model)
            return wire.call("pair", dict(zip(["left", "right"], text.split())), together.model)

    with ThreadPoolExecutor(len(texts)) as pool:
        assert all(pair["count"] > 0 for pair in pool.map(work, wires, texts))
    alone.submit("".join(texts))
    assert together("status")["digest"] == alone("status")["digest"]


@pytest.mark.parametrize("limit", [{"max_queue": 2}, {"max_queue_bytes": "100KiB"}])
def test_a_full_queue_answers_busy_and_counts_nothing(start_daemon, limit):
    daemon = start_daemon(limit)
    replies = in_flight(daemon, [("submit", batch(sentences(4000)))] * 40)
    refused = [reply["error"]["code"] for reply in replies if not reply["ok"]]
    assert set(refused) == {"busy"} and len(refused) < 40
    assert daemon.call("status")["sentences"] == 4000 * (40 - len(refused))


def test_a_full_budget_is_an_error_before_the_acknowledgement(start_daemon):
    daemon = start_daemon({"memory_budget": "2MiB"})
    daemon.call("submit", batch(sentences(10)))
    before = models(daemon)
    assert "budget" in refusal("memory", daemon.call, "submit", batch(distinct_words(200000)))
    refusal("memory", daemon.call, "submit", batch(distinct_words(200000)), "other")
    assert models(daemon) == before
    daemon.kill()
    assert models(daemon.start()) == before
    assert daemon.call("submit", batch(sentences(10)))["tokens"] == 50
