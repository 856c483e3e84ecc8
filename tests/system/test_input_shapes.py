"""Files that are not plain prose give their text alone, or a message that says what to do. Prose is
never taken for one of them."""

import gzip
import json

import pytest
from inputs import counts, counts_after, write

SOUP = "The soup was hot . | We came back ."
TWO = '{"id": 1, "text": "The soup was hot."},\n{"id": 2, "text": "We came back."}'
ROWS = [("1", "pos", "The soup was hot."), ("2", "neg", "We came back.")]
TAGGED = [[("The", "DT"), ("soup", "NN"), ("was", "VBD"), ("hot", "JJ"), (".", ".")],
          [("We", "PRP"), ("came", "VBD"), ("back", "RB"), (".", ".")]]


def table(separator, heading=("id", "label", "text"), rows=ROWS):
    return "".join(separator.join(row) + "\n" for row in [heading, *rows] if row)


def vertical(row, before="", after="\n"):
    return "".join(before + "".join(row.format(n=n, word=word, tag=tag) + "\n"
                                    for n, (word, tag) in enumerate(sentence, 1)) + after
                   for sentence in TAGGED)


# An extension, the content, and any flags. Each must also be told without its extension.
SHAPES = {
    "csv": (".csv", table(",")),
    "semicolons and a title": (".csv", "Reviews;;\n;;\n" + table(";", ("ID", "Label", "Text"))),
    "merged cells above the heading": (".csv", "Details,Values,\n" + table(",")),
    "a heading of two full rows": (".tsv", "key\tdata\tdata\n" + table("\t")),
    "a dated title": (".csv", "Exported on;2024-02-13;\nBy;Ann Lee;\n" + table(";")),
    "a record with a heading's word": (".csv", "type,description,rating\n"
                                               "comment,The soup was hot.,\n"
                                               "review,We came back.,5\n", "--text-field", 2),
    "excel's separator line": (".csv", "sep=;\r\n" + table(";").replace("\n", "\r\n")),
    "quoted": (".csv", 'text,note\n"The soup\nwas hot.","a ""b"", c"\n\nWe came back.,a 5" disk\n'),
    "joined tables": (".csv", table(",", rows=ROWS[:1]) + table(",", rows=ROWS[1:])),
    "another usual name": (".csv", table(",", ("id", "label", "review"))),
    "a named column": (".csv", table("|", ("a", "b", "Äußerung")), "--text-field", "äußerung"),
    "a numbered column": (".csv", table(",", None), "--text-field", 3),
    "tsv": (".tsv", table("\t")),
    "tsv with an unknown name": (".tsv", table("\t", ("id", "label", "Satz"))),
    "tsv from pandas": (".tsv", 'text\tnote\nThe soup was hot.\t"a ""b"""\n"We came\nback."\tc\n'),
    "numbered sentences": (".txt", "1\tThe soup was hot.\n2\tWe came back.\n"),
    "array": (".json", f"[\n{TWO}\n]"),
    "objects in a row": (".json", '{\n "text": "The soup was hot."\n}{"text":\n"We came back."}'),
    "wrapped array": (".json", f'{{"version": 1, "data": [{TWO}]}}'),
    "nested": (".json", f'[{{"a": {{"b": [{TWO}]}}}}]', "--text-field", "a.b.text"),
    "keyed": (".json", '{"a": {"text": "The soup was hot."}, "b": {"text": "We came back."}}',
              "--text-field", "*.text"),
    "strings": (".json", '["The soup was hot.", "We came back."]'),
    "a list": (".json", '{"p": ["The soup was hot.", "We came back."]}', "--text-field", "p[]"),
    "python's numbers": (".jsonl", '{"a": NaN, "text": "The soup was hot."}\n'
                                   '{"text": "We came back.", "b": [-Infinity, "\\ud83d"]}\n'),
    "html": (".html", "<!DOCTYPE html>\n<html><head><meta charset=latin1><title>Site</title><style>"
                      "p { a: b }</style></head><body><script>if (a<b) c('</p>')</script><![endif]>"
                      "<p>The <b>so</b>up\n\n was&nbsp;hot&#46;<p>We came back.</body></html>"),
    "joined pages": (".htm", "<html><body>The soup was hot.</body></html>\n"
                             "<HTML><BODY><div>We came back.</div></BODY></HTML>"),
    "tei": (".xml", '<?xml version="1.0" encoding="latin1"?><!DOCTYPE TEI [<!ENTITY s "soup">]>'
                    '<TEI xmlns="urn:tei"><teiHeader><title>No</title></teiHeader><text><p>The &s; '
                    '<choice><corr>was</corr><sic>wsa</sic></choice>&nbsp;<x>hot</x>.</p><s>'
                    '<w>We</w><w>came</w><w><![CDATA[back]]></w><pc>.</pc></s></text></TEI>'),
    "xml records": (".xml", "<r><id>1</id><t>The soup was hot.</t></r>\n"
                            "<r><id>2</id><t>We came back.</t></r>", "--text-field", "t"),
    "breaks": (".txt", "The soup was <i>hot</i>.<br /><br />We came&#x20;back."),
    "extracted articles": ("", '<doc id="1" url="u" title="A">\nThe soup was hot.\n</doc>\n'
                               '<doc id="2" url="u" title="B">\nWe came back.\n</doc>\n'),
    "srt": (".srt", "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>The soup</i>\n2\n00:00:02,000 --> "
                    "00:00:03,000\nwas hot.\n- We came back.\n[door]\n"),
    "webvtt": (".vtt", "WEBVTT\n\nNOTE not this\n\nfirst\n00:01.000 --> 00:02.000 line:0\n<v Ann>"
                       "The soup was hot.\n\n00:02.000 --> 00:03.000\nWe <c.a>came</c> back.\n"),
    "subviewer": (".sbv", "0:00:01.000,0:00:02.000\nThe soup was hot.\n\n"
                          "0:00:02.000,0:00:03.000\nWe came back.\n"),
    "elements that open a sentence": (".html", "<html><p><u>Th</u>e soup was hot.<p><o:p>We</o:p> "
                                               "came back."),
    "substation": (".ass", "[Script Info]\nTitle: x\n\n[Events]\nDialogue: 0,0:1,0:2,D,,0,0,0,,"
                           "{\\i1}The soup\\Nwas hot.\nDialogue: 0,2,3,D,,0,0,0,,We came back.\n"),
    "vrt": (".vrt", "<text n='1'>\n" + vertical("{word}\t{tag}\tx", "<s>\n", "</s>\n")),
    "treetagger": (".vrt", vertical("{word}\t{tag}\tx", after="").replace("\t.\t", "\tSENT\t")),
    "conll 2003": (".conll", "-DOCSTART- -X- O\n\n" + vertical("{word} {tag} O")),
    "conll 2012": (".conll", vertical("doc  0  {n}  {word}  {tag}", "#begin document (a)\n")),
    "eight columns": (".conll", vertical("{n}\t{word}\t_\t{tag}\t{tag}\t_\t0\tX")),
    "declared columns": (".cupt", "# global.columns = ID UPOS FORM\n"
                         + vertical("{n}\t{tag}\t{word}", "# text = no\n1-2\t_\tno\n")),
    "tagged": (".pos", "The/DT soup/NN was/VBD hot/JJ ./.\nWe/PRP came/VBD back/RB ./.\n"),
    "tagged as brown": ("", "\tThe/at soup/nn was/bedz hot/jj ./.\n\n\tWe_x came_x back_x ._.\n"),
    "wikitext": ("", " = = The soup was hot . = = \n We came back .", "--input-format", "wikitext"),
    "gutenberg": (".txt", "Title: Soup\n*** START OF THE PROJECT GUTENBERG EBOOK SOUP ***\nThe "
                          "soup was hot. We came back.\n*** END OF THE PROJECT GUTENBERG EBOOK\n"
                          "A licence.\n", "--input-format", "gutenberg"),
    "tags in records": (".jsonl", '{"text": "The soup was hot.<br>We came back&#46;"}',
                        "--strip-tags"),
    "a longer name than style": (".jsonl", '{"text": "<style-x a=b>The soup was hot.<br><style>p'
                                           '</style>We came back."}', "--strip-tags"),
    "a page in a cell": (".csv", 'id,text\n1,"<!DOCTYPE html><STYLE>\np {color: red}\n</STYLE>'
                                 "<p hidden class='a'>The soup was hot.<iframe src='b' sandbox>"
                                 '</iframe></p><script>\nif (a<b) c()\n</script >We came back."\n',
                         "--strip-tags", "--text-field", "text"),
}

