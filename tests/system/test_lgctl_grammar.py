"""How lgctl learns, reads class files, and prints parses and classes."""

import json
import os
import pty
import subprocess
from xml.etree import ElementTree

import pytest
from artificial_language import Language, as_text
from scripted_daemon import ScriptedDaemon, failure

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = ["</text><script>", "&amp;", "\x1b[31m\x9b\u202e"]
TEXT = "the cat sat\nthe dog sat\na cat ran\n"


def parsed(words, links, heads, classes=None):
    sentence = {"words": words, "links": links, "heads": heads, "too_long": heads is None,
                "classes": classes or [None] * len(words)}
    return {"sentences": [sentence], "too_long": int(heads is None)}


def printed(result, *flags):
    with ScriptedDaemon(result) as daemon:
        return daemon.lgctl.text("parse", "--text", "any", *flags)


def rows_of(conllu):
    return [[line.split("\t") for line in block.split("\n") if not line.startswith("#")]
            for block in conllu.split("\n\n") if block]


def test_diagram_stacks_arcs_over_wide_characters():
    result = parsed(["the", "猫猫", "sat", "down"], [[1, 3], [2, 3], [3, 4]], [3, 3, 0, 3],
                    ["D", "N", "V", None])
    assert printed(result) == (" ╭────────╮\n"
                               " │   ╭────┼───╮\n"
                               "the 猫猫 sat down\n"
                               " D   N    V\n\n")


def test_diagram_tells_a_crossing_from_a_join():
    result = parsed(list("abcd"), [[1, 3], [2, 4]], [3, 4, 0, 3], [None] * 4)
    assert printed(result) == ("  ╭───╮\n"
                               "╭───╮ │\n"
                               "a b c d\n\n")


def test_conllu_and_ull_layouts():
    result = parsed(["The", "cat"], [[1, 2]], [2, 0], ["D x", None])
    assert printed(result, "--format", "conllu") == (
        "# sent_id = 1\n# text = The cat\n"
        "1\tThe\t_\tX\tD_x\t_\t2\tdep\t_\t_\n2\tcat\t_\tX\t_\t_\t0\troot\t_\t_\n\n")
    assert printed(result, "--format", "ull") == "The cat\n1 The 2 cat\n\n"


def test_hostile_words_stay_text():
    result = parsed(HOSTILE, [[1, 2], [2, 3]], [2, 0, 2], HOSTILE)
    drawing = ElementTree.fromstring(printed(result, "--format", "svg"))
    shown = [*HOSTILE[:2], "\\u{1b}[31m\\u{9b}\\u{202e}"]
    assert [text.text for text in drawing.iter(f"{SVG}text")][::2] == shown
    assert len(list(drawing.iter(f"{SVG}path"))) == 2
    assert " ".join(shown) in printed(result)
    assert [row[1] for row in rows_of(printed(result, "--format", "conllu"))[0]] == HOSTILE


@pytest.mark.parametrize("form", ["diagram", "conllu", "ull"])
def test_no_format_sends_control_codes_to_a_terminal(form):
    screen, terminal = pty.openpty()
    with ScriptedDaemon(parsed(HOSTILE, [[1, 2], [2, 3]], [2, 0, 2])) as daemon:
        subprocess.run(daemon.lgctl.command("parse", "--text", "any", "--format", form),
                       stdout=terminal, check=True)
    os.close(terminal)
    seen = b""
    with open(screen, "rb", buffering=0) as reader, pytest.raises(OSError):
        while part := reader.read(4096):
            seen += part
    assert "\\u{1b}" in seen.decode() and not set(seen.decode()) & set("\x1b\x9b\u202e")


def test_json_stays_one_object_when_a_later_batch_fails(tmp_path):
    (tmp_path / "long").write_text("a b c d e f g h\n" * 400000)
    with ScriptedDaemon(parsed(["a"], [], [0]), failure("memory")) as daemon:
        done = daemon.lgctl.run("--json", "parse", "--tokenized", tmp_path / "long")
    result = json.loads(done.stdout)
    assert (done.returncode, result["error"]["code"], len(result["sentences"])) == (1, "memory", 1)


