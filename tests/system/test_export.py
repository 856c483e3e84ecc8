"""The plain exports, against independent counts and through the programs that read them."""

import math
import os
import random
import re
import resource
import signal
import struct
import subprocess
from collections import Counter

import numpy
import pytest
import scipy.io
from exports import (FORMATS, WORD_CLASSES, files_under, lines_of, small_language, submit,
                     substitute, table_of)
from harness import RequestError

SENTENCES = [*small_language(200), "The Cat sees THE dog .", "alone"]
TOKENS = [sentence.lower().split() for sentence in SENTENCES]
CLASS_OF = {word: name for name, words in WORD_CLASSES.items() for word in words}


def count_pairs(sentences):
    return Counter((left, right) for words in sentences for i, left in enumerate(words)
                   for right in words[i + 1:i + 7])


def symbols(flags):
    """The corpus, after substitution with --classes."""
    return [[CLASS_OF.get(word, word) if flags else word for word in words] for words in TOKENS]


@pytest.fixture
def model(lgctl):
    """`alone` has no class."""
    submit(lgctl, SENTENCES)
    substitute(lgctl, WORD_CLASSES)
    return lgctl


@pytest.fixture(params=[(), ("--classes",)], ids=["words", "classes"])
def flags(request):
    return request.param


def test_pairs_hold_the_counts_and_mutual_information(model, flags, tmp_path):
    result = model("export", "pairs", tmp_path / "pairs", *flags)
    header, *rows = table_of(tmp_path / "pairs")
    expected = count_pairs(symbols(flags))
    assert header == ["left", "right", "count", "mi"]
    assert result["rows"] == len(rows) == len(expected)
    assert result["digest"] == model("status")["digest"]
    lefts, rights = Counter(), Counter()
    for (left, right), count in expected.items():
        lefts[left] += count
        rights[right] += count
    for left, right, count, mi in rows:
        assert int(count) == expected[left, right]
        ratio = int(count) * expected.total() / (lefts[left] * rights[right])
        assert float(mi) == pytest.approx(math.log2(ratio), abs=1e-6)


def test_scipy_reads_the_matrix(model, flags, tmp_path):
    model("export", "mtx", tmp_path / "m.mtx", "--min-count", 3, *flags)
    matrix = scipy.io.mmread(tmp_path / "m.mtx")
    rows, columns = lines_of(tmp_path / "m.mtx.rows"), lines_of(tmp_path / "m.mtx.columns")
    assert matrix.shape == (len(rows), len(columns))
    found = {(rows[i], columns[j]): n for i, j, n in zip(matrix.row, matrix.col, matrix.data)}
    assert found == {pair: n for pair, n in count_pairs(symbols(flags)).items() if n >= 3}


def test_glove_has_a_vocabulary_and_binary_records(model, tmp_path):
    model("export", "glove", tmp_path / "glove")
    vocabulary = [line.split(" ") for line in lines_of(tmp_path / "glove/vocab.txt")]
    counts = Counter(word for words in TOKENS for word in words)
    assert [(word, int(count)) for word, count in vocabulary] == sorted(
        counts.items(), key=lambda item: (-item[1], item[0]))
    records = struct.iter_unpack("<iid", (tmp_path / "glove/cooccurrence.bin").read_bytes())
    found = {(vocabulary[i - 1][0], vocabulary[j - 1][0]): count for i, j, count in records}
    assert found == count_pairs(TOKENS)


def test_sections_are_those_of_the_parses(model, flags, daemon, tmp_path):
    model("export", "sections", tmp_path / "sections", *flags)
    parsed = daemon.call("parse", {"text": "\n".join(SENTENCES), "tokenized": True}, model.model)
    expected = Counter()
    for words, parse in zip(symbols(flags), parsed["sentences"]):
        for place, word in enumerate(words, 1):
            others = sorted(sum(link) - place for link in parse["links"] if place in link)
            expected[word, " ".join(words[i - 1] + "-+"[i > place] for i in others)] += 1
    header, *rows = table_of(tmp_path / "sections")
    assert header == ["head", "connectors", "count"]
    assert len(rows) == len(expected)
    assert {(head, connectors): int(count) for head, connectors, count in rows} == expected


def read_scheme(text):
    stack = [[]]
    for token in re.findall(r'"(?:[^"\\]|\\.)*"|[()]|[^\s()"]+', text):
        if token == "(":
            stack.append([])
        elif token == ")":
            stack[-2].append(stack.pop())
        else:
            stack[-1].append(re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] == '"' else token)
    (atoms,) = stack
    return atoms


