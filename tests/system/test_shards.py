"""Shards through lgctl: counts that add up, refusals, durability, and parsing spread out."""

import sys

import pytest
from artificial_language import Language, as_conllu, as_text
from harness import ROOT
from sample import batch, refusal, run_job, sentences
from shard_files import COUNTS, deal, export, figures, table

sys.path.append(str(ROOT / "tests" / "quality"))
import quality  # noqa: E402

LEARN = ("learn", "--classes", 10)


@pytest.fixture
def shard_of(new_lgctl, tmp_path):
    def make(text, *flags):
        worker = new_lgctl()
        worker.submit(text, *flags)
        return export(worker, tmp_path)

    return make


@pytest.fixture(params=["artificial", "en-ewt"])
def treebank(request, tmp_path):
    if request.param == "en-ewt":
        return request.getfixturevalue("shared") / "data" / "treebanks" / "en-ewt.conllu.xz"
    path = tmp_path / "gold.conllu"
    path.write_text(as_conllu(Language().sentences(1500)))
    return path


def test_four_shards_give_the_digest_and_scores_of_one_run(new_lgctl, shard_of, treebank):
    text = quality.bare_text(treebank)
    whole, merged = new_lgctl(), new_lgctl()
    added = whole.submit(text)
    result = merged("merge", *map(shard_of, deal(text, 4)))
    assert (result["shards"], result["tokens"]) == (4, added["tokens"])
    assert figures(merged, COUNTS) == figures(whole, COUNTS)
    assert table(merged, "pairs") == table(whole, "pairs")
    recipe = "context" if added["tokens"] < 100_000 else "exchange"  # which is quick
    for lgctl in whole, merged:
        lgctl("learn", "--recipe", recipe)
    one, four = whole("eval", treebank), merged("eval", treebank)
    for score in "many_to_one", "v_measure", "links":
        assert four[score] == pytest.approx(one[score], abs=0.5)
    for lgctl in whole, merged:
        lgctl("drop")


def test_shards_of_shards_and_submitted_text_add_up(new_lgctl, shard_of, tmp_path):
    parts = [sentences(30, seed) + 'Éclair a\\b " <unk>\n' for seed in range(3)]
    whole, middle, top = new_lgctl(), new_lgctl(), new_lgctl()
    whole.submit("".join(parts))
    first = shard_of(parts[0])
    middle("merge", "-", input=first.read_bytes())
    middle.submit(parts[1])
    top("merge", export(middle, tmp_path), shard_of(parts[2]))
    assert figures(top, COUNTS) == figures(whole, COUNTS)
    assert top("vocab")["words"] == whole("vocab")["words"]
    assert "already in" in top.run("merge", first).stderr


def test_the_same_text_gives_the_same_file(shard_of):
    assert shard_of(sentences(50)).read_bytes() == shard_of(sentences(50)).read_bytes()


def test_merging_makes_the_model(daemon, shard_of):
    assert daemon.lgctl("made-by-merge")("merge", shard_of("a b\n"))["tokens"] == 2
    assert daemon.lgctl("made-by-merge")("pair", "a", "b")["count"] == 1


def assert_refused(lgctl, arguments, status, reason):
    before = lgctl("status")
    done = lgctl.run("merge", *arguments)
    assert (done.returncode, reason in done.stderr) == (status, True), done.stderr
    assert str(arguments[-1]) in done.stderr
    kept = [*COUNTS, "version", "sections", "classes"]
    assert figures(lgctl, kept) == {key: before[key] for key in kept}


def test_a_shard_that_is_in_counts_again_only_when_asked(lgctl, shard_of):
    shard = shard_of("a b\n")
    lgctl("merge", shard)
    assert_refused(lgctl, [shard], 1, "already in")
    assert lgctl("merge", "--resume", shard)["skipped_shards"] == 1
    assert lgctl("pair", "a", "b")["count"] == 1
    lgctl("merge", "--again", shard)
    assert lgctl("pair", "a", "b")["count"] == 2


