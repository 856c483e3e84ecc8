"""The requests that record.py records, in order."""

from collections.abc import Iterator
from typing import NamedTuple

from conversation import Json

TEXT: Json = {"text": "The sailor found a goat near the mill .\nShe ate .\n", "tokenized": True}
FIRST_SUBMIT = {"text": "The baker saw Zoë .\n", "tokenized": True, "links": "1-2 2-3 3-4 3-5\n",
                "source": "first", "source_offset": 0, "source_length": 21, "source_hash": "h"}
CLASSES = {"words": ["the", "a", "baker", "miller"], "names": ["DET", "DET", "TRADE", "TRADE"]}


class Step(NamedTuple):
    request: Json
    keys_only: bool  # its values depend on the device, or may change as the learner improves


def exact(model: str, method: str, id: str | None = None, **params: Json) -> Step:
    request = {"v": 1, "method": method, "model": model, "id": id, "params": params}
    return Step({key: value for key, value in request.items() if value}, False)


def keys(model: str, method: str, **params: Json) -> Step:
    return exact(model, method, **params)._replace(keys_only=True)


def job(step: Step) -> Iterator[Step]:
    yield step
    yield exact("", "wait", job={"$latest": "job"})._replace(keys_only=step.keys_only)


def from_file(model: str, method: str, name: str, **params: Json) -> Iterator[Step]:
    yield exact(model, "upload", upload="u", offset=0, data={"$file": name})
    yield from job(exact(model, method, upload="u", **params))


def grammar(model: str) -> Iterator[Step]:
    yield exact(model, "status")
    yield exact(model, "classes", words=100)
    yield exact(model, "parse", **TEXT)
    yield exact(model, "sections", word="the", limit=100)


def stores() -> Iterator[Step]:
    yield exact("", "models")
    yield from grammar("learned")
    yield exact("learned", "submit", id="first", **FIRST_SUBMIT)
    yield exact("learned", "pieces", source="first")
    yield exact("learned", "undo", id="undo")
    yield from grammar("learned")
    yield exact("learned", "rounds")
    yield from grammar("frozen")
    yield exact("pruned", "status")
    yield exact("pruned", "pair", left="the", right=".")
    yield from from_file("restored", "restore", "learned.sqlite.xz")


def shards() -> Iterator[Step]:
    yield from from_file("merged", "merge", "grammar.shard.xz")
    yield from from_file("merged", "merge", "worker.sections")
    yield from grammar("merged")
    yield from from_file("merged", "merge", "grammar.shard.xz")
    yield from from_file("merged", "merge", "grammar.shard.xz", resume=True)
    yield from from_file("merged", "merge", "grammar.shard.xz", again=True)
    yield from from_file("worker", "merge", "grammar.shard.xz", frozen=True)


def queries(model: str) -> Iterator[Step]:
    yield exact(model, "pair", left="the", right="baker")
    yield exact(model, "pair", left="the", right="baker", classes=True)
    yield exact(model, "pairs", left=["zoë", ".", "unseen"], right=["saw", "the", "a"])
    yield exact(model, "vocab", prefix="b", min_count=2, limit=2, offset=1)
    yield exact(model, "colloc", word="the", measure="log-likelihood", side="left", limit=1)
    yield exact(model, "examples", word="a\\b")
    yield exact(model, "class", word="goat")
    yield exact(model, "tag", **TEXT)
    yield exact(model, "cooccur", word="fish", other="ate")
    yield exact(model, "cooccur_partners", word="fish", measure="both", limit=3)
    yield exact(model, "cooccur_matrix", rows=["fox", "net"], columns=["the", "a"], measure="phi")
    yield exact(model, "export_open", tables=["symbol_names", "pairs"], min_count=8)
    for table in "symbol_names", "pairs":
        yield exact(model, "export_read", cursor={"$latest": "cursor"}, table=table, limit=160)
    yield exact(model, "export_close", cursor={"$latest": "cursor"})
    yield keys(model, "class", word="unseen", guess=True)
    yield keys(model, "parse", parser="tmfg", distance_weight=2, **TEXT)
    yield keys(model, "similar", word="baker", threshold=0.01)
    yield keys(model, "neighbours", top=2, size=5)
    yield keys(model, "why", word="the", other="a")
    yield keys(model, "graph", size=5, nodes="words", weight="mi")
    yield keys(model, "abbreviations")
    yield keys(model, "backup")


