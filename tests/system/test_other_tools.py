"""lgd in the place of mkcls, and in front of GloVe and link-generator."""

import itertools
import os
import re
import struct
import subprocess

from exports import small_language
from harness import BUILD, DEVICE, ROOT


def test_the_walk_through_replaces_mkcls_and_brown(tmp_path):
    (tmp_path / "corpus.txt").write_text("".join(
        f"{first} {noun} sees {second} {other} .\n"
        for first, second in (("the", "a"), ("a", "one"))
        for noun in ("cat", "dog", "bird") for other in ("cow", "hen")))
    (tmp_path / "new.txt").write_text("the yak sees a cat .\n\na cow .\n")
    page = (ROOT / "client/examples/clusters.md").read_text()
    script = f'lgctl() {{ command lgctl --device {DEVICE} "$@"; }}\n' + "".join(
        re.findall(r"```sh\n(.*?)```", page, re.S))
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, check=True,
                   env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"})
    classes = dict(line.split("\t")
                   for line in (tmp_path / "corpus.classes").read_text().splitlines())
    assert len(classes) == 10 and classes["a"] == classes["the"] != classes["sees"]
    assert re.search(r"^[01]+\tsees\t12$", (tmp_path / "paths").read_text(), re.M)
    assert re.fullmatch(r"the/\S+ yak/\S+ .*\n\na/.*\n", (tmp_path / "new.tagged").read_text())


def test_glove_gets_no_rare_word_and_no_word_that_it_reserves(lgctl, tmp_path):
    lgctl.submit("<unk> once <raw_unk> b\n<unk> <raw_unk> b b\n")
    done = lgctl.run("export", "glove", tmp_path, "--min-word-count", 2)
    assert done.returncode == 0 and "<raw_raw_unk>" in done.stderr
    assert (tmp_path / "vocab.txt").read_text() == "b 3\n<raw_unk> 2\n<raw_raw_unk> 2\n"
    assert set(struct.iter_unpack("<iid", (tmp_path / "cooccurrence.bin").read_bytes())) == {
        (1, 1, 1), (2, 1, 3), (3, 1, 3), (3, 2, 2)}
    assert lgctl.run("export", "glove", tmp_path, "--min-word-count", 9).returncode == 2


def test_link_generator_draws_from_a_dictionary_with_a_rule_for_punctuation(lgctl, tmp_path):
    marks = ["".join(three) for three in itertools.product("!?.,", repeat=3)]
    lgctl.submit("".join(f"{sentence} {mark}\n"
                         for sentence, mark in zip(small_language(len(marks)), marks)))
    lgctl("learn", "--recipe", "exchange", "--classes", 6)
    lgctl("export", "lg", tmp_path / "grammar")
    assert "[[:punct:]]" in (tmp_path / "grammar/4.0.regex").read_text()
    printed = subprocess.check_output(
        ["link-generator", "-l", "./grammar", "-s", "7", "-c", "5", "-k", "5"],
        cwd=tmp_path, text=True)
    drawn = [line.split()[1:] for line in printed.splitlines() if line.startswith("LEFT-WALL")]
    assert drawn and all(len(words) == 7 and "*" not in "".join(words) for words in drawn)
