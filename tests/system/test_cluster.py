"""The GNU parallel recipe, with two local daemons at a time."""

import os
import subprocess

import pytest
from artificial_language import Language, as_text
from harness import BUILD, DEVICE, PATIENCE, ROOT
from shard_files import COUNTS, deal, figures, table


@pytest.fixture
def recipe(tmp_path):
    def run(*parts, **variables):
        environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}", "HOSTS": ":",
                       "PARALLEL_HOME": str(tmp_path), "DEVICES": f"{DEVICE} {DEVICE}",
                       "SUBMIT_FLAGS": "--tokenized", "LEARN_FLAGS": "--classes 10", **variables}
        return subprocess.run([ROOT / "config/cluster/parallel.sh", "the work", *parts],
                              cwd=tmp_path, env=environment, capture_output=True, text=True,
                              timeout=PATIENCE)

    return run


def test_the_recipe_resumes_and_gives_the_model_of_one_run(recipe, new_lgctl, tmp_path):
    work, names = tmp_path / "the work", ["a b.txt", "it's $HOME {}.txt", "c.txt"]
    parts = deal(as_text(Language().sentences(300)), 3)
    for name, part in zip(names, parts):
        (tmp_path / name).write_text(part)
    (tmp_path / "c.txt").write_bytes(b"caf\xe9\n")
    done = recipe(*names)
    assert done.returncode != 0 and "c.txt" in done.stderr
    assert not (work / "grammar.shard").exists()
    counted = (work / "1.shard").stat().st_mtime_ns

    (tmp_path / "c.txt").write_text(parts[2])
    done = recipe(*names)
    assert done.returncode == 0, done.stderr
    assert (work / "1.shard").stat().st_mtime_ns == counted
    assert "other parts or flags" in recipe(*names, LEARN_FLAGS="--classes 5").stderr

    whole, merged = new_lgctl(), new_lgctl()
    whole("learn", "--tokenized", "--classes", 10, "-", input="".join(parts))
    merged("merge", work / "grammar.shard", *work.glob("*.sections"))
    assert figures(merged, COUNTS) == figures(whole, COUNTS)
    assert table(merged, "mkcls") == table(whole, "mkcls")
    assert table(merged, "sections") == table(whole, "sections")


def test_a_daemon_that_cannot_start_stops_the_recipe_and_says_why(recipe, tmp_path):
    (tmp_path / "text").write_text("a b\n")
    done = recipe("text", LGD_FLAGS="--memory-budget plenty")
    assert done.returncode != 0 and "--memory-budget" in done.stderr
