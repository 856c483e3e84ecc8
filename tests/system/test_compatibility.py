"""The stores, shards and requests of earlier releases still work: see tests/compatibility."""

import json
import sys

import pytest
from harness import ROOT

sys.path.append(str(ROOT / "tests" / "compatibility"))
from conversation import HERE, Conversation, differences, install_stores  # noqa: E402


@pytest.mark.parametrize("folder", sorted(HERE.glob("format-*")), ids=lambda folder: folder.name)
def test_the_stores_open_whole_and_every_request_gets_its_reply(start_daemon, folder):
    daemon = start_daemon(started=False)
    install_stores(folder, daemon)
    conversation = Conversation(folder, daemon.start())
    exchanges = list(map(json.loads, (folder / "requests.jsonl").read_bytes().splitlines()))
    assert len(exchanges) > 80
    found = [f"line {number}, {exchange['request']['method']}: {difference}"
             for number, exchange in enumerate(exchanges, 1)
             for difference in differences(exchange["reply"],
                                           conversation.send(exchange["request"]))]
    assert not found, "\n".join(found)


@pytest.mark.parametrize("recorded, found, matches", [
    ({"a": 1}, {"a": 1, "new": 2}, True),
    ({"a": "$any"}, {"a": None}, True),
    ({"a": "$any"}, {}, False),
    ({"a": 1}, {"a": True}, False),
    ([0.5], [0.51], False),
    ([1], [1, 2], False),
    ({"$each": {"a": "$any"}}, [{"a": 1}, {"a": 2}], True),
    ({"$each": {"a": "$any"}}, [{"a": 1}, {"b": 2}], False),
    ({"$each": {"a": "$any"}}, [], False),
])
def test_a_reply_may_only_grow(recorded, found, matches):
    assert (not differences(recorded, found)) == matches