PROSE = [
    "Well, I went.\nYes, you did.\nNo, never.\n",
    "1,000 people came to it.\n\nMost left.\n",
    "\tThe soup was hot.\n\tWe came back.\n\tIt rained.\n",
    "[Enter Ann]\nWe came back.\n",
    '["Stop," she said.] We came back.\n',
    "{sic} We came back.\n",
    "If a<b and c>d, write to <ann@a.example> at AT&T; soon.\n",
    "<s> the <unk> sat . </s>\n<s> we came . </s>\n",
    "<ann> hello there.\n<bob> hello.\n",
    "1\n\nThe soup was hot.\n",
    "THE SOUP WAS HOT.\nWE CAME BACK.\nIT RAINED.\n",
    '" O tom . "\n" O tom , co bylo . "\n" A od koho ? "\n',
    "Either/or, and/or he/she.\n",
    "It is 1/2 1/3 1/4 1/5 1/6 or less.\n",
    "# 1 is the best.\nWe know that x = y = z.\n",
    "他来了,我们走了。\n天黑了,下雨了。\n",
    "Text\n\nThe soup was hot, and good.\nWe came back, and slept.\n",
    "The soup was hot when we came back from the\nriver, and nobody had eaten any of it. We sat\n"
    "down at once and did not speak until all of\nit was gone.\n",
]