def test_tmfg_links_are_all_in_deps(lgctl):
    lgctl.submit(TEXT)
    flags = ("parse", "--tokenized", "--parser", "tmfg", "--text", "the cat sat a dog ran")
    (rows,) = rows_of(lgctl.text(*flags, "--format", "conllu"))
    links = [sorted([int(row[0]), int(head.split(":")[0])])
             for row in rows for head in row[8].split("|") if head != "0:root"]
    assert len(links) == 3 * 6 - 6
    assert sorted(links) == sorted(lgctl(*flags)["sentences"][0]["links"])
    assert all(f"{row[6]}:{row[7]}" in row[8].split("|") for row in rows)


def test_a_sentence_too_long_to_parse_is_printed_and_reported(lgctl):
    lgctl.submit(TEXT)
    text = "the cat\n" + "a " * 100000 + "\ndog sat\n"
    done = lgctl.run("parse", "--tokenized", "--format", "conllu", input=text)
    first, long, last = rows_of(done.stdout)
    assert done.returncode == 0 and "sentence 2 has 100000 words" in done.stderr
    assert len(long) == 100000 and {row[6] for row in long} == {"_"}
    assert [row[6] for row in first + last].count("0") == 2
    assert lgctl("parse", "--tokenized", "-", input=text)["too_long"] == 1
    assert lgctl("parse", "-", input="").items() >= {"sentences": [], "too_long": 0}.items()


def test_learn_prints_each_round_and_the_classes_can_be_read(lgctl):
    language = Language()
    text = lgctl.text("learn", "--tokenized", "--classes", 6, "-",
                      input=as_text(language.sentences(200)))
    rounds = lgctl("rounds")["rounds"]
    assert "200 sentences" in text and "Learned 6 classes" in text
    assert rounds and all(f"{each['entropy']:.3f}" in text for each in rounds)
    assert len(lgctl.text("rounds").splitlines()) == len(rounds) + 1
    assert len(lgctl.text("classes").splitlines()) == 7
    assert "--offset 2" in lgctl.run("classes", "--limit", 2).stderr

    word = language.words["DET"][0]
    name = lgctl("class", word)["class"]
    assert lgctl.text("tag", "--tokenized", input=f"{word}\n") == f"{word}/{name}\n"
    assert rows_of(lgctl.text("tag", "--format", "conllu", "--text", word))[0][0][4] == name
    assert lgctl("sections", word)["sections"][0]["section"] in lgctl.text("sections", word)
    assert lgctl.run("class", "absent").returncode == 4


def test_a_proposal_is_substituted_and_undone(lgctl):
    lgctl.submit(TEXT)
    assert "Proposed 3 classes" in lgctl.text("cluster", "--classes", 3)
    assert "Applied 3 classes" in lgctl.text("substitute")
    lgctl.text("substitute", "--undo")
    assert lgctl("status")["classes"] == 0


@pytest.mark.parametrize("content, name", [
    ("the\tD\na\tD\ncat\tN\nowl\tN\n", "D"),
    ("\ufeffthe  D\r\n\r\na D\r\ncat N\r\nowl N", "D"),
    ("the\t7\t2\na\t7\t1\ncat\t8\t2\nowl\t8\t1\n", "7"),
    ('"Word"\t"Class"\n"the"\t7\n"a"\t7\n"cat"\t8\n"owl"\t8\n', "7"),
    ('word,class\nthe,D\n"a","D"\ncat,N\n",",N\nowl,N\n,\n', "D"),
    ('",";N\nthe;D\na;D\ncat;N\nowl;N\n', "D"),
    ("01\tthe\t2\n01\ta\t1\n1\tcat\t2\n1\towl\t1\n", "01"),
])
def test_substitute_reads_class_files(lgctl, content, name):
    lgctl.submit(TEXT)
    done = lgctl.run("--json", "substitute", "-", input=content)
    assert json.loads(done.stdout)["classes"] == 2 and "owl" in done.stderr
    assert lgctl("class", "a")["class"] == name
    assert lgctl("pair", "--classes", "the", "cat")["count"] == 2


@pytest.mark.parametrize("content, message", [
    ("the\tD\ncat\n", "classes, line 2: expected `word TAB class`"),
    ("01\tthe\t2\ncat\tN\t1\n", "classes, line 2: expected `bits TAB word TAB count`"),
    ("the\tD\nthe\tN\n", "classes, line 2: \"the\" is in class D already"),
    ("\n", "holds no classes"),
])
def test_a_bad_class_file_is_refused_with_its_line(lgctl, tmp_path, content, message):
    (tmp_path / "classes").write_text(content)
    done = lgctl.run("substitute", tmp_path / "classes")
    assert done.returncode == 3 and message in done.stderr