def changes(model: str) -> Iterator[Step]:
    yield exact(model, "create", window=2)
    yield exact(model, "submit", text="The baker slept. A miller woke.", document="file")
    yield exact(model, "submit", id="once", **TEXT)
    yield exact(model, "submit", id="once", **TEXT)
    yield exact(model, "status")
    yield from job(keys(model, "substitute", complete=True, **CLASSES))
    yield from job(keys(model, "cluster", classes=3, recipe="cosine", parser="mst"))
    yield from job(keys(model, "learn", classes=3, rounds=1, no_head_bias=True))
    yield keys("", "cancel", job={"$latest": "job"})
    yield keys("", "jobs")
    yield exact(model, "drop")


def sources(model: str) -> Iterator[Step]:
    yield from grammar(model)
    yield exact(model, "sources", limit=3)
    yield exact(model, "text", source="line 1")
    piece: Json = {"source": "book", "source_offset": 0, "source_line": 1, "tokenized": True}
    yield exact(model, "submit", text="She ate .\n", source_length=10, **piece)
    yield exact(model, "submit", text="She ate .\nHe ran .\n", source_length=19, **piece)
    yield exact(model, "submit", text="He slept .\n", source_length=11, stage="next", **piece)
    yield from job(exact(model, "replace", sources=["book"], stage="next", pieces=1))
    yield from job(exact(model, "forget", sources=["line 2"]))
    yield from job(exact("copied", "copy", original=model))
    yield exact("copied", "rename", to="renamed")
    yield exact("renamed", "text", source="book")


def reading(model: str) -> Iterator[Step]:
    yield exact(model, "search", pattern="the goat", limit=3)
    yield keys(model, "sketch", word="goat")
    yield keys(model, "rules")
    yield keys(model, "senses")
    yield keys(model, "score", **TEXT)
    yield keys(model, "generate", count=2)


def kept_grammars(model: str) -> Iterator[Step]:
    yield exact(model, "grammars")
    yield exact(model, "watch")
    yield exact(model, "undo")
    yield from grammar(model)
    yield exact(model, "rollback", grammar="none")
    yield exact(model, "background", mode="off")


def teaching(model: str) -> Iterator[Step]:
    yield from job(keys(model, "teach", text="She ate .\n", tokenized=True,
                        upos=["PRON VERB PUNCT"], heads=["2 0 2"], relations=["nsubj root punct"]))
    yield keys(model, "suggest", sentences=2)
    yield from job(keys(model, "unteach"))


def corrections(model: str) -> Iterator[Step]:
    yield exact(model, "edits")
    yield from job(keys(model, "name", classes=["the"], names=["ARTICLE"]))
    yield from job(keys(model, "move", words=["fox"], classes=["ARTICLE"]))
    yield from job(keys(model, "unedit"))


def shipped(model: str) -> Iterator[Step]:
    yield from from_file(model, "import", "taught.grammar.xz")
    yield exact(model, "tag", **TEXT)
    yield exact(model, "parse", **TEXT)


def errors() -> Iterator[Step]:
    yield exact("learned", "pair", left="the")
    yield exact("learned", "sections", word="unseen")
    yield exact("learned", "submit", id="first", **TEXT)
    yield exact("absent", "status")
    yield exact("default", "classes")
    yield from from_file("default", "merge", "learned.sqlite.xz")


def script() -> list[Step]:
    service = [keys("", method) for method in ("devices", "describe", "metrics")]
    return [*stores(), *shards(), *queries("learned"), *reading("edited"), *sources("edited"),
            *corrections("renamed"), *teaching("renamed"), *kept_grammars("edited"),
            *shipped("imported"), *changes("new"), *errors(), *service]
