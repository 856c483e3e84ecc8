"""Pairs that outgrow the memory budget."""

import random
import re

import pytest
from shard_files import COUNTS, deal, export, figures, table

TIGHT = {"memory_budget": "6MiB"}
SMALL_BATCHES = ("--batch-size", 16384)
PRUNED = [*COUNTS, "pruned_pairs"]


@pytest.fixture(scope="module")
def text():
    """About 400,000 pairs that stand once, and one that stands 6,000 times."""
    words = [f"w{number}" for number in range(3000)]
    choices = random.Random(1).choices
    return "".join(f"very common\n{' '.join(choices(words, k=15))}\n" for _ in range(6000))


def dropped(stderr):
    return int(re.search(r"dropped (\d+) rare pairs", stderr).group(1))


def test_without_the_option_the_error_names_it_and_nothing_changes(start_daemon, text):
    lgctl = start_daemon(TIGHT).lgctl()
    for part in deal(text, 41):
        before = figures(lgctl, PRUNED)
        if (done := lgctl.run("submit", "--tokenized", "-", input=part)).returncode:
            break
    assert "memory budget is full" in done.stderr and "give it --prune" in done.stderr
    assert figures(lgctl, PRUNED) == before
    assert before["tokens"] > 0 == before["pruned_pairs"]


def test_rare_pairs_go_and_the_same_ones_after_a_restart(start_daemon, lgctl, text, tmp_path):
    daemon = start_daemon({**TIGHT, "prune": True})
    pruned = daemon.lgctl()
    done = pruned.run("submit", "--tokenized", *SMALL_BATCHES, "-", input=text)
    assert done.returncode == 0, done.stderr
    lgctl.submit(text)
    after, whole = figures(pruned, PRUNED), figures(lgctl, PRUNED)
    assert dropped(done.stderr) == after["pruned_pairs"] >= whole["pairs"] - after["pairs"] > 0
    assert (after["tokens"], after["words"]) == (whole["tokens"], whole["words"])
    assert pruned("pair", "very", "common") == lgctl("pair", "very", "common")

    for config in TIGHT, {}:
        daemon.kill()
        daemon.configure(config)
        daemon.start()
        assert figures(pruned, PRUNED) == after
    assert len(table(pruned, "pairs")) < len(table(lgctl, "pairs"))

    merged = daemon.lgctl("merged")
    done = merged.run("merge", export(pruned, tmp_path))
    assert f"lacks {after['pruned_pairs']} rare pairs" in done.stderr
    assert figures(merged, PRUNED) == after


def test_the_flag_prunes_and_learn_says_how_much(start_daemon):
    choices = random.Random(1).choices
    text = "".join(" ".join(f"w{word}" for word in choices(range(3000), k=33)) + "\n"
                   for _ in range(2000))
    daemon = start_daemon({"memory_budget": "24MiB", "window": 32}, started=False)
    command = [*daemon.command(), "--prune"]
    daemon.command = lambda: command
    lgctl = daemon.start().lgctl()
    done = lgctl.run("learn", "--tokenized", *SMALL_BATCHES, "--classes", 4, "-", input=text)
    assert done.returncode == 0, done.stderr
    assert dropped(done.stderr) == lgctl("status")["pruned_pairs"] > 0


def test_a_batch_too_large_for_any_pruning_drops_nothing(start_daemon, text):
    lgctl = start_daemon({**TIGHT, "prune": True}).lgctl()
    lgctl.submit("a b\n")
    before = figures(lgctl, PRUNED)
    assert "--batch-size" in lgctl.run("submit", "--tokenized", "-", input=text).stderr
    assert figures(lgctl, PRUNED) == before


def test_merging_prunes_as_submitting_does(start_daemon, new_lgctl, text, tmp_path):
    shards = []
    for part in deal(text, 15):
        worker = new_lgctl()
        worker.submit(part)
        shards.append(export(worker, tmp_path))
    daemon = start_daemon(TIGHT)
    lgctl = daemon.lgctl()
    assert "give it --prune" in lgctl.run("merge", *shards).stderr

    daemon.stop()
    daemon.configure({**TIGHT, "prune": True})
    daemon.start()
    result = lgctl("merge", "--resume", *shards)
    after = figures(lgctl, PRUNED)
    assert result["pruned_pairs"] == after["pruned_pairs"] > 0
    assert lgctl("pair", "very", "common")["count"] == 6000
    daemon.kill()
    daemon.start()
    assert figures(lgctl, PRUNED) == after
