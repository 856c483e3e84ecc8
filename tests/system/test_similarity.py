"""similar, neighbours, why, cooccur and the cosine recipe, through lgctl."""
import collections
import itertools
import math
import random

import pytest

KINDS = [["the", "a", "this"], ["cat", "dog", "bird", "fox"], ["walked", "jumped", "slept"],
         ["quickly", "slowly"]]
WORDS = [word for kind in KINDS for word in kind]


def sentences(count=400):
    chance = random.Random(5)
    return [[chance.choice(kind) for kind in KINDS[:chance.choice([3, 4])]] for _ in range(count)]


def text_of(lines):
    return "".join(" ".join(line) + "\n" for line in lines)


@pytest.fixture
def zoo(lgctl):
    lgctl.submit(text_of(sentences()))
    return lgctl


def vector(lgctl, word):
    counts = collections.Counter()
    for section in lgctl("sections", word, "--limit", 1000)["sections"]:
        for connector in section["connectors"]:
            counts[connector] += section["count"]
    return {connector: math.sqrt(count / counts.total()) for connector, count in counts.items()}


def test_similar_and_why_agree_with_the_sections(zoo):
    cat, dog = vector(zoo, "cat"), vector(zoo, "dog")
    products = {name: cat[name] * dog[name] for name in cat.keys() & dog.keys()}
    similar = zoo("similar", "Cat")["similar"]
    assert {row["word"] for row in similar[:3]} == {"dog", "bird", "fox"}

    why = zoo("why", "cat", "dog")
    assert why["cosine"] == pytest.approx(sum(products.values()), abs=0.002)
    assert why["cosine"] == next(row["cosine"] for row in similar if row["word"] == "dog")
    assert {row["connector"]: row["share"] for row in why["connectors"]} == pytest.approx(
        {name: product / why["cosine"] for name, product in products.items()}, abs=0.005)
    assert why["class"] is None
    assert "-ed" in zoo.text("why", "walked", "jumped")


def test_similar_has_pages_a_threshold_and_a_least_count(zoo):
    whole = zoo("similar", "cat")["similar"]
    page = zoo("similar", "cat", "--limit", 1, "--offset", 1)
    assert (page["similar"], page["next"], page["total"]) == (whole[1:2], 2, len(whole))
    assert zoo("similar", "cat", "--offset", 99)["similar"] == []
    assert zoo("similar", "cat", "--threshold", whole[1]["cosine"])["similar"] == whole[:2]
    least = max(row["count"] for row in whole[:3])
    assert zoo("similar", "cat", "--min-count", least)["similar"] == [
        row for row in whole if row["count"] >= least]


def test_neighbours_are_each_words_similar_words(zoo):
    for flags, top, threshold in [(["--top", 2], 2, 0), (["--threshold", 0.5], 99, 0.5)]:
        rows = zoo("neighbours", *flags)["words"]
        assert sorted(row["word"] for row in rows) == sorted(WORDS)
        for row in rows:
            similar = zoo("similar", row["word"], "--limit", top, "--threshold", threshold)
            assert list(zip(row["similar"], row["cosines"])) == [
                (other["word"], other["cosine"]) for other in similar["similar"]]
    assert zoo("neighbours", "--threshold", 0.5, "--offset", 3, "--limit", 2)["words"] == rows[3:5]
    few = zoo("neighbours", "--size", 4)["words"]
    assert {word for row in few for word in row["similar"]} <= {row["word"] for row in rows[:4]}
    assert len(zoo.text("neighbours", "--top", 1).splitlines()) == len(WORDS)


def test_results_do_not_depend_on_the_order_of_the_text(zoo, new_lgctl):
    other = new_lgctl()
    other.submit(text_of(sentences()[:150:-1]))
    other("similar", "cat")
    other("cooccur", "cat")
    other.submit(text_of(sentences()[150::-1]))
    for command in [("neighbours",), ("why", "the", "a"), ("cooccur", "cat")]:
        assert other(*command) == zoo(*command)
    proposals = [lgctl("cluster", "--recipe", "cosine", "--classes", 6)["proposal"]
                 for lgctl in (zoo, other)]
    assert proposals[0] == proposals[1]


def test_the_cosine_recipe_recovers_the_parts_of_speech(zoo):
    proposal = zoo("cluster", "--recipe", "cosine", "--classes", 4)["proposal"]
    assert sorted(sorted(group["words"]) for group in proposal) == sorted(map(sorted, KINDS))
    zoo("substitute")
    why = zoo("why", "cat", "dog")
    assert why["class"] == why["other_class"] == zoo("class", "cat")["class"]
    assert zoo("learn", "--recipe", "cosine", "--classes", 50)["classes"] <= len(WORDS)


