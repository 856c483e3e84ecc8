"""Text by its sources: it counts once whoever sends it, and can be listed, read and taken back."""

import contextlib
import datetime
import sqlite3
import subprocess

import pytest
from harness import eventually
from inputs import counts, counts_after, random_lines, write
from sample import batch, distinct_words, figures, in_flight, refusal, run_job, sentences

LEARN = ["learn", "--recipe", "exchange", "--rounds", 1]
SECRET = "the zebrafish saw Quokka\nQuokka bit a cat\n"
PROSE = "".join(f"The w{i} sat down. It was\nw{i % 7} then." + ("\n\n" if i % 9 == 8 else " ")
                for i in range(60)) + "\n"


def names(lgctl):
    return [row["source"] for row in lgctl("sources")["sources"]]


def piece(text, start, end, **more):
    return {"text": text[start:end], "source": "file", "source_offset": start,
            "source_length": end - start, "source_hash": f"{start}-{end}", **more}


def entries(daemon, model="default"):
    """Of a daemon that does not run."""
    with contextlib.closing(sqlite3.connect(daemon.state / f"models/{model}.sqlite")) as store:
        return store.execute("SELECT count(*) FROM entries").fetchone()[0]


def stored_bytes(daemon, model):
    return b"".join(path.read_bytes() for path in daemon.state.glob(f"models/{model}.sqlite*"))


