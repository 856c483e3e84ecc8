"""Small inputs and steps that the tests of the daemon share."""

import random
import socket

import pytest
from harness import RequestError, request

LEARN = {"classes": 4, "recipe": "exchange"}


def sentences(count, seed=0):
    """Five words each, from a toy grammar."""
    choose = random.Random(seed).choice
    articles, nouns, verbs = ["the", "a"], ["cat", "dog", "fox", "owl"], ["saw", "bit", "fed"]
    return "".join(" ".join(map(choose, [articles, nouns, verbs, articles, nouns])) + "\n"
                   for _ in range(count))


def distinct_words(count):
    """Lines of ten words that never repeat, which take much room."""
    return "".join(f"w{i * 7919:x}" + ("\n" if i % 10 == 9 else " ") for i in range(count))


def batch(text, **more):
    return {"text": text.encode(), "tokenized": True, **more}


def refusal(code, call, *arguments, **options):
    """The message of a call that must fail with this code."""
    with pytest.raises(RequestError) as caught:
        call(*arguments, **options)
    assert caught.value.code == code, caught.value
    return caught.value.message


def in_flight(daemon, calls):
    """Sends all (method, params, model, id) on one connection; gives the replies in that order."""
    with daemon.wire() as wire:
        for call in calls:
            wire.send(request(*call))
        return [reply for _, reply in sorted(wire.receive_tagged() for _ in calls)]


def run_job(daemon, method, params=None, model=None, id=None):
    state = daemon.wait(daemon.call(method, params, model, id)["job"])
    assert state["state"] == "done", state
    return state["result"]


def figures(daemon, model="default"):
    status = daemon.call("status", model=model)
    return [status[key] for key in ("sentences", "tokens", "words", "pairs", "window", "digest")]


def models(daemon):
    """All that a restart must keep of each."""
    return [{**row, "version": None} for row in daemon.call("models")["models"]]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
