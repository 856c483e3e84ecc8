"""Parses, the sections cut from them, and the substitution of classes into pairs and sections."""

import itertools
import random

import pytest
from artificial_language import Language, as_conllu
from corpora import (exported, fold, generated, lines, pair_counts, printed_parses, section_counts,
                     word_counts)
from inputs import counts, write

SENTENCES = generated(300)
PARSERS = ["planar", "mst", "tmfg"]


def class_names(lgctl):
    """Gives a word's class, or the word itself if it has none."""
    names = {row["folded"]: row["class"] for row in lgctl("vocab", "--limit", 100000)["words"]}
    return lambda word: names[fold(word)] or fold(word)


def assert_pools_follow_from_parses(lgctl, sentences, *flags):
    parses, name = printed_parses(lgctl, sentences, *flags), class_names(lgctl)
    assert [words for words, _ in parses] == sentences
    assert exported(lgctl, "sections") == section_counts(parses)
    assert exported(lgctl, "sections", "--classes") == section_counts(parses, name)
    assert exported(lgctl, "pairs") == pair_counts(sentences)
    assert exported(lgctl, "pairs", "--classes") == pair_counts(sentences, name)


def grammar_of(lgctl):
    return (lgctl("classes", "--words", 100000), exported(lgctl, "sections", "--classes"),
            exported(lgctl, "pairs", "--classes"), printed_parses(lgctl, SENTENCES[:50]))


@pytest.mark.parametrize("recipe, parser", [("exchange", "planar"), ("exchange", "tmfg"),
                                            *(("cosine", parser) for parser in PARSERS)])
def test_learned_sections_are_those_of_the_printed_parses(lgctl, recipe, parser):
    lgctl.submit(lines(SENTENCES))
    result = lgctl("learn", "--classes", 8, "--recipe", recipe, "--parser", parser)
    assert_pools_follow_from_parses(lgctl, SENTENCES, "--parser", parser)
    assert result["sections"] == lgctl("status")["sections"] == len(exported(lgctl, "sections"))
    assert result["class_sections"] == len(exported(lgctl, "sections", "--classes"))
    entropies = [each["entropy"] for each in result["rounds"]]
    assert entropies == sorted(entropies, reverse=True)


def test_a_words_sections_come_commonest_first_before_any_learning(lgctl):
    lgctl.submit(lines(SENTENCES))
    expected = {section: count for (head, section), count
                in section_counts(printed_parses(lgctl, SENTENCES)).items() if head == "."}
    rows = lgctl("sections", ".", "--limit", 1000)["sections"]
    assert {row["section"]: row["count"] for row in rows} == expected
    assert [row["count"] for row in rows] == sorted(expected.values(), reverse=True)
    assert lgctl("sections", ".", "--offset", 2, "--limit", 3)["sections"] == rows[2:5]


def test_a_proposal_changes_nothing_until_it_is_substituted(lgctl):
    lgctl.submit(lines(SENTENCES))
    before = counts(lgctl)
    assert "run `cluster` first" in lgctl.run("substitute").stderr
    proposal = lgctl("cluster", "--classes", 8)["proposal"]
    assert lgctl("status")["classes"] == 0

    result = lgctl("substitute")
    assert lgctl("classes")["classes"] == proposal
    assert_pools_follow_from_parses(lgctl, SENTENCES)
    assert counts(lgctl) == before
    assert (result["classes"], result["words_changed"]) == (8, before["words"])
    assert result["section_total"] == before["tokens"]
    assert result["pair_total"] == pair_counts(SENTENCES).total()
    for table in "pairs", "sections":
        words, classes = len(exported(lgctl, table)), len(exported(lgctl, table, "--classes"))
        assert [result[f"{table}_{key}"] for key in ("before", "after", "merged")] == [
            words, classes, words - classes]


def test_a_users_classes_rewrite_heads_and_connectors(lgctl):
    lgctl("submit", "--parses", "-", input="".join(
        f"the {noun} sat\n1 the 2 {noun}\n2 {noun} 3 sat\n\n" for noun in ["cat", "dog", "cat"]))
    result = lgctl("substitute", "-", input="cat\tN\ndog\tN\n")
    assert result["words_changed"] == 2
    assert (result["pairs_before"], result["pairs_after"], result["pair_total"]) == (5, 3, 9)
    assert (result["sections_before"], result["sections_after"]) == (6, 3)
    assert exported(lgctl, "sections", "--classes") == {
        ("the", "N+"): 3, ("N", "the- sat+"): 3, ("sat", "N-"): 3}
    assert lgctl("pair", "--classes", "the", "dog")["count"] == 3
    assert lgctl("pair", "the", "dog")["count"] == 1
    (row,) = lgctl("sections", "--classes", "the")["sections"]
    assert (row["section"], row["gloss"]) == ("N+", "cat+")
    assert lgctl("substitute", "-", input="cat\tN\ndog\tN\nthe\tD\n")["words_changed"] == 1


def test_a_word_joins_the_class_that_has_its_name(lgctl):
    lgctl.submit("the cat sat\nthe cats sat\n")
    assert "joined it: 1" in lgctl("substitute", "-", input="cats\tcat\n")["notes"][0]
    assert lgctl("pair", "--classes", "the", "cat")["count"] == 2