def test_text_is_known_again_in_other_batches_and_in_part(new_lgctl, shard_of, tmp_path):
    lgctl, larger = new_lgctl(), new_lgctl()
    lgctl.submit("a b\n")
    lgctl.submit("c d\n")
    assert_refused(lgctl, [shard_of("c d\na b\n")], 1, "already in")
    larger.submit("a b\n")
    larger.submit("e f\n")
    assert_refused(lgctl, ["--resume", export(larger, tmp_path)], 1, "already in")


def test_another_window_is_refused(daemon, lgctl, tmp_path):
    narrow = daemon.lgctl("narrow-shard")
    narrow("create", "--window", 2)
    narrow.submit("a b c d\n")
    assert_refused(lgctl, [export(narrow, tmp_path)], 1, "its window is 2")


@pytest.mark.parametrize("damage, reason", [
    (lambda data: data[:-1], "damaged or cut short"),
    (lambda data: data[:len(data) // 2], "damaged or cut short"),
    (lambda data: data + b"\n", "damaged or cut short"),
    (lambda data: data[:40] + bytes([data[40] ^ 1]) + data[41:], "damaged or cut short"),
    (lambda data: b"", "not a shard"),
    (lambda data: sentences(9).encode(), "not a shard"),
])
def test_a_damaged_file_is_refused(lgctl, shard_of, damage, reason):
    lgctl.submit("a b\n")
    shard = shard_of(sentences(20))
    shard.write_bytes(damage(shard.read_bytes()))
    assert_refused(lgctl, [shard], 3, reason)


def test_a_refused_shard_makes_no_model(daemon, tmp_path):
    (tmp_path / "junk").write_text("junk")
    assert daemon.lgctl("unmerged").run("merge", tmp_path / "junk").returncode == 3
    refusal("unknown_name", daemon.call, "status", model="unmerged")


def test_a_missing_file_leaves_the_others_merged_and_says_so(lgctl, shard_of, tmp_path):
    shards = [shard_of("a b\n"), tmp_path / "late", shard_of("c d\n")]
    done = lgctl.run("merge", *shards)
    assert done.returncode == 3 and "merged 2 of the 3" in done.stderr
    shard_of("e f\n").rename(shards[1])
    result = lgctl("merge", "--resume", *shards)
    assert (result["shards"], result["skipped_shards"], lgctl("status")["tokens"]) == (1, 2, 6)


def test_a_request_sent_twice_merges_once(daemon, lgctl, shard_of):
    daemon.call("upload", {"upload": "u", "data": shard_of("a b\n").read_bytes()}, lgctl.model)
    for _ in range(2):
        run_job(daemon, "merge", {"upload": "u", "again": True}, lgctl.model, "once")
    assert lgctl("status")["tokens"] == 2
    assert not list(daemon.state.rglob(f"upload+{lgctl.model}*"))


def test_answers_from_the_sample_say_so(daemon, new_lgctl, tmp_path):
    worker, merged = new_lgctl(), new_lgctl()
    daemon.call("submit", batch("a b\nb c\n" * 50001), worker.model)
    merged("merge", export(worker, tmp_path))
    assert figures(merged, ["sentences", "corpus_sentences"]) == {"sentences": 100002,
                                                                  "corpus_sentences": 2}
    for command in (["examples", "a"], ["cooccur", "a", "b"], ["cooccur", "a"], ["sections", "a"],
                    ["similar", "a"], ["export", "sections", "-"]):
        done = merged.run(*command)
        assert done.returncode == 0 and done.stderr.count("100002 sentences") == 1, done.stderr
    assert "100002 sentences" in merged("examples", "a")["notes"][0]
    assert merged.run("pair", "a", "b").stderr == worker.run("examples", "a", "--json").stderr == ""


def parse_on_workers(new_lgctl, merged, parts, directory):
    """Gives each part's section shard."""
    grammar, shards = export(merged, directory), []
    for part in parts:
        worker = new_lgctl()
        worker("merge", "--frozen", grammar)
        worker.submit(part)
        assert figures(worker, COUNTS) == figures(merged, COUNTS)
        shards.append(export(worker, directory, "section-shard"))
    return shards


@pytest.fixture
def parts():
    return deal(as_text(Language().sentences(400)), 3)


def test_workers_sections_equal_those_of_one_run(new_lgctl, shard_of, parts, tmp_path):
    whole, merged = new_lgctl(), new_lgctl()
    whole.submit("".join(parts))
    merged("merge", *map(shard_of, parts))
    for lgctl in whole, merged:
        lgctl(*LEARN)
    shards = parse_on_workers(new_lgctl, merged, parts, tmp_path)

    merged("merge", shards[0])
    assert "134 of the model's 400" in merged.run("sections", ".").stderr
    assert merged("status")["sections"] < whole("status")["sections"]
    assert_refused(merged, [shards[0]], 1, "already in")
    result = merged("merge", "--resume", *shards)
    assert (result["shards"], result["sentences"], result["parsed_sentences"]) == (2, 0, 266)
    assert "notes" not in merged("sections", ".")
    assert table(merged, "sections") == table(whole, "sections")
    assert merged("status")["sections"] == whole("status")["sections"]

    merged("learn", "--classes", 5)
    assert_refused(merged, [shards[1]], 1, "another grammar")


def test_whole_cosine_rounds_spread_out(new_lgctl, shard_of, parts, tmp_path):
    whole, merged = new_lgctl(), new_lgctl()
    whole.submit("".join(parts))
    merged("merge", *map(shard_of, parts))
    for _ in range(2):
        merged("merge", *parse_on_workers(new_lgctl, merged, parts, tmp_path))
        for lgctl in whole, merged:
            lgctl("cluster", "--recipe", "cosine", "--classes", 10)
        assert table(merged, "sections") == table(whole, "sections")
        for lgctl in whole, merged:
            lgctl("substitute")
            lgctl("learn", "--recipe", "cosine", "--keep-classes")
        assert table(merged, "mkcls") == table(whole, "mkcls")


def test_a_frozen_model_only_parses_its_own_text(new_lgctl, shard_of):
    shard, frozen, used = shard_of("a b\n"), new_lgctl(), new_lgctl()
    frozen("merge", "--frozen", shard)
    assert_refused(frozen, [shard_of("c d\n")], 1, "frozen")
    assert '"z"' in frozen.run("submit", "--tokenized", "-", input="a z\n").stderr
    assert "frozen" in frozen.run("learn").stderr
    assert "frozen" in frozen.run("export", "shard", "-").stderr
    used.submit("c d\n")
    assert_refused(used, ["--frozen", shard], 1, "an empty model")
    assert "--frozen" in used.run("export", "section-shard", "-").stderr


def test_merges_survive_a_kill_and_a_backup(start_daemon, new_lgctl, shard_of, parts, tmp_path):
    learned = new_lgctl()
    learned("merge", *map(shard_of, parts))
    learned(*LEARN)
    sections = parse_on_workers(new_lgctl, learned, parts, tmp_path)
    shard = export(learned, tmp_path)

    private = start_daemon()
    merged, frozen = private.lgctl(), private.lgctl("frozen")
    merged("merge", shard, *sections)
    frozen("merge", "--frozen", shard)
    frozen.submit(parts[0])
    merged("backup", tmp_path / "backup")
    private.kill()
    private.start()
    private.lgctl("restored")("restore", tmp_path / "backup")

    def state(lgctl):
        return (figures(lgctl, [*COUNTS, "sections", "classes"]), table(lgctl, "sections"),
                table(lgctl, "mkcls"), lgctl.text("parse", "--tokenized", "-", input=parts[0]))

    for lgctl in merged, private.lgctl("restored"):
        assert state(lgctl) == state(learned)
        assert_refused(lgctl, [shard], 1, "already in")
        assert_refused(lgctl, [sections[0]], 1, "already in")
    assert export(frozen, tmp_path, "section-shard").read_bytes() == sections[0].read_bytes()
