"""A model's language and tokeniser settings, and words that are spelled in several ways."""

import sys

from harness import ROOT
from shard_files import export

sys.path.append(str(ROOT / "tests" / "compatibility"))
from conversation import HERE, install_stores  # noqa: E402

TURKISH = "Irmak akar. İnce ırmak ince akar.\n"


def counts(lgctl):
    return {row["word"]: row["count"] for row in lgctl("vocab")["words"]}


def split(lgctl, text, *flags):
    return [" ".join(sentence["words"])
            for sentence in lgctl("parse", *flags, "-", input=text)["sentences"]]


def refusal(lgctl, *arguments, input=None):
    done = lgctl.run(*arguments, input=input)
    assert done.returncode != 0
    return done.stderr


def test_a_language_folds_text_and_queries_and_cannot_change_later(lgctl):
    lgctl("submit", "--language", "Turkish", "-", input=TURKISH)
    assert counts(lgctl) == {"ırmak": 2, "ince": 2, "akar": 2, ".": 2}
    assert lgctl("pair", "İNCE", "IRMAK")["count"] == 1
    lgctl("submit", "--language", "tr", "-", input="Su.")
    assert "--language 'tr'" in refusal(lgctl, "submit", "--letters", ":", "-", input="Su.")
    status = lgctl("status")
    assert (status["language"], status["letters"], status["tokens"]) == ("tr", None, 10)


def test_settings_outlast_a_restart_and_travel_in_shards_and_backups(start_daemon, tmp_path):
    daemon = start_daemon()
    source, merged, restored = map(daemon.lgctl, ["default", "merged", "restored"])
    source("create", "--language", "fr")
    source("create", "--letters", ":", "--abbreviations", "bd.")
    source("submit", "-", input="L’ami est là.")
    merged("merge", export(source, tmp_path))
    source("backup", tmp_path / "backup")
    restored("restore", tmp_path / "backup")
    daemon.stop()
    daemon.start()
    for lgctl in source, merged, restored:
        assert split(lgctl, "J'ai o:ne bd. Arago.") == ["J' ai o:ne bd. Arago ."]


def test_a_shard_of_other_settings_is_refused(new_lgctl, tmp_path):
    turkish, plain, chosen = new_lgctl(), new_lgctl(), new_lgctl()
    turkish("submit", "--language", "tr", "-", input=TURKISH)
    plain.submit("su akar\n")
    chosen("create", "--language", "az")
    shard = export(turkish, tmp_path)
    for lgctl, tokens in (plain, 2), (chosen, 0):
        assert "--language 'tr'" in refusal(lgctl, "merge", shard)
        assert lgctl("status")["tokens"] == tokens


def test_a_model_of_the_first_release_keeps_its_rules(start_daemon, tmp_path):
    daemon = start_daemon(started=False)
    install_stores(HERE / "format-1", daemon)
    old, merged, peer = map(daemon.start().lgctl, ["learned", "merged", "peer"])
    merged("merge", export(old, tmp_path))
    peer("submit", "--rules-version", 1, "-", input="He won’t.")
    merged("merge", export(peer, tmp_path))
    assert "new model" in refusal(old, "create", "--language", "en")
    daemon.stop()
    daemon.start()
    for lgctl in old, merged:
        assert lgctl("status")["rules_version"] == 1
        assert split(lgctl, "Oh! a _goat_.") == ["Oh !", "a _ goat _ ."]
    assert "won’t" in counts(merged)


def test_requests_are_not_cut_after_the_models_abbreviations(new_lgctl):
    text = "Zna kpt. Nowaka i pana. Bada zob. dalej ten !Kung! Lud. " * 20
    flags = ["--language", "pl", "--abbreviations", "kpt", "--letters", "!"]
    whole, pieces = new_lgctl(), new_lgctl()
    assert whole("submit", *flags, "-", input=text)["sentences"] == 40
    assert pieces("submit", *flags, "--batch-size", 9, "-", input=text)["sentences"] == 40
    assert whole("status")["digest"] == pieces("status")["digest"]
    assert len(split(pieces, text, "--batch-size", 9)) == 40


def test_a_class_file_says_how_many_tokens_are_spelled_otherwise(new_lgctl, tmp_path):
    source, merged = new_lgctl(), new_lgctl()
    source.submit("the\u0301 the\u0301 thé 5\u202f000 \u0958\n")
    merged("merge", export(source, tmp_path))
    merged("substitute", "--complete", "-", input="thé\tN\n5\tD\n")
    done = merged.run("export", "mkcls", tmp_path / "classes")
    assert "4 of the corpus's tokens cannot be looked up" in done.stderr


def test_a_treebanks_word_with_a_space_is_found(lgctl, tmp_path):
    path = tmp_path / "words.conllu"
    path.write_text("1\tHà Nội\t_\t_\t_\t_\t0\troot\t_\t_\n\n")
    lgctl("submit", path)
    assert lgctl("examples", "hà nội")["total"] == 1