def test_a_lone_quote_inside_a_quoted_word_takes_no_letter_with_it(lgctl):
    lgctl.submit('a"é b\n')
    assert lgctl("substitute", "-", input='"a"é"\tX\n')["unknown_words"] == 0


def test_merging_classes_changes_words_as_splitting_does(lgctl):
    lgctl.submit("a b c d\n")
    apart, together = "a X\nb X\nc X\nd Y\n", "a X\nb X\nc X\nd X\n"
    changed = [lgctl("substitute", "-", input=classes)["words_changed"]
               for classes in (apart, together, apart, apart)]
    assert changed == [4, 1, 1, 0]


def test_a_substitution_and_its_undoing_survive_restarts(start_daemon):
    daemon = start_daemon()
    lgctl = daemon.lgctl()
    lgctl("learn", "--tokenized", "--classes", 8, "-", input=lines(SENTENCES))
    learned = grammar_of(lgctl)
    lgctl("substitute", "-", input=lines((word, word[0]) for word in word_counts(SENTENCES)))
    substituted = grammar_of(lgctl)
    assert substituted != learned
    daemon.kill()
    daemon.start()
    assert grammar_of(lgctl) == substituted
    lgctl("substitute", "--undo")
    assert grammar_of(lgctl) == learned
    daemon.kill()
    daemon.start()
    assert grammar_of(lgctl) == learned


def test_new_text_joins_a_learned_model(lgctl):
    more = generated(100, seed=2)
    lgctl("learn", "--tokenized", "--classes", 8, "-", input=lines(SENTENCES))
    name = class_names(lgctl)
    old_classes = [name(word) for word in word_counts(SENTENCES)]
    lgctl.submit(lines(more))
    assert lgctl("status")["unlearned_tokens"] == word_counts(more).total()
    name = class_names(lgctl)
    assert [name(word) for word in word_counts(SENTENCES)] == old_classes
    assert {name(word) for word in word_counts(more)} <= set(old_classes)
    assert_pools_follow_from_parses(lgctl, SENTENCES + more)

    lgctl("learn", "--classes", 8)
    assert lgctl("status")["unlearned_tokens"] == 0
    assert_pools_follow_from_parses(lgctl, SENTENCES + more)


def test_imported_parses_and_classes_are_used_as_they_stand(lgctl, new_lgctl, tmp_path):
    language = Language()
    treebank = language.sentences(100)
    parses = [([word for word, _, _ in sentence],
               [(place, head) for place, (_, _, head) in enumerate(sentence, 1) if head])
              for sentence in treebank]
    tags = {word: tag for sentence in treebank for word, tag, _ in sentence}
    lgctl("submit", "--parses", write(tmp_path / "gold.conllu", as_conllu(treebank)))
    lgctl("substitute", "-", input="".join(f"{word}\t{tag}\n" for word, tag in tags.items()))
    assert exported(lgctl, "sections") == section_counts(parses)
    assert exported(lgctl, "sections", "--classes") == section_counts(parses, tags.get)

    # Another model takes the first one's classes as Brown paths, and its parses as ULL.
    other, sentences = new_lgctl(), [words for words, _ in parses]
    other("submit", "--parses", "-",
          input=lgctl.text("parse", "--tokenized", "--format", "ull", input=lines(sentences)))
    other("substitute", "-", input=lgctl.text("export", "brown", "-"))
    paths = {row["class"]: row["path"] for row in lgctl("classes")["classes"]}
    assert exported(other, "sections", "--classes") == section_counts(
        printed_parses(lgctl, sentences), lambda word: paths[tags[word]])


def is_connected(length, links):
    reached = {1}
    while more := {end for link in links if reached.intersection(link) for end in link} - reached:
        reached |= more
    return len(reached) == length


@pytest.mark.parametrize("is_learned", [False, True])
def test_every_parser_takes_250_words_and_unknown_ones(lgctl, is_learned):
    lgctl.submit(lines(SENTENCES))
    if is_learned:
        lgctl("learn", "--classes", 8)
    words = [*word_counts(SENTENCES), *(f"unseen{number}" for number in range(100))]
    chance = random.Random(1)
    sentences = [["unseen", *chance.choices(words, k=size - 1)] for size in [1, 2, 3, 4, 33, 250]]
    sentences += [["nothing", "here", "is", "known"]]
    for parser in PARSERS:
        parses = lgctl("parse", "--tokenized", "--parser", parser, input=lines(sentences))
        assert [parse["words"] for parse in parses["sentences"]] == sentences
        for parse in parses["sentences"]:
            size, links = len(parse["words"]), sorted(set(map(tuple, parse["links"])))
            assert len(links) == (3 * size - 6 if parser == "tmfg" and size > 2 else size - 1)
            assert is_connected(size, links) and parse["heads"].count(0) == 1
            assert all(parse["classes"]) == is_learned
            assert parser != "planar" or not any(
                a < c < b < d for (a, b), (c, d) in itertools.combinations(links, 2))


def test_case_more_classes_than_words_get_a_clear_message(lgctl):
    done = lgctl.run("learn", "--tokenized", "--classes", 50, "-", input="go home go now\n")
    assert done.returncode == 0
    assert done.stderr.count("50 classes were asked for, but the model has only 3 words") == 1
    assert 2 <= lgctl("status")["classes"] <= 3