def test_atomese_holds_the_same_sections(model, flags, tmp_path):
    model.submit('") (exit) \\ a\\"b\n')
    substitute(model, WORD_CLASSES)
    atoms = read_scheme(model.text("export", "atomese", "-", "--ctv", *flags))
    assert read_scheme(model.text("export", "atomese", "-", *flags)) == [
        [kind, *parts, ["alist", ["cons", ["PredicateNode", "*-TruthValueKey-*"],
                                  ["FloatValue", *counts]]]]
        for kind, (_, *counts), *parts in atoms]
    model("export", "sections", tmp_path / "sections", *flags)
    sections = [atom for atom in atoms if atom[0] == "Section"]
    assert [[head[1], " ".join(word[1] + side[1] for _, word, side in sequence[1:]), value[3]]
            for _, value, head, sequence in sections] == table_of(tmp_path / "sections")[1:]
    for _, _, (kind, name), _ in sections:
        assert kind == ("WordClassNode" if name in WORD_CLASSES else "WordNode")
    members = {atom[2][1]: atom[3][1] for atom in atoms if atom[0] == "MemberLink"}
    assert members == (CLASS_OF if flags else {})


def test_gensim_reads_vectors_whose_cosines_are_the_models(model, tmp_path):
    result = model("export", "word2vec", tmp_path / "vectors", "--min-count", 2)
    gensim = pytest.importorskip("gensim.models")
    vectors = gensim.KeyedVectors.load_word2vec_format(tmp_path / "vectors")
    assert set(vectors.index_to_key) == set(CLASS_OF)
    assert vectors.vector_size == len(result["columns"])
    assert numpy.linalg.norm(vectors.vectors, axis=1) == pytest.approx(1, abs=1e-4)
    connectors = {name for row in model("sections", "cat", "--limit", 1000)["sections"]
                  for name in row["connectors"]}
    assert {name for name, value in zip(result["columns"], vectors["cat"]) if value} <= connectors
    nearest = model("similar", "cat")["similar"][0]
    assert vectors.similarity("cat", nearest["word"]) == pytest.approx(nearest["cosine"], abs=1e-3)


def test_vectors_of_classes_can_be_cut_short(model, tmp_path):
    result = model("export", "word2vec", tmp_path / "vectors", "--classes", "--dimensions", 3)
    gensim = pytest.importorskip("gensim.models")
    vectors = gensim.KeyedVectors.load_word2vec_format(tmp_path / "vectors")
    assert set(vectors.index_to_key) == {*WORD_CLASSES, "alone"}
    assert vectors.vector_size == 3
    assert result["zero_vectors"] == sum(not row.any() for row in vectors.vectors) >= 1


def test_brown_paths_are_the_merge_trees(lgctl, tmp_path):
    submit(lgctl, SENTENCES)
    lgctl("learn", "--classes", 6)
    lgctl("export", "brown", tmp_path / "paths")
    rows = table_of(tmp_path / "paths")
    assert {word: int(count) for _, word, count in rows} == Counter(" ".join(SENTENCES).split())
    assert rows == sorted(rows, key=lambda row: (row[0], -int(row[2])))
    paths = {word: path for path, word, _ in rows}
    assert all(paths[word] == lgctl("class", word)["path"] for word in ["THE", "cat", "sees", "."])
    assert sum(2 ** -len(path) for path in set(paths.values())) == 1

    lgctl("export", "brown", tmp_path / "paths", "--folded", "--min-count", 2)
    assert sorted(row[1] for row in table_of(tmp_path / "paths")) == sorted(CLASS_OF)


def test_mkcls_numbers_the_classes_and_can_be_imported(model, tmp_path):
    result = model("export", "mkcls", tmp_path / "classes")
    found = {word: result["class_names"][int(number) - 1]
             for word, number in table_of(tmp_path / "classes")}
    assert found == {**CLASS_OF, "The": "determiner", "THE": "determiner", "Cat": "noun"}
    assert result["left_out"] == [{"word": "alone", "reason": "it has no class"}]
    assert model("substitute", tmp_path / "classes")["classes"] == len(WORD_CLASSES)


def test_no_byte_depends_on_the_order_of_arrival(new_lgctl, tmp_path):
    for name, sentences in [("forward", SENTENCES), ("backward", SENTENCES[::-1])]:
        lgctl = new_lgctl()
        submit(lgctl, sentences[:50])
        submit(lgctl, sentences[50:])
        lgctl("learn", "--classes", 6)
        (tmp_path / name).mkdir()
        for kind in FORMATS:
            lgctl("export", kind, tmp_path / name / kind)
    assert files_under(tmp_path / "forward") == files_under(tmp_path / "backward")


