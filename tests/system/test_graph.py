"""`lgctl graph`, read back by networkx and Graphviz."""

import collections
import io
import math
import random
import subprocess
from xml.etree import ElementTree

import networkx
import pytest

HOSTILE = ['"];x[label="', "</data><b>", "&amp;", "back\\", "\\n", "]]>", "#", "--", "<i>", "é中"]


def random_text(words, sentences):
    generator = random.Random(7)
    weights = [1 / (rank + 2) for rank in range(len(words))]
    return [" ".join(generator.choices(words, weights, k=generator.randint(2, 14)))
            for _ in range(sentences)]


LINES = random_text([f"w{number}" for number in range(500)], 1500)


@pytest.fixture
def filled(lgctl):
    lgctl.submit("\n".join(LINES))
    return lgctl


def assert_maximal_planar(result, size):
    graph = networkx.Graph((edge["source"], edge["target"]) for edge in result["edges"])
    assert len(result["nodes"]) == graph.number_of_nodes() == size
    assert len(result["edges"]) == graph.number_of_edges() == 3 * size - 6
    assert networkx.number_of_selfloops(graph) == 0
    assert networkx.is_planar(graph)


def named_edges(result):
    names = [node["name"] for node in result["nodes"]]
    return {frozenset((names[edge["source"]], names[edge["target"]])): edge["weight"]
            for edge in result["edges"]}


def drawn_labels(dot):
    svg = subprocess.run(["neato", "-Tsvg"], input=dot.encode(), capture_output=True, check=True)
    assert not svg.stderr
    return [text.text for text in ElementTree.fromstring(svg.stdout).findall(".//{*}text")]


@pytest.mark.parametrize("weight", ["mi", "cosine"])
def test_the_commonest_words_make_a_maximal_planar_graph(filled, weight):
    result = filled("graph", "--size", 400, "--weight", weight)
    assert_maximal_planar(result, 400)
    counts = collections.Counter(" ".join(LINES).split())
    commonest = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:400]
    assert [(node["name"], node["count"]) for node in result["nodes"]] == commonest


@pytest.mark.parametrize("weight", ["mi", "cosine"])
def test_the_order_of_the_text_does_not_matter(filled, new_lgctl, weight):
    other = new_lgctl()
    other.submit("\n".join(reversed(LINES)))
    assert other("graph", "--weight", weight) == filled("graph", "--weight", weight)


@pytest.mark.parametrize("weight", ["mi", "cosine"])
def test_classes_can_be_the_nodes(filled, weight, tmp_path):
    classes = tmp_path / "classes.tsv"
    words = set(" ".join(LINES).split())
    classes.write_text("".join(f"{word}\tK{int(word[1:]) % 12}\n" for word in words))
    filled("substitute", classes)
    result = filled("graph", "--nodes", "classes", "--weight", weight)
    assert_maximal_planar(result, 12)
    assert {node["name"] for node in result["nodes"]} == {f"K{number}" for number in range(12)}
    assert sum(node["count"] for node in result["nodes"]) == filled("status")["tokens"]
    assert all(edge["weight"] is not None for edge in result["edges"])
    assert filled("graph", "--size", 1)["nodes"][0]["class"] == "K0"


def test_mi_disregards_order_and_is_null_for_a_pair_never_seen(lgctl):
    lgctl.submit("a b\nb a\na c\n")
    assert named_edges(lgctl("graph")) == {
        frozenset("ab"): pytest.approx(math.log2(2 * 6 / (3 * 2))),
        frozenset("ac"): pytest.approx(math.log2(1 * 6 / (3 * 1))),
        frozenset("bc"): None,
    }
    assert [len(lgctl("graph", "--size", size)["edges"]) for size in (1, 2)] == [0, 1]
    assert "b\tc\tnan\n" in lgctl.text("graph")


def test_every_format_holds_the_same_graph_and_words_stay_text(lgctl):
    lgctl.submit("\n".join(random_text(HOSTILE, 200)))
    expected = pytest.approx(named_edges(lgctl("graph")), abs=1e-6)

    listed = networkx.parse_edgelist(lgctl.text("graph").splitlines(), comments=None,
                                     delimiter="\t", data=[("weight", float)])
    assert {frozenset((a, b)): weight for a, b, weight in listed.edges(data="weight")} == expected

    graph = networkx.read_graphml(io.StringIO(lgctl.text("graph", "--format", "graphml")))
    labels = dict(graph.nodes(data="label"))
    assert {frozenset((labels[a], labels[b])): weight
            for a, b, weight in graph.edges(data="weight")} == expected

    dot = lgctl.text("graph", "--format", "dot")
    assert sorted(drawn_labels(dot)) == sorted(HOSTILE)
    sizes = subprocess.run(["gc", "-n", "-e"], input=dot, capture_output=True, text=True)
    assert sizes.stdout.split()[:2] == [str(len(HOSTILE)), str(3 * len(HOSTILE) - 6)]


def test_control_characters_are_spelled_out(lgctl):
    lgctl.submit("a\x1b[31m b\uffff c\n")
    for name in ("edges", "graphml", "dot"):
        assert "\x1b" not in lgctl.text("graph", "--format", name)
    graph = networkx.read_graphml(io.StringIO(lgctl.text("graph", "--format", "graphml")))
    assert [label for _, label in graph.nodes(data="label")] == ["a\\u{1b}[31m", "b\\u{ffff}", "c"]


def test_an_output_file_takes_its_format_from_its_name(filled, tmp_path):
    assert filled.text("graph", "--size", 9, "--output", tmp_path / "words.graphml") == ""
    assert networkx.read_graphml(tmp_path / "words.graphml").number_of_edges() == 21
    assert len(filled("graph", "--size", 9, "--output", tmp_path / "words.gv")["nodes"]) == 9
    assert len(drawn_labels((tmp_path / "words.gv").read_text())) == 9


def test_what_is_missing_or_out_of_range_is_named(lgctl):
    assert "no text" in lgctl.run("graph").stderr
    lgctl.submit("a b c\n")
    done = lgctl.run("graph", "--nodes", "classes")
    assert done.returncode != 0 and "classes" in done.stderr
    done = lgctl.run("graph", "--size", 50001)
    assert done.returncode == 2 and "50000" in done.stderr.replace(",", "")