@pytest.fixture(scope="module")
def read(daemon):
    """What lgctl makes of its arguments: the sentences, and the finished process."""
    daemon.call("create", model="shapes")
    lgctl = daemon.lgctl("shapes")
    lgctl.submit("a b\n")

    def run(*arguments, input=None):
        done = lgctl.run("--json", "parse", *arguments, input=input)
        found = json.loads(done.stdout).get("sentences", [])
        return " | ".join(" ".join(sentence["words"]) for sentence in found), done

    return run


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_gives_its_text_alone(read, tmp_path, name):
    extension, content, *flags = SHAPES[name]
    text, done = read(*flags, write(tmp_path / f"file{extension}", content))
    assert (text, done.returncode) == (SOUP, 0), done.stderr
    text, done = read(*flags, "--batch-size", 1, "-", input=gzip.compress(content.encode()))
    assert (text, done.returncode) == (SOUP, 0), done.stderr
    assert flags or "--input-format text" in done.stderr


@pytest.mark.parametrize("prose", PROSE)
def test_prose_is_read_as_it_stands_without_a_word(read, prose):
    text, done = read("-", input=prose)
    assert done.stderr == "" and text == read("--input-format", "text", "-", input=prose)[0]


@pytest.mark.parametrize("content, flags, advice", [
    ("the boat left\nthe crew slept\nwe saw land\n", [], "--document line, or --tokenized"),
    (" a well @-@ known mill . \n", [], "--input-format wikitext"),
    ("*** START OF THE PROJECT GUTENBERG EBOOK A ***\n", [], "--input-format gutenberg"),
    ("Close it with </p> at the end.\n", [], "</p> is counted as text; --strip-tags"),
    ("It rains.\n\n" * 30000 + "It&apos;s over.", ["--batch-size", 1 << 20], "--strip-tags"),
    ("It was good .<br />\n", ["--tokenized"], "--strip-tags"),
    ("The/DT soup/NN cooled/VBD\n", ["--tokenized"], "--input-format tagged"),
    ("A [[mill]] grinds [[maize|corn]].\n", [], "wiki markup"),
    ("See [this](https://a.example).\n", [], "Markdown"),
    ("(S (NP (DT The) (NN soup)))\n", [], "bracketed trees"),
    (" = A mill = \n \n It grinds . \n", [], "--input-format wikitext"),
    ("# Mills\n\nThey grind.\n", [], "Markdown"),
    ("It is \\emph{hot}.\n", [], "LaTeX"),
    ("\\ref 1\n\\tx ni-ta-soma\n", [], "Toolbox"),
    ("@Begin\n*CHI:\tmore cookie .\n", [], "CHAT"),
    ("__label__pos It is hot.\n", [], "fastText"),
    ("{0}{25}It sank.\n", [], "open with times"),
    ("[00:12.00]It sank.\n", [], "open with times"),
    ("- id: 1\n  text: It sank.\n", [], "YAML"),
    ("[ The/DT soup/NN ]\nwas/VBD hot/JJ ./.\n", [], "--input-format tagged"),
    ("el\tdet\ngato\tnoun\nduerme\tverb\n", [], "--input-format vertical"),
    ("1 It rose.\n2 It fell.\n3 We left.\n", [], "lines are numbered"),
    ("<html>Done &check;", [], "entities that HTML 4 lacks"),
    ('{"text": "Done &check;"}', [], "such as &check;"),
    ("Done &check; and &amp; so", [], "&amp; is counted as text"),
    ('{"text": "It is &amp;quot;hot"}', ["--strip-tags"], "escaped twice"),
    ("id,text\n1,It is hot.\n2,<script>go()</script>\n", [], "<script> is counted as text"),
    ("It is.\n<style>\np {}\n</style>\n", ["--strip-tags"], "--input-format html"),
    ("It is.\n<script>\ngo()\n</script >\n", ["--strip-tags"], "--input-format html"),
    ('{"text": "a"}\n{"text": null}\n{"text": ""}\n', [], "2 records, the first at line 2"),
    ("id,text\n1,It is hot.\n2,\n", [], "null or empty in 1 record, at line 3"),
    ("# Exported\n1\tThe soup was hot.\n2\tWe came back.\n", [], "looks like a table"),
    (table(",", ("a", "b", "c")), [], "looks like a table"),
], ids=lambda value: value[:20] if isinstance(value, str) else "")
def test_a_doubtful_shape_is_counted_with_a_warning(lgctl, content, flags, advice):
    done = lgctl.run("submit", *flags, "-", input=content)
    assert done.returncode == 0 and advice in done.stderr