@contextlib.contextmanager
def submitting(lgctl, text, *flags, size=2000):
    """An lgctl that has had the text stored, but for its last piece, and waits for more."""
    process = subprocess.Popen(
        lgctl.command("submit", "--tokenized", "--batch-size", size, *flags, "-"),
        stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    with process:
        process.stdin.write(text)
        process.stdin.flush()
        wanted = (len(text) - 1) // size * size // 20
        eventually(lambda: f'"sentences":{wanted},' in lgctl.run("--json", "status").stdout)
        yield process


@pytest.mark.parametrize("spans", [
    [(0, 10), (0, 4), (4, 10)], [(0, 4), (0, 7), (4, 9), (7, 10), (9, 10)], [(0, 10), (3, 6)],
    [(2, 4), (6, 7), (0, 10)], [(5, 10), (0, 8)], [(0, 10), (0, 10)]])
@pytest.mark.parametrize("text", [random_lines(10), "one and all the same\n" * 10])
def test_overlapping_pieces_count_once(daemon, lgctl, new_lgctl, spans, text):
    width = len(text) // 10
    replies = [daemon.call("submit", piece(text, width * first, width * end, tokenized=True),
                           lgctl.model) for first, end in spans]
    assert sum(reply["sentences"] for reply in replies) == 10
    assert [reply["sentences"] + reply["held_sentences"] for reply in replies] == [
        end - first for first, end in spans]
    assert counts(lgctl) == counts_after(new_lgctl(), "--tokenized", "-", input=text)
    assert lgctl("sources")["sources"][0]["bytes"] == len(text)


def test_overlapping_pieces_with_links_count_once(daemon, lgctl):
    for first, end in (0, 2), (1, 4), (0, 5):
        daemon.call("submit", batch("".join(f"a b{i}\n" for i in range(first, end)),
                                    links="1-2\n" * (end - first), source="file",
                                    source_offset=9 * first, source_length=9 * (end - first)),
                    lgctl.model)
    assert lgctl.text("export", "text", "-") == "".join(f"a b{i}\n" for i in range(5))


@pytest.mark.parametrize("document", ["paragraph", "file"])
def test_two_submits_of_one_file_at_once_count_it_once(lgctl, new_lgctl, document):
    """Each has asked what the model holds before the other has sent more than its first piece."""
    flags = ["submit", "--source", "book", "--document", document]
    runs = [subprocess.Popen(lgctl.command(*flags, "--batch-size", size, "-"), text=True,
                             stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
            for size in (700, 1900)]
    text = PROSE * 40
    for start in range(0, len(text), 700):
        for run in runs:
            run.stdin.write(text[start:start + 700])
            run.stdin.flush()
    for run in runs:
        run.stdin.close()
    assert [run.wait() for run in runs] == [0, 0]
    alone = new_lgctl()
    alone(*flags, "-", input=text)
    assert counts(lgctl) == counts(alone)
    assert lgctl("status")["documents"] == alone("status")["documents"]
    assert lgctl(*flags, "-", input=text)["skipped_files"] == 1


@pytest.mark.parametrize("event", ["drop", "drop and create", "rename over", "forget"])
def test_a_submit_fails_if_its_model_or_source_goes(daemon, new_lgctl, event):
    lgctl, other = daemon.lgctl(f"going-{event.replace(' ', '-')}"), new_lgctl()
    with submitting(lgctl, random_lines(5000), "--source", "feed") as process:
        if event == "rename over":
            lgctl("rename", "--replace", other.model, lgctl.model)
        else:
            lgctl(*{"forget": ["forget", "feed"]}.get(event, ["drop"]))
        if event == "drop and create":
            lgctl("create")
        _, messages = process.communicate(random_lines(500))
    assert process.returncode == 4 and "meanwhile" in messages
    if event == "drop":
        refusal("unknown_name", daemon.call, "status", model=lgctl.model)
    else:
        assert counts(lgctl)["tokens"] == 0


def test_forgetting_another_source_does_not_disturb_a_submit(lgctl):
    lgctl.submit("", "--source", "other")
    lgctl.submit("\n", "--source", "other")
    with submitting(lgctl, random_lines(5000)) as process:
        lgctl("forget", "other")
        process.communicate(random_lines(500))
    assert process.returncode == 0 and counts(lgctl)["sentences"] == 5500


def test_sources_are_listed_with_sizes_and_times(daemon, lgctl, tmp_path):
    path = write(tmp_path / "a.txt", "a b c\nd e\n").resolve()
    lgctl("submit", "--tokenized", "--batch-size", 6, path)
    lgctl("submit", "--tokenized", "--again", path)
    lgctl.submit("f g\n", "--source", "feed")
    lgctl.submit("h i j\n", "--source", "feed")
    lgctl.submit("k\n")
    daemon.call("submit", batch("l m\n"), lgctl.model)
    result = lgctl("sources")
    assert [(row["source"][:7] if row["source"] != str(path) else path, row["sentences"],
             row["tokens"], row["bytes"]) for row in result["sources"]] == [
        (path, 4, 10, 20), ("feed", 2, 5, 10), ("stream-", 1, 1, 2)]
    assert result["unnamed_tokens"] == 2 and result["merged_tokens"] == 0
    added = datetime.datetime.fromisoformat(result["sources"][0]["first_added"])
    assert abs(datetime.datetime.now(datetime.UTC) - added) < datetime.timedelta(hours=1)
    assert [row["source"] for row in lgctl("sources", "--offset", 1, "--limit", 1)["sources"]] == [
        "feed"]
    assert "feed" in lgctl.text("sources")
    assert lgctl.run("submit", "--source", "x", path, "-").returncode == 2


def test_the_text_is_exported_as_it_was_counted(lgctl, new_lgctl, tmp_path):
    text = random_lines(60000)
    lgctl.submit(text, "--source", "long")
    lgctl("submit", write(tmp_path / "prose", "Hello, World. It works!"))
    assert lgctl("export", "text", tmp_path / "out")["rows"] == 60002
    assert (tmp_path / "out").read_text() == text + "Hello , World .\nIt works !\n"
    assert counts_after(new_lgctl(), "--tokenized", tmp_path / "out") == counts(lgctl)
    assert lgctl.text("export", "text", "--source", tmp_path / "prose", "-").count("\n") == 2
    assert lgctl.run("export", "text", "--source", "absent", tmp_path / "none").returncode == 4
    assert not (tmp_path / "none").exists()


def test_a_forgotten_source_leaves_the_counts_the_file_and_the_grammars(start_daemon, tmp_path):
    daemon = start_daemon()
    lgctl, clean = daemon.lgctl(), daemon.lgctl("clean")
    secret = write(tmp_path / "private/whistleblower.txt", SECRET * 30)
    lgctl("submit", "--tokenized", secret)
    for each in lgctl, clean:
        each.submit(sentences(200), "--source", "stays")
    lgctl(*LEARN, "--classes", 4)
    lgctl("cluster", "--classes", 3)
    lgctl("substitute")
    for each in lgctl, clean:
        each.submit("the newt saw a cat\n", "--source", "late")
    words = ["the", "a", "cat", "dog", "saw", "bit", "fed"]
    before = {word: lgctl("class", word)["class"] for word in words}
    assert b"whistleblower" in stored_bytes(daemon, "default")

    secret.unlink()
    result = lgctl("forget", secret.parent)
    assert (result["sources"], result["tokens"], result["words"]) == (1, 240, 2)
    assert "backups" in result["notes"][-1] and "grammars" in result["notes"][0]
    stored = stored_bytes(daemon, "default").lower()
    assert not [word for word in (b"whistleblower", b"zebrafish", b"quokka") if word in stored]
    for _ in "now", "after a restart":
        assert figures(daemon) == figures(daemon, "clean")
        assert lgctl("status")["unlearned_tokens"] == 5
        assert names(lgctl) == ["late", "stays"]
        assert {word: lgctl("class", word)["class"] for word in words} == before
        assert lgctl.run("class", "zebrafish").returncode == 4
        daemon.kill()
        daemon.start()
    daemon.call("undo")
    assert len(lgctl("classes")["classes"]) == 4
    assert lgctl("parse", "--tokenized", "-", input=SECRET)["sentences"]
    lgctl(*LEARN, "--classes", 4)

    assert lgctl("submit", "--tokenized", write(secret, SECRET * 30))["tokens"] == 240
    lgctl("forget", secret, "stays", "late")
    daemon.kill()
    assert daemon.start().call("status")["classes"] == 0 == counts(lgctl)["words"]


def test_a_context_model_forgets_words_too(daemon, lgctl):
    secret = sentences(300).replace("cat", "Quokka").replace("dog", "DOG")
    lgctl.submit(secret, "--source", "secret")
    lgctl.submit(sentences(200))
    lgctl("learn", "--recipe", "context", "--classes", 4, "--rounds", 2)
    assert {"Quokka", "DOG"} <= set(lgctl.text("generate", "--count", 50).split())
    lgctl("forget", "secret")
    assert b"quokka" not in stored_bytes(daemon, lgctl.model).lower()
    drawn = lgctl.text("generate", "--count", 50)
    assert drawn and set(drawn.split()) <= set(sentences(200).split())
    assert lgctl("score", "--text", "the cat saw Quokka")["sentences"][0]["bits"] > 0

    lgctl.submit(secret.replace("Quokka", "newt"))
    assert "no new text" not in lgctl("learn", "--classes", 4, "--rounds", 1)["stopped"]
    assert "newt" in lgctl.text("generate", "--count", 50)


def test_a_grammar_stays_usable_when_a_class_loses_all_its_words(lgctl, tmp_path):
    lgctl.submit("ping pong\n" * 100, "--source", "game")
    lgctl.submit(sentences(200))
    lgctl("substitute", "--complete", "-", input="ping P\npong Q\nthe D\na D\ncat N\nsaw V\n")
    lgctl("forget", "game")
    assert lgctl("class", "cat")["class"] == "N"
    assert "ping" not in lgctl.text("classes")
    for command in "tag", "parse":
        assert "pong" in lgctl.text(command, "--tokenized", "-", input="the cat saw pong\n")
    for format in "lg", "brown", "shard":
        lgctl("export", format, tmp_path / format)
    lgctl("report", tmp_path / "report.html")
    assert lgctl(*LEARN, "--classes", 3)["classes"] == 3


def test_a_request_id_does_not_keep_forgotten_text_out(daemon, lgctl):
    for _ in range(2):
        reply = daemon.call("submit", batch("a b\n", source="s"), lgctl.model, "same id")
        assert "repeated" not in reply and counts(lgctl)["tokens"] == 2
        run_job(daemon, "forget", {"sources": ["s"]}, lgctl.model)
    assert lgctl.run("forget", "s").returncode == 4


def test_forgetting_is_refused_where_it_cannot_be_exact(start_daemon, tmp_path):
    daemon = start_daemon({"memory_budget": "1MiB", "prune": True})
    merged, pruned = daemon.lgctl("merged"), daemon.lgctl("pruned")
    pruned.submit("c d\n")
    pruned("export", "shard", tmp_path / "shard")
    merged("merge", tmp_path / "shard")
    merged.submit("a b\n", "--source", "own")
    assert merged("sources")["merged_tokens"] == 2
    pruned.submit(random_lines(2000) + distinct_words(9000), "--source", "own",
                  "--batch-size", 3000)
    for lgctl in merged, pruned:
        before = counts(lgctl)
        for command in ["forget", "own"], ["submit", "--replace", "--source", "own", "-"]:
            done = lgctl.run(*command, input="x y\n")
            assert done.returncode != 0 and f"it has {lgctl.model}" in done.stderr
        assert counts(lgctl) == before


def test_forgetting_needs_no_more_memory_than_the_model_had(start_daemon):
    daemon = start_daemon({"memory_budget": "2MiB"})
    lgctl = daemon.lgctl()
    lgctl.submit(SECRET, "--source", "secret")
    assert lgctl.run("submit", "--tokenized", "--batch-size", 5000, "--source", "filler", "-",
                     input=distinct_words(100000)).returncode != 0
    full = counts(lgctl)
    too_much = lgctl.run("submit", "--tokenized", "--replace", "--source", "secret", "-",
                         input=distinct_words(100000).replace("w", "v"))
    assert "budget" in too_much.stderr and counts(lgctl) == full
    assert lgctl("forget", "secret")["tokens"] == 8
    assert counts(lgctl)["tokens"] == full["tokens"] - 8


def test_replace_swaps_all_of_a_file_or_none(lgctl, new_lgctl, tmp_path):
    path, other = write(tmp_path / "a.txt", random_lines(50)), write(tmp_path / "b.txt", "b c\n")
    flags = ["--tokenized", "--replace", "--batch-size", 200]
    before = counts_after(lgctl, *flags, path)
    new = random_lines(20) + random_lines(6000, seed=2)
    done = lgctl.run("submit", *flags, write(path, new.encode() + b"\xff"))
    assert done.returncode == 3 and "Nothing was taken" in done.stderr and counts(lgctl) == before

    result = lgctl("submit", *flags, write(path, new), other)
    assert (result["replaced_tokens"], result["tokens"]) == (250, 30102)
    assert counts(lgctl) == counts_after(new_lgctl(), "--tokenized", path, other)
    assert lgctl("submit", "--tokenized", path)["skipped_files"] == 1
    assert counts_after(lgctl, *flags, write(path, ""))["tokens"] == 2
    assert lgctl.run("submit", "--replace", "-", input="a").returncode == 2
    assert "is empty" in lgctl.run("submit", "--replace", "--source", other.resolve(), "-").stderr
    assert counts(lgctl)["tokens"] == 2


def test_a_stage_that_a_restart_has_lost_replaces_nothing(start_daemon):
    daemon = start_daemon()
    daemon.call("submit", batch("old text\n", source="s"))
    daemon.call("submit", batch("the new text\n", source="s", stage="next"))
    daemon.kill()
    job = daemon.start().call("replace", {"sources": ["s"], "stage": "next", "pieces": 1})["job"]
    assert daemon.wait(job)["error"]["code"] == "conflict"
    assert daemon.call("text")["text"] == b"old text\n"


def test_compaction_keeps_all_that_the_small_batches_held(start_daemon, tmp_path):
    daemon = start_daemon({"max_queue": 1000})
    lgctl = daemon.lgctl()
    texts = [f"{sentences(1, i)}word{i} came\n" for i in range(300)]
    calls = [("submit", batch(text, source=f"s{i}", document="file", last_document_key=f"d{i // 3}",
                              **({"links": "1-2\n1-2\n"} if 100 <= i < 110 else {})),
              None, f"id{i}") for i, text in enumerate(texts)]
    in_flight(daemon, calls[:40])
    lgctl(*LEARN, "--classes", 4)
    lgctl("export", "shard", tmp_path / "early.shard")
    in_flight(daemon, calls[40:])

    def state():
        return (figures(daemon), lgctl("status")["documents"], lgctl("sources"),
                lgctl("classes")["classes"], lgctl("sections", "came"), daemon.call("text")["text"])

    before = state()
    daemon.kill()
    assert entries(daemon) < 64 and before[1] == 100
    daemon.start()
    assert state() == before
    assert all(reply["result"]["repeated"] for reply in in_flight(daemon, calls))
    assert "already in this model" in lgctl.run("merge", tmp_path / "early.shard").stderr
    lgctl("forget", "s0", "s105", "s150")
    assert lgctl.text("export", "text", "-") == "".join(
        text for i, text in enumerate(texts) if i not in (0, 105, 150))