@pytest.fixture
def large_model(lgctl):
    """Its pairs fill more than one page."""
    generator = random.Random(2)
    sentences = [[f"w{generator.randrange(3000)}" for _ in range(20)] for _ in range(6000)]
    submit(lgctl, map(" ".join, sentences))
    return lgctl, sentences


def test_an_export_keeps_its_state_while_text_is_added(large_model):
    lgctl, sentences = large_model
    with subprocess.Popen(lgctl.command("export", "pairs", "-"), stdout=subprocess.PIPE,
                          text=True) as export:
        export.stdout.readline()
        submit(lgctl, [" ".join(words[::-1]) for words in sentences[:1000]] + ["new words"] * 99)
        rows = [line.split("\t") for line in export.stdout]
    assert export.returncode == 0
    assert {(left, right): int(n) for left, right, n, _ in rows} == count_pairs(sentences)


def test_a_snapshot_outlives_new_classes_and_is_read_in_pages(model, daemon):
    def call(method, **params):
        return daemon.call(method, params, model.model)

    opened = call("export_open", tables=["class_names"])
    substitute(model, {"one": ["cat"], "other": ["dog"]})
    data, offset = b"", 0
    while offset is not None:
        page = call("export_read", cursor=opened["cursor"], table="class_names", offset=offset,
                    limit=7)
        data, offset = data + page["data"], page["next"]
    assert len(data) == opened["tables"]["class_names"]
    assert sorted(data.decode().split("\0")[:-1]) == sorted(WORD_CLASSES)
    assert call("export_close", cursor=opened["cursor"]) == {"closed": True}
    with pytest.raises(RequestError, match="gone"):
        call("export_read", cursor=opened["cursor"], table="class_names")
    with pytest.raises(RequestError, match="no table"):
        call("export_open", tables=["secrets"])


def test_a_reader_that_leaves_early_leaves_no_snapshot_behind(large_model):
    for _ in range(17):
        with subprocess.Popen(large_model[0].command("export", "pairs", "-", "--min-count", 2),
                              stdout=subprocess.PIPE) as export:
            assert export.stdout.readline().startswith(b"left")
            export.stdout.close()
        assert export.returncode == -signal.SIGPIPE


def test_an_interrupted_export_leaves_nothing(large_model, tmp_path):
    os.mkfifo(tmp_path / "cooccurrence.bin")
    with subprocess.Popen(large_model[0].command("export", "glove", tmp_path)) as export:
        with open(tmp_path / "cooccurrence.bin", "rb") as pipe:
            pipe.read(16)
            export.terminate()
            pipe.read()
    assert export.returncode == -signal.SIGTERM
    assert os.listdir(tmp_path) == ["cooccurrence.bin"]


@pytest.mark.parametrize("kind", ["lg", "glove", "mtx", "pairs"])
def test_a_failed_write_changes_nothing(model, kind, tmp_path):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))

    for _ in "absent", "present":
        before = files_under(tmp_path)
        done = model.run("export", kind, tmp_path / "out", preexec_fn=fill_disk)
        assert done.returncode == 1 and "cannot write" in done.stderr
        assert files_under(tmp_path) == before
        model("export", kind, tmp_path / "out")
        model.submit("more new words\n")


def test_other_files_in_the_directory_stay(model, tmp_path):
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "vocab.txt").write_text("stale")
    model("export", "glove", f"{tmp_path}/")
    after = files_under(tmp_path)
    assert set(after) == {"notes", "vocab.txt", "cooccurrence.bin"}
    assert after["notes"] == b"mine" and after["vocab.txt"] != b"stale"
    assert model.run("export", "glove", tmp_path / "notes").returncode == 2
    assert model.run("export", "pairs", tmp_path).returncode == 1
    assert files_under(tmp_path) == after


def test_mistakes_are_named_and_write_nothing(lgctl, tmp_path):
    def complaint(*arguments):
        done = lgctl.run("export", *arguments, cwd=tmp_path)
        assert done.returncode != 0 and not os.listdir(tmp_path)
        return done.stderr

    assert "no text" in complaint("pairs", "out")
    lgctl.submit("a b\n")
    assert "class" in complaint("lg", "out")
    assert all(kind in complaint("pdf", "out") for kind in FORMATS)
    assert "standard output" in complaint("mtx", "-")
    assert "missing/out" in complaint("glove", "missing/out")