@pytest.mark.parametrize("name, content, message", [
    ("a.csv", "en,fr\nWe came back.,On est là.\n", "--text-field (1 `en`, 2 `fr`)"),
    ("a.csv", 'id,text\n1,fine\n2,"never closed\n3,more\n', "line 3: a quote opens here"),
    ("a.csv", "id,text\n1,fine\n2,one, two\n3,fine\n", "line 3: this row has 3 cells"),
    ("a.json", '[{"text": "a"},\n{"text": "b"}', "cut short"),
    ("a.json", '{"a": {"body": "b"}, "c": ["d"]}', "--text-field; this one has `a.body`, `c[]`"),
    ("a.json", '{"a":' * 2000, "nested more than 1000 deep"),
    ("a.html", "<div>" * 2000, "nested more than 1000 deep"),
    ("a.xml", "<a>" * 2000, "nested more than 1000 deep"),
    ("a.xml", "<a>\n<b></a>", "line 2: bad XML"),
    ("a.xml", '<!DOCTYPE a [<!ENTITY b "x"><!ENTITY c "&b;&b;">]><a>&c;</a>', "Entity 'c'"),
    ("a.srt", "Just prose.\nNo times.\n", "--input-format text"),
    ("a.pdf", "%PDF-1.4\n", "a PDF document"),
    ("a.txt", "{\\rtf1 Hello}", "an RTF document"),
], ids=lambda value: value[:20])
def test_a_refusal_names_its_cause(read, tmp_path, name, content, message):
    _, done = read(write(tmp_path / name, content))
    assert done.returncode == 3 and message in done.stderr


def test_tokenized_text_that_opens_like_markup_keeps_every_word(lgctl):
    done = lgctl.run("submit", "--tokenized", "-", input="<script> a b </script>\n<p> c </p>\n")
    assert "--input-format html" in done.stderr and lgctl("status")["tokens"] == 7


@pytest.mark.parametrize("content", [
    "the\tcat sat\nthe\tdog ran\n", "<s> the cat </s>\nyes\n<unk>\nno\nok\n"])
def test_tokenized_text_that_resembles_columns_keeps_every_word(read, content):
    lines = [" ".join(line.split()) for line in content.splitlines()]
    assert read("--tokenized", "-", input=content)[0] == " | ".join(lines)


def test_paragraphs_without_spaces_are_no_words_of_a_vertical_file(read):
    text = "磨坊\n\n它在河边。我们走了。\n\n天黑了。\n"
    page = f'<doc id="1" url="u" title="A">\n{text}</doc>\n'
    assert read("-", input=page)[0] == read("-", input=text)[0]


