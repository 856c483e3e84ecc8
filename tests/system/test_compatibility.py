"""The stores, shards and requests of format 1 still work. See tests/compatibility/README.md."""

import json
import sys

import pytest
from harness import ROOT

sys.path.append(str(ROOT / "tests" / "compatibility"))
from conversation import Conversation, differences, install_stores, recorded_file  # noqa: E402


def test_the_stores_open_whole_and_every_request_gets_its_reply(start_daemon):
    daemon = start_daemon(started=False)
    install_stores(daemon)
    conversation = Conversation(daemon.start())
    exchanges = list(map(json.loads, recorded_file("requests.jsonl").splitlines()))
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
