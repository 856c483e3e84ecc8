"""Exported dictionaries, in Debian's link-parser. With -s, the treebank's figures are printed."""

import random

import pytest
from corpora import english
from exports import (WORD_CLASSES, costs, link_parser, share_linked, small_language, submit,
                     substitute, table_of)


def shuffled(sentence, generator):
    words = sentence.split(" ")
    while " ".join(words) == sentence and len(set(words)) > 1:
        generator.shuffle(words)
    return " ".join(words)


def short(sentences):
    return [sentence for sentence in sentences if len(sentence.split(" ")) <= 15]


def check_dictionaries(lgctl, sentences, tmp_path, *learn_flags):
    """Learns from nine tenths of the sentences, and tries the dictionaries on both parts."""
    training = [sentence for i, sentence in enumerate(sentences) if i % 10 != 9]
    held_out = short(sentences[9::10])
    submit(lgctl, training)
    lgctl("learn", *learn_flags)

    assert lgctl("export", "lg", tmp_path / "whole", "--max-disjuncts", 0)["disjuncts_cut"] == 0
    trained = share_linked(costs(tmp_path / "whole", short(training)))
    result = lgctl("export", "lg", tmp_path / "default")
    linkages, seconds = link_parser(tmp_path / "default", held_out)
    real = [linkage.cost for linkage in linkages]
    generator = random.Random(1)
    mixed = costs(tmp_path / "default", [shuffled(sentence, generator) for sentence in held_out])
    wins = [one < other for one, other, sentence in zip(real, mixed, held_out)
            if len(sentence.split(" ")) >= 5]
    print(f"\n{result['rows']} disjuncts, link types {result['link_types']}; "
          f"training {trained:.2%} of {len(short(training))}; "
          f"held out {share_linked(real):.1%} of {len(real)}, {len(real) / seconds:.0f} a second; "
          f"shuffled {share_linked(mixed):.1%}; wins {sum(wins) / len(wins):.1%} of {len(wins)}")
    assert trained >= 0.99
    assert share_linked(real) >= 0.8
    assert sum(wins) / len(wins) >= 0.85


def test_a_small_language_links_and_its_order_matters(lgctl, tmp_path):
    check_dictionaries(lgctl, small_language(1500), tmp_path, "--classes", 6)


def test_english_links_and_its_order_matters(lgctl, shared, tmp_path):
    check_dictionaries(lgctl, [" ".join(words) for words in english()], tmp_path,
                       "--recipe", "exchange")


@pytest.mark.parametrize("link_types", ["both", "right", "left"])
def test_every_kind_of_link_type_links_the_corpus(lgctl, link_types, tmp_path):
    sentences = [*small_language(100), "alone", "The DOG has no class ."]
    submit(lgctl, sentences)
    substitute(lgctl, WORD_CLASSES)
    result = lgctl("export", "lg", tmp_path, "--link-types", link_types)
    assert result["link_types"] == link_types and not result["left_out"]
    linkages, _ = link_parser(tmp_path, sentences)
    assert share_linked([linkage.cost for linkage in linkages]) == 1
    assert not any(linkage.guessed for linkage in linkages)
    assert share_linked(costs(tmp_path, ["the the the the the"])) == 0


def test_the_cap_keeps_each_class_and_says_what_it_cut(lgctl, tmp_path):
    submit(lgctl, small_language(100))
    substitute(lgctl, WORD_CLASSES)
    flags = ["--link-types", "both", "--max-disjuncts"]
    everything = lgctl("export", "lg", tmp_path, *flags, 0)["rows"]
    result = lgctl("export", "lg", tmp_path, *flags, 7)
    assert (result["rows"], result["disjuncts_cut"], result["left_out"]) == (7, everything - 7, [])
    assert f"kept 7 of {everything}" in lgctl.run("export", "lg", tmp_path, *flags, 7).stderr
    rules = (tmp_path / "4.0.dict").read_text().split("% Unknown")[0]
    assert rules.count("\n     [") + rules.count("\n  or [") == 7


def test_an_unknown_word_is_guessed_from_its_shape_and_ending(lgctl, tmp_path):
    stems = [first + second for first in "bcdfghjklm" for second in "aeiou"]
    classes = {"verb": [stem + "ed" for stem in stems], "name": [stem.title() for stem in stems],
               "number": [str(number) for number in range(100, 150)],
               "adverb": [stem + "ly" for stem in stems]}
    cues = dict(zip(classes, ["we", "dear", "page", "quite"]))
    common = [f"filler{number}" for number in range(200)] * 2
    submit(lgctl, common + [f"{cues[name]} {word}" for name in classes for word in classes[name]])
    substitute(lgctl, classes)
    lgctl("export", "lg", tmp_path, "--link-types", "both")
    right = ["we jumped", "dear Émile", "page 7", "quite oddly"]
    assert share_linked(costs(tmp_path, right)) == 1
    assert share_linked(costs(tmp_path, ["we oddly", "dear 7", "page Émile", "quite jumped"])) == 0


def test_marks_come_off_the_words_of_a_typed_sentence(lgctl, tmp_path):
    verbs = [first + second + "ed" for first in "bcdfghjklm" for second in "aeiouy"]
    submit(lgctl, [f"we ( {verb} ) ." for verb in verbs])
    substitute(lgctl, {"verb": verbs})
    lgctl("export", "lg", tmp_path, "--split-marks")
    typed = costs(tmp_path, ["we (baed).", "we (jumped)."])
    assert typed == costs(tmp_path, ["we ( baed ) .", "we ( jumped ) ."])
    assert share_linked(typed) == 1


def test_awkward_words_keep_their_class_or_are_reported(lgctl, tmp_path):
    usable = ["/", "/a/b", "a_b", "_", "__x__", 'a":b', '";', '"', '""', "\\", "a\\/b_", "é-ü_",
              "%", "#define", "#include", ".", "...", "a.b", "a.w", "x.#y", "*", "\\*", "(", ")",
              "[a]", "{", "&", "or", "and", ":", ";", "=", "=x", "x.=", "!", "@", "RIGHT-WALL",
              "UNKNOWN-WORD", "UNLIMITED-CONNECTORS", "LENGTH-LIMIT-1", "<x>", "猫", "x" * 240,
              "نامه\u200cها", "بی\u200cخانه\u200cها", "p\u200dq", "p\u200cq"]
    impossible = ["y" * 241, "c\u200d", "esc\x1b[0m", "a\x03b", "<UNKNOWN-WORD>"]
    submit(lgctl, [f"say {word}" for word in usable + impossible])
    substitute(lgctl, {"verb": ["say"]})
    result = lgctl("export", "lg", tmp_path, "--link-types", "both")
    assert {entry["word"] for entry in result["left_out"]} == set(impossible)
    assert {row[0] for row in table_of(tmp_path / "left-out.tsv")[1:]} == set(impossible)
    linkages, _ = link_parser(tmp_path, [f"say {word}" for word in usable])
    assert [word for word, linkage in zip(usable, linkages)
            if linkage.guessed or linkage.cost == float("inf")] == []
    assert share_linked(costs(tmp_path, ["say a b"])) == 0
    assert "\x1b" not in lgctl.run("export", "lg", tmp_path).stderr
