"""A client that changes its own two models at random, and keeps a plain model of what lgd has
acknowledged. One change is in flight at a time, so after a kill lgd must be in one of a few known
states. The change is then sent again under its id, and must have counted exactly once."""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from harness import Daemon, RequestError, request

Line = tuple[str, str]  # a sentence's source and its text
NEW_GRAMMAR = "one that learning has made"
BURST = 70  # more submits than pass between two compactions
WORDS = [["cat", "dog", "fox", "owl"], ["saw", "bit", "fed"], ["a", "one"], ["hen", "rat", "elk"]]


@dataclass(frozen=True)
class Model:
    lines: tuple[Line, ...] = ()
    grammar: str | None = None

    def __repr__(self) -> str:
        return f"{len(self.lines)} sentences and the grammar {self.grammar}"

    def without(self, source: str) -> "Model":
        lines = tuple(line for line in self.lines if line[0] != source)
        return Model(lines, self.grammar if lines else None)


State = dict[str, Model]


@dataclass
class Change:
    kind: str
    send: Callable[[], object] = field(repr=False)
    states: list[State] = field(repr=False)  # that a kill may leave; the last is its result


def agrees(wanted: State, found: State) -> bool:
    return wanted.keys() == found.keys() and all(
        model.lines == found[name].lines and model.grammar in (found[name].grammar, NEW_GRAMMAR)
        for name, model in wanted.items())


