"""Faults that users met in the exports of similar tools."""

from exports import (WORD_CLASSES, costs, lines_of, link_parser, share_linked, small_language,
                     submit, substitute, table_of)


def test_case_backslash_and_quote_survive_restarts_and_an_export(start_daemon, tmp_path):
    daemon = start_daemon()
    daemon.lgctl().submit('a\\b " a\\b\n')
    for _ in range(3):
        daemon.stop()
        daemon.start()
        daemon.lgctl()("export", "glove", tmp_path)
        assert (tmp_path / "vocab.txt").read_bytes() == b'a\\b 2\n" 1\n'


def test_case_a_word_of_2000_bytes_is_exported_whole_or_reported(lgctl, tmp_path):
    word = "x" * 2000
    submit(lgctl, [f"say {word}", "say less"])
    substitute(lgctl, {"verb": ["say"], "object": [word, "less"]})
    lgctl("export", "mkcls", tmp_path / "classes")
    assert {row[0] for row in table_of(tmp_path / "classes")} == {"say", "less", word}
    assert [entry["word"] for entry in lgctl("export", "lg", tmp_path)["left_out"]] == [word]
    assert share_linked(costs(tmp_path, ["say less"])) == 1


def test_case_marker_words_are_ordinary_in_a_dictionary(lgctl, tmp_path):
    sentences = ["<s> LEFT-WALL <unk>", "plain words"]
    submit(lgctl, sentences)
    substitute(lgctl, {"adjective": ["plain"]})
    assert lgctl("export", "lg", tmp_path)["left_out"] == []
    for linkage in link_parser(tmp_path, sentences)[0]:
        assert linkage.cost < float("inf") and not linkage.guessed


def test_case_a_dictionary_loads_after_pruning_empties_a_class(lgctl, tmp_path):
    submit(lgctl, ["cats purr"] * 5 + ["dogs bark"])
    substitute(lgctl, {word + "-class": [word] for word in ["cats", "purr", "dogs", "bark"]})
    for flags in ["--min-count", 2], ["--max-disjuncts", 2]:
        result = lgctl("export", "lg", tmp_path, *flags)
        assert {entry["word"] for entry in result["left_out"]} == {"dogs", "bark"}
        assert share_linked(costs(tmp_path, ["cats purr"])) == 1

    assert len(lgctl("export", "lg", tmp_path, "--min-count", 9)["left_out"]) == 4
    assert share_linked(costs(tmp_path, ["cats purr"])) == 0


def test_case_a_dictionary_loads_with_words_that_look_like_its_syntax(lgctl, tmp_path):
    awkward = "see-saw = file.txt 50% /etc"
    submit(lgctl, [*small_language(20), awkward])
    substitute(lgctl, WORD_CLASSES)
    done = lgctl.run("export", "lg", tmp_path)
    assert done.returncode == 0 and "/etc" in done.stderr
    assert lines_of(tmp_path / "left-out.tsv") == ["word\treason"]
    (linkage,), _ = link_parser(tmp_path, [awkward])
    assert linkage.cost < float("inf") and not linkage.guessed


def test_case_disjuncts_seen_99_times_and_once_are_both_usable(lgctl, tmp_path):
    submit(lgctl, ["birds sing"] * 99 + ["birds swim"])
    substitute(lgctl, {word + "-class": [word] for word in ["birds", "sing", "swim"]})
    lgctl("export", "lg", tmp_path)
    common, rare = costs(tmp_path, ["birds sing", "birds swim"])
    assert common < rare < float("inf")
