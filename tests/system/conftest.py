"""Fixtures for the system tests. The classes behind them are in harness.py."""

import contextlib
import itertools

import pytest
from harness import ROOT, Daemon

MODEL_NUMBERS = itertools.count(1)


@pytest.fixture(scope="session")
def daemon():
    """One lgd for all tests."""
    with contextlib.closing(Daemon()) as running:
        yield running.start()


@pytest.fixture
def new_lgctl(daemon):
    """Makes an lgctl that is bound to a new, empty model."""

    def make():
        model = f"test{next(MODEL_NUMBERS)}"
        daemon.call("create", model=model)
        return daemon.lgctl(model)

    return make


@pytest.fixture
def lgctl(new_lgctl):
    return new_lgctl()


@pytest.fixture
def start_daemon():
    """Starts a private lgd, which ends with the test."""
    with contextlib.ExitStack() as stack:

        def start(config=None, environment=None, started=True):
            private = stack.enter_context(contextlib.closing(Daemon(config, environment)))
            return private.start() if started else private

        yield start


@pytest.fixture(scope="session")
def shared():
    """The reference data beside the repository."""
    path = ROOT.parent / "shared"
    if not path.is_dir():
        pytest.skip("the public data is missing: see tests/quality/README.md")
    return path


@pytest.fixture(autouse=True)
def unfinished_runs(tmp_path_factory, monkeypatch):
    """Where lgctl records failed submits: not in the user's home."""
    directory = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(directory))
    return directory / "lgd" / "unfinished"