def test_a_vertical_file_may_have_spaces_in_most_of_its_words(read, tmp_path):
    content = "<text>\n<s>\nchúng tôi\tP\nbắt đầu\tV\n</s>\n</text>\n"
    assert read(write(tmp_path / "a.vrt", content))[0] == "chúng_tôi bắt_đầu"


def test_stars_inside_a_word_are_no_emphasis(read):
    assert read("-", input="It is *very* like 5*3*2")[0] == "It is very like 5 * 3 * 2"


def test_xml_reads_no_other_file(read, tmp_path):
    other = write(tmp_path / "other", "elsewhere")
    content = f'<!DOCTYPE a SYSTEM "{other}" [<!ENTITY e SYSTEM "{other}">]><a>b &e;</a>'
    text, done = read(write(tmp_path / "a.xml", content))
    assert done.returncode == 3 and "Entity 'e'" in done.stderr and "elsewhere" not in text


@pytest.mark.parametrize("first, text", [
    ("1,Yes", "Yes"), ("a,It is", "It is"), ("a,Great!", "Great !")])
def test_a_record_above_a_row_like_a_heading_is_no_title(read, tmp_path, first, text):
    content = f"{first}\nb,comment\n3,The soup was hot.\n4,We came back.\n"
    found, done = read("--text-field", 2, write(tmp_path / "a.csv", content))
    assert found == f"{text} | comment | {SOUP}", done.stderr


def test_tabs_leave_quotes_to_the_text(read):
    assert read("-", input='1\t"Stop," she said.\n2\t"We came back."\n')[0] == (
        '" Stop , " she said . | " We came back . "')


def test_a_lone_column_may_have_commas_and_quotes(read, tmp_path):
    path = write(tmp_path / "a.csv", 'text\nHello, you.\n"Yes, me."\nFine\n')
    assert read(path)[0] == "Hello , you . | Yes , me . | Fine"


@pytest.mark.parametrize("content", ["<html>It&#146;s é", "<i>It&#146;s</i> é"])
def test_numbered_entities_mean_what_they_do_in_a_browser(read, content):
    assert read("-", input=content)[0] == "It’s é"


def test_a_title_in_tags_loses_none_of_the_prose_below_it(read):
    assert read("-", input="<title>A</title>\n\nIf a<b then.\n")[0] == "A | If a < b then ."


def test_blocks_and_rows_end_sentences_and_a_row_is_a_document(read, lgctl, tmp_path):
    page = "<html><h1>Soup</h1><ul><li>hot<li>good\nfood</ul>one<br>two<pre>a\n\nb</pre>"
    for mode in [], ["--tokenized", "--input-format", "html"]:
        assert read(*mode, "-", input=page)[0] == "Soup | hot | good food | one | two | a | b"
    lgctl("submit", write(tmp_path / "a.csv", 'id,text\n1,"Cats\n\nmice"\n2,cats\n3,mice\n'))
    assert (lgctl("status")["documents"], lgctl("cooccur", "cats", "mice")["both"]) == (3, 1)


def test_a_long_page_is_whole_wherever_the_reads_fall(lgctl, tmp_path):
    page = "<html>" + "<p title='a>b'>né &amp; b</p><script>a<b</script><!-- c -->" * 40000
    assert counts_after(lgctl, write(tmp_path / "a.html", page))["tokens"] == 120000
    assert counts(lgctl)["words"] == 3


@pytest.mark.parametrize("name, content, line", [
    ("a.jsonl", '{"text": "a"}\n{"id": 2}\n{"text": "cut\n{"text": ["x"]\n{"text": "b"}\n', 2),
    ("a.csv", 'id,text\n1,a\n2\n3,"x" y\n4,x,y\n5,b\n6,b\n7,b\n8,b\n', 3),
])
def test_bad_records_are_skipped_only_on_request(read, tmp_path, name, content, line):
    path = write(tmp_path / name, content)
    _, done = read(path)
    assert done.returncode == 3 and f"line {line}: " in done.stderr
    assert "--skip-bad-records" in done.stderr
    text, done = read("--skip-bad-records", path)
    assert text.startswith("a | b")
    assert f"skipped 3 records, the first at line {line}" in done.stderr