def test_words_without_links_have_no_neighbours_but_get_a_class(lgctl):
    assert lgctl("neighbours")["words"] == []
    lgctl.submit("yes\nno\nmaybe\n")
    assert lgctl("similar", "yes")["similar"] == []
    assert lgctl("why", "yes", "no")["cosine"] == 0
    assert [row["similar"] for row in lgctl("neighbours")["words"]] == [[], [], []]
    proposal = lgctl("cluster", "--recipe", "cosine", "--classes", 2)["proposal"]
    assert sum(group["size"] for group in proposal) == 3


def test_cooccur_gives_a_worked_example(lgctl):
    lgctl.submit("x a b a\nx a b\nx a\nx b c\nx c\n")
    pair = lgctl("cooccur", "A", "b")
    assert (pair["both"], pair["jaccard"], pair["documents"]) == (2, 0.5, 5)
    assert pair["phi"] == pytest.approx(1 / 6)
    assert lgctl("cooccur", "a", "c")["phi"] == pytest.approx(-1)
    assert lgctl("cooccur", "a", "x")["phi"] is None
    for flags, words in [([], "b x"), (["--measure", "both"], "x b"), (["--min-count", 3], "x")]:
        assert [row["word"] for row in lgctl("cooccur", "a", *flags)["partners"]] == words.split()
    assert lgctl("cooccur", "a", "--offset", 1)["partners"][0]["both"] == 3


@pytest.mark.parametrize("document, both, documents",
                         [("line", 0, 4), ("paragraph", 2, 2), ("file", 1, 1)])
def test_cooccur_counts_the_documents_asked_for(lgctl, document, both, documents):
    lgctl.submit("a x\nb y\n\nb z\na z\n", "--document", document)
    pair = lgctl("cooccur", "a", "b")
    assert (pair["both"], pair["documents"]) == (both, documents)


def test_the_matrix_of_two_lists(zoo, tmp_path):
    rows, columns = tmp_path / "rows", tmp_path / "columns"
    rows.write_bytes(b"\xef\xbb\xbfCat\t12\r\n\r\nthe\r\n")
    columns.write_text("\n".join(WORDS))
    cells = [[sum(word in line and other in line for line in sentences()) for other in WORDS]
             for word in ("cat", "the")]
    matrix = zoo("cooccur", "--rows", rows, "--columns", columns)
    assert (matrix["columns"], [row["cells"] for row in matrix["rows"]]) == (WORDS, cells)
    table = zoo.text("cooccur", "--rows", rows, "--columns", columns)
    assert [line.split("\t") for line in table.splitlines()] == [
        ["", *WORDS], ["Cat", *map(str, cells[0])], ["the", *map(str, cells[1])]]
    phi = zoo("cooccur", "--rows", rows, "--measure", "phi")["rows"][0]["cells"]
    assert phi == [1, zoo("cooccur", "cat", "the")["phi"]]

    rows.write_text("cat\nuni\x1bcorn\n")
    assert zoo.run("cooccur", "--rows", rows).returncode == 4
    table = zoo.text("cooccur", "--rows", rows, "--allow-unknown", "--measure", "jaccard")
    assert table.splitlines()[2] == "uni\\u{1b}corn\t0\tNA"


def test_a_matrix_larger_than_a_reply_comes_whole(zoo, tmp_path):
    words = list(itertools.islice(itertools.cycle(WORDS), 2100))
    (tmp_path / "words").write_text("\n".join(words))
    rows = zoo("cooccur", "--rows", tmp_path / "words")["rows"]
    assert [row["word"] for row in rows] == words
    assert all(row == rows[place % len(WORDS)] for place, row in enumerate(rows))


@pytest.mark.parametrize("command, status", [
    ("similar unicorn", 4), ("why cat unicorn", 4), ("cooccur unicorn", 4),
    ("cooccur cat unicorn", 4), ("cooccur", 2), ("cooccur cat dog --limit 3", 2),
    ("cooccur cat --rows -", 2), ("cooccur --rows -", 3), ("similar cat --threshold 2", 2)])
def test_mistakes_have_their_own_exit_status(zoo, command, status):
    done = zoo.run(*command.split())
    assert (done.returncode, done.stdout) == (status, "")
    assert done.stderr
