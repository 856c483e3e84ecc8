"""Records a release's folder with the programs in build/. README.md says when."""

import contextlib
import json
import lzma
import shutil
import sys
from pathlib import Path

from conversation import ANY, EACH, HERE, Conversation, Json, install_stores
from harness import Daemon, Lgctl
from script import CLASSES, FIRST_SUBMIT, script

RECORDED = HERE / "format-2"
LINES = (HERE / "text.txt").read_text(encoding="utf-8").splitlines(keepends=True)
LESSON = ("1\tThe\t_\tDET\t_\t_\t2\tdet\t_\t_\n2\tgoat\t_\tNOUN\t_\t_\t3\tnsubj\t_\t_\n"
          "3\tate\t_\tVERB\t_\t_\t0\troot\t_\t_\n4\t.\t_\tPUNCT\t_\t_\t3\tpunct\t_\t_\n\n")
# These differ between runs, devices or releases.
UNSTABLE = {"device", "gpu", "memory_used", "memory_budget", "release", "version", "job", "cursor",
            "seconds", "stage", "stages", "done", "events", "message", "notes", "memory",
            "epoch", "grammar"}


def compress(path: Path) -> None:
    Path(f"{path}.xz").write_bytes(lzma.compress(path.read_bytes()))
    path.unlink()


def save_store(lgctl: Lgctl) -> None:
    path = RECORDED / f"{lgctl.model}.sqlite"
    lgctl("backup", path)
    compress(path)


def make_learned_and_frozen(daemon: Daemon) -> None:
    """Their journals hold batches and shards of both kinds, and `learned` has a step to undo."""
    learned, frozen, worker = map(daemon.lgctl, ("learned", "frozen", "worker"))
    own, workers = "".join(LINES[:20]), "".join(LINES[20:])
    daemon.call("submit", FIRST_SUBMIT, "learned", "first")
    learned.submit(own)
    worker.submit(workers)
    worker("export", "shard", daemon.directory / "worker.shard")
    learned("merge", daemon.directory / "worker.shard")
    learned("learn", "--classes", 7, "--recipe", "exchange")
    learned("export", "shard", RECORDED / "grammar.shard")
    frozen("merge", "--frozen", RECORDED / "grammar.shard")
    compress(RECORDED / "grammar.shard")
    frozen.submit(workers)
    frozen("export", "section-shard", RECORDED / "worker.sections")
    learned("merge", RECORDED / "worker.sections")
    assert daemon.wait(daemon.call("substitute", CLASSES, "learned")["job"])["state"] == "done"
    save_store(learned)
    save_store(frozen)


def make_pruned(daemon: Daemon) -> None:
    lgctl = daemon.lgctl("pruned")
    for line in LINES:
        lgctl.submit(line)
    assert lgctl("status")["pruned_pairs"] > 0, "the budget is too large"
    save_store(lgctl)


def make_edited(daemon: Daemon) -> None:
    """Its journal has joined batches, gaps and a list of words, and its grammars have lost some."""
    lgctl = daemon.lgctl("edited")
    for number, line in enumerate(LINES * 2):
        lgctl.submit(line, "--source", f"line {number}")
    lgctl.submit("A zebra ate .\n", "--source", "forgotten")
    lgctl("learn", "--classes", 5, "--recipe", "exchange")
    lgctl("learn", "--classes", 6, "--recipe", "context", "--fresh")
    lgctl("forget", "forgotten", "line 0")
    lgctl.submit("\nThe goat slept .\n", "--replace", "--source", "line 1")
    lgctl("name", "goat", "ANIMAL")
    lgctl("teach", "-", input=LESSON)
    save_store(lgctl)
    lgctl("export", "grammar", RECORDED / "taught.grammar")
    compress(RECORDED / "taught.grammar")


def stable_part(value: Json, keys_only: bool) -> Json:
    if isinstance(value, dict):
        # A job's `total` is that of its last stage.
        unstable = UNSTABLE | ({"total"} if "stage" in value else set())
        return {key: ANY if key in unstable else item if key in ("v", "ok", "state")
                else stable_part(item, keys_only) for key, item in value.items()
                if not (keys_only and key == "$base64")} or ANY
    if isinstance(value, list) and not keys_only:
        return [stable_part(item, keys_only) for item in value]
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return {EACH: {key: ANY for key in value[0] if all(key in item for item in value)}}
    return ANY if keys_only else value


def record_requests(daemon: Daemon) -> None:
    conversation, steps = Conversation(RECORDED, daemon), script()
    methods = {method["name"] for method in daemon.call("describe")["methods"]}
    missing = methods - {step.request["method"] for step in steps}
    assert not missing, f"script.py has no request for {missing}"
    with (RECORDED / "requests.jsonl").open("w", encoding="utf-8") as file:
        for request, keys_only in steps:
            reply = conversation.send(request)
            if error := reply.get("error") or reply["result"].get("error"):
                print("recorded a refusal:", request["method"], error["message"], file=sys.stderr)
            exchange = {"request": request, "reply": stable_part(reply, keys_only)}
            print(json.dumps(exchange, ensure_ascii=False), file=file)


def record() -> None:
    with contextlib.closing(Daemon()) as daemon:
        make_learned_and_frozen(daemon.start())
        make_edited(daemon)
    with contextlib.closing(Daemon({"memory_budget": "16KiB", "prune": True})) as daemon:
        make_pruned(daemon.start())
    with contextlib.closing(Daemon()) as daemon:
        install_stores(RECORDED, daemon)
        record_requests(daemon.start())


def main() -> None:
    if RECORDED.exists():
        sys.exit(f"{RECORDED} exists, and a released folder is never recorded again")
    RECORDED.mkdir()
    try:
        record()
    except BaseException:
        shutil.rmtree(RECORDED)
        raise


if __name__ == "__main__":
    main()