@pytest.mark.parametrize("content, flags, expected", [
    ("La fête. Un caf".encode() + b"\xc3 noir.", [], "La fête . | Un caf \ufffd noir ."),
    (b"One line and a nul\0here.", [], "One line and a nul here ."),
    ("a b".encode("utf-16") + b"\0\xdc" + " c".encode("utf-16-le"), [], "a b \ufffd \ufffd c"),
    (b"caf\xe9 \x81", ["--encoding", "windows-1252"], "café \ufffd"),
    (b'{"text": "a\\u0000b"}', [], "a b"),
])
def test_bad_bytes_are_replaced_only_on_request(read, content, flags, expected):
    _, done = read(*flags, "-", input=content)
    assert done.returncode == 3 and "--replace-bad-bytes" in done.stderr
    assert "such as windows-1252" not in done.stderr
    text, done = read(*flags, "--replace-bad-bytes", "-", input=content)
    assert text == expected and f"replaced {max(1, text.count(chr(0xfffd)))} bad" in done.stderr


def test_half_a_surrogate_pair_is_read_and_reported(read):
    text, done = read("-", input=json.dumps({"text": "cut \ud83d and 😀"}))
    assert text == "cut \ufffd and 😀" and "lone surrogates" in done.stderr


@pytest.mark.parametrize("content", [
    "Word form,Word class\nthe,Dé\na,De\u0301\ncat,N\n",
    "My classes;\n\nTOKEN;Cluster ID\nthe;Dé\na;Dé\n;\ncat;N\n",
    'Word,Part of speech,Note\nthe,Dé,"so, it is"\na,Dé,\ncat,N,x\n',
    '"","word","count","class"\n0,the,1,Dé\n1,a,1,Dé\n2,cat,2,N\n',
    "word\tpos\nthe\tDe\u0301\na\tDé\ncat\tN\n",
])
def test_a_class_file_loses_its_heading_and_has_one_class_for_one_name(lgctl, content):
    lgctl.submit("the cat\na cat\n")
    done = lgctl.run("--json", "substitute", "-", input=content)
    assert json.loads(done.stdout)["classes"] == 2 and "left out" not in done.stderr
    assert lgctl("class", "a")["class"] == lgctl("class", "the")["class"] == "Dé"


def test_a_heading_in_another_language_is_named(lgctl):
    lgctl.submit("the cat\na cat\n")
    done = lgctl.run("substitute", "-", input="Le mot;Classe\nthe;D\na;D\n")
    assert done.returncode == 0 and "(1): Le mot" in done.stderr


def test_swapped_columns_are_named_and_a_pair_list_loses_its_heading(lgctl):
    lgctl.submit("the cat\n")
    for content in "00\tthe\n01\tcat\n", "D,the\nD,a\nN,cat\nN,dog\n":
        done = lgctl.run("substitute", "-", input=content)
        assert done.returncode == 3 and "columns look swapped" in done.stderr
    for heading in "left,right", "Left word;Right word", "word1\tword2\tcount":
        separator = next(mark for mark in ",;\t" if mark in heading)
        rows = lgctl("pairs", "-", input=f"{heading}\nthe{separator}cat\n")["pairs"]
        assert [(row["left"], row["count"]) for row in rows] == [("the", 1)]


def test_a_space_is_a_word_in_conllu(read):
    rows = "".join(f"{n}\t{form}\t_\tX\t_\t_\t_\t_\t_\t_\n" for n, form in enumerate("a b", 1))
    assert read("-", input=rows)[0] == "a _ b"


@pytest.mark.parametrize("files", [{"a": ""}, {"a.csv": "id,text\n"}, {"a": b"\0\1", "b": "\n"}])
def test_learning_from_files_without_words_fails_with_one_true_message(lgctl, tmp_path, files):
    paths = [write(tmp_path / name, content) for name, content in files.items()]
    for _ in range(2):
        done = lgctl.run("learn", paths[0] if len(paths) == 1 else tmp_path)
        messages = [line for line in done.stderr.splitlines() if "left out" not in line]
        assert (done.returncode, done.stdout, len(messages)) == (3, "", 1)
        assert ("holds no words" if len(paths) == 1 else "no file holds words") in messages[0]
        lgctl.submit("a b\n")
