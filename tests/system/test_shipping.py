"""Grammar files, and lgctl without a daemon."""

import json
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, DEVICE, PATIENCE, eventually
from sample import sentences

TEXT = "The cat saw a zebra. Qu'une owl fed the fox?\n"
READINGS = (["tag", "--text", TEXT], ["parse", "--text", TEXT], ["classes"])


def command(*arguments):
    return [BUILD / "lgctl", "--device", DEVICE, *map(str, arguments)]


def alone(*arguments):
    return subprocess.run(command(*arguments), capture_output=True, text=True, timeout=PATIENCE)


def daemons_of(state):
    """The command lines of the processes that have this state directory."""
    def words(path):
        try:
            return path.read_bytes().split(b"\0")
        except OSError:
            return []

    lines = map(words, Path("/proc").glob("[0-9]*/cmdline"))
    return [line for line in lines if b"--state" in line and bytes(state) in line]


@pytest.fixture
def shipped(lgctl, tmp_path):
    lgctl("submit", "--tokenized", "--language", "fr", "-",
          input=sentences(200) + "only here stands this secret sentence\n")
    lgctl("learn", "--classes", 4)
    lgctl.submit("a zebra saw the cat\n")
    lgctl("export", "grammar", tmp_path / "toy.lgd")
    return tmp_path / "toy.lgd"


def test_the_file_answers_as_its_model_does_and_holds_no_sentence(lgctl, shipped):
    for reading in READINGS[:2]:
        assert json.loads(alone("--from", shipped, "--json", *reading).stdout) == lgctl(*reading)
    refused = alone("--from", shipped, "examples", "secret")
    assert refused.returncode == 1 and "needs the corpus" in refused.stderr
    assert alone("--from", shipped, "learn").returncode == 2
    assert b"secret sentence" not in shipped.read_bytes()


def test_the_numbering_of_its_words_does_not_spell_out_a_sentence(new_lgctl, tmp_path):
    lines = ["only here stands this secret sentence\n", sentences(200)]
    files = []
    for text in (lines, lines[::-1]):
        lgctl = new_lgctl()
        lgctl.submit("".join(text))
        lgctl("learn", "--classes", 4, "--recipe", "exchange", "--rounds", 1)
        lgctl("export", "grammar", tmp_path / "file")
        files.append((tmp_path / "file").read_bytes())
    # The rest has times and the grammar's id.
    words_and_classes = [data[:data.index(b"\xa6merges")] for data in files]
    assert words_and_classes[0] == words_and_classes[1]


@pytest.mark.parametrize("recipe", ["exchange", "cosine"])
def test_a_daemon_imports_it_for_good(start_daemon, lgctl, tmp_path, recipe):
    lgctl.submit(sentences(200))
    lgctl("learn", "--classes", 4, "--recipe", recipe)
    lgctl("export", "grammar", tmp_path / "file")
    daemon = start_daemon()
    served = daemon.lgctl("served")
    assert served("import", tmp_path / "file")["grammar"] == lgctl("status")["grammar"]
    daemon.kill()
    daemon.start()
    assert [served(*reading) for reading in READINGS] == [lgctl(*reading) for reading in READINGS]
    assert served("status")["corpus_sentences"] == 0
    assert served.text("export", "mkcls", "-") == lgctl.text("export", "mkcls", "-")
    for needy in (["submit", "-"], ["export", "pairs", "-"], ["pair", "the", "cat"]):
        assert "needs the corpus" in served.run(*needy, input="A cat.").stderr
    by_pairs = served.run("parse", "--distance-weight", 2, "--text", TEXT)
    assert ("needs the corpus" in by_pairs.stderr) == (recipe == "exchange")
    assert "is not empty" in served.run("import", tmp_path / "file").stderr


def test_a_damaged_file_gets_a_clear_error(new_lgctl, shipped):
    whole, target = shipped.read_bytes(), new_lgctl()
    flipped = whole[:100] + bytes([whole[100] ^ 1]) + whole[101:]
    for data, cause in ((whole[:-1], "damaged or cut short"), (whole[:9], "damaged or cut short"),
                        (flipped, "damaged or cut short"), (b"", "not a grammar file")):
        done = target.run("import", "-", input=data)
        assert done.returncode == 3 and cause in done.stderr
    assert "`lgctl import` reads it" in target.run("merge", shipped).stderr
    assert target("status")["words"] == 0


def test_local_commands_take_turns_and_leave_no_daemon(tmp_path):
    state = tmp_path / "new" / "state"
    for name in "ab":
        (tmp_path / name).write_text(sentences(50, seed=name))
    runs = [subprocess.Popen(command("--local", state, "submit", "--tokenized", tmp_path / name))
            for name in "ab"]
    assert [run.wait(PATIENCE) for run in runs] == [0, 0] and not daemons_of(state)
    assert json.loads(alone("--local", state, "--json", "status").stdout)["sentences"] == 100


def test_a_killed_local_command_leaves_nothing_behind(tmp_path):
    with subprocess.Popen(command("--local", tmp_path, "watch"), stderr=subprocess.PIPE) as watch:
        assert b"waiting for a grammar" in watch.stderr.readline()
        (words,) = daemons_of(tmp_path)
        watch.kill()
    socket = Path(words[words.index(b"--listen") + 1].decode().removeprefix("ipc://"))
    eventually(lambda: not socket.parent.exists())
    assert not daemons_of(tmp_path)


def test_a_daemon_that_cannot_start_says_why(daemon):
    done = alone("--local", daemon.state, "status")
    assert done.returncode == 1 and "another lgd is already using" in done.stderr