class Client:
    def __init__(self, daemon: Daemon, name: str, seed: int) -> None:
        self.daemon, self.name, self.chance = daemon, name, random.Random(seed)
        self.models = [f"{name}-a", f"{name}-b"]
        self.numbers = itertools.count()
        self.state: State = {}
        self.change: Change | None = None

    def sender(self, method: str, params: dict[str, Any], model: str) -> Callable[[], Any]:
        """Sends one request, under the same id each time, and waits if it is a job."""
        id = f"{self.name}-{next(self.numbers)}"

        def send() -> Any:
            result = self.daemon.call(method, params, model, id)
            if "job" in result:
                result = self.daemon.wait(result["job"])
                assert result["state"] == "done", result
            return result

        return send

    def text(self, source: str, count: int) -> tuple[tuple[Line, ...], dict[str, Any]]:
        """Each sentence has a word of its own, and "the", which keeps a grammar from emptying."""
        lines = tuple((source, f"the {' '.join(map(self.chance.choice, WORDS))} "
                               f"w{next(self.numbers)}\n") for _ in range(count))
        return lines, {"text": "".join(text for _, text in lines), "tokenized": True,
                       "source": source}

    def having(self, name: str, model: Model) -> State:
        return {**self.state, name: model}

    def adding(self, name: str, lines: tuple[Line, ...]) -> State:
        model = self.state.get(name, Model())
        return self.having(name, replace(model, lines=model.lines + lines))

    def submit(self, name: str) -> Change:
        lines, params = self.text(f"s{self.chance.randrange(5)}", self.chance.randint(1, 40))
        return Change("submit", self.sender("submit", params, name), [self.adding(name, lines)])

    def compaction(self, name: str) -> Change:
        """Many tiny submits in flight. The first of the states is that of the last reply."""
        texts = [self.text(f"s{self.chance.randrange(5)}", 1) for _ in range(BURST)]
        requests = [request("submit", params, name, f"{self.name}-{next(self.numbers)}")
                    for _, params in texts]
        after = [self.adding(name, lines) for lines in itertools.accumulate(t[0] for t in texts)]

        def send() -> None:
            with self.daemon.wire() as wire:
                for each in requests:
                    wire.send(each)
                for answered in range(BURST):
                    assert wire.receive()["ok"]
                    self.state, change.states = after[answered], after[answered:]

        change = Change("compaction", send, after)
        return change

    def learn(self, name: str) -> Change:
        params = {"classes": self.chance.randint(2, 5), "rounds": 2, "recipe": "exchange"}
        return Change("learn", self.sender("learn", params, name),
                      [self.having(name, replace(self.state[name], grammar=NEW_GRAMMAR))])

    def rollback(self, name: str) -> Change:
        kept = [row["grammar"] for row in self.daemon.call("grammars", model=name)["grammars"]]
        assert self.state[name].grammar in kept
        grammar = self.chance.choice(kept)
        return Change("rollback", self.sender("rollback", {"grammar": grammar}, name),
                      [self.having(name, replace(self.state[name], grammar=grammar))])

    def forget(self, name: str) -> Change:
        source = self.chance.choice(self.state[name].lines)[0]
        return Change("forget", self.sender("forget", {"sources": [source]}, name),
                      [self.having(name, self.state[name].without(source))])

    def replace(self, name: str) -> Change:
        model = self.state[name]
        source = self.chance.choice(model.lines)[0]
        lines, params = self.text(source, 5)
        stage = f"stage{next(self.numbers)}"
        steps = [self.sender("submit", {**params, "stage": stage}, name),
                 self.sender("replace", {"sources": [source], "stage": stage, "pieces": 1}, name)]
        after = replace(model, lines=model.without(source).lines + lines)
        return Change("replace", lambda: [step() for step in steps], [self.having(name, after)])

    def other(self, name: str) -> str:
        return self.models[1 - self.models.index(name)]

    def copy(self, name: str) -> Change:
        return Change("copy",
                      self.sender("copy", {"original": name, "replace": True}, self.other(name)),
                      [self.having(self.other(name), self.state[name])])

    def rename(self, name: str) -> Change:
        return Change("rename",
                      self.sender("rename", {"to": self.other(name), "replace": True}, name),
                      [{self.other(name): self.state[name]}])

    def drop(self, name: str) -> Change:
        """A kill may come between the drop and the record of its id."""
        send = self.sender("drop", {}, name)
        return Change("drop", lambda: name in self.existing() and send(),
                      [{key: model for key, model in self.state.items() if key != name}])

    def choose(self) -> Change:
        name = self.chance.choice(self.models)
        model = self.state.get(name, Model())
        choices = [self.submit, self.submit, self.compaction]
        if model.lines:
            choices += [self.learn, self.learn, self.forget, self.forget, self.replace, self.copy,
                        self.rename, self.drop]
        if model.grammar:
            choices += [self.rollback] * 4
        self.change = self.chance.choice(choices)(name)
        return self.change

    def existing(self) -> list[str]:
        rows = self.daemon.call("models")["models"]
        assert not [row for row in rows if row["error"]], rows
        return [row["model"] for row in rows if row["model"] in self.models]

    def read_lines(self, name: str, known: dict[str, str]) -> tuple[Line, ...]:
        if self.daemon.call("status", model=name)["tokens"] == 0:
            return ()
        text = self.daemon.call("text", model=name)["text"].decode()
        return tuple((known.get(line, "unknown"), line) for line in text.splitlines(keepends=True))

    def observe(self, states: list[State]) -> State:
        """lgd's state, which must be one of those."""
        known = {text: source for state in (states[0], states[-1]) for model in state.values()
                 for source, text in model.lines}
        found = {name: Model(self.read_lines(name, known),
                             self.daemon.call("status", model=name)["grammar"])
                 for name in self.existing()}
        assert any(agrees(state, found) for state in states), (
            f"after {self.change}, {found} is none of {states[0]} to {states[-1]}")
        return found

    def finish(self) -> None:
        """Sends the chosen change."""
        assert self.change
        self.change.send()
        self.state, self.change.states = self.change.states[-1], self.change.states[-1:]
        self.state = self.observe([self.state])
        self.change = None

    def check_counts(self, name: str, model: Model) -> None:
        """They equal those of a new model that is given the same text at once."""
        clean = f"{self.name}-clean"
        text = "".join(text for _, text in model.lines)
        self.daemon.call("submit", {"text": text, "tokenized": True}, clean)
        found, wanted = (self.daemon.call("status", model=each) for each in (name, clean))
        self.daemon.call("drop", model=clean)
        assert all(found[key] == wanted[key] for key in ("digest", "tokens", "words", "pairs"))
        listed = self.daemon.call("sources", model=name)["sources"]
        assert sorted(source for source, _ in model.lines) == [
            row["source"] for row in listed for _ in range(row["sentences"])]
        assert all(row["sentences"] for row in listed)

    def recover(self) -> None:
        """After a restart."""
        try:
            found = self.observe([self.state, *(self.change.states if self.change else [])])
            for name, model in found.items():
                self.check_counts(name, model)
            if self.change:
                self.finish()
        except RequestError as error:
            raise AssertionError(self.change) from error
