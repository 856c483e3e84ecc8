"""The HTML report, in a real browser, and the ways in which lgctl writes a file."""

import contextlib
import json
import os
import subprocess

import pytest
from artificial_language import Language, as_text
from browser import Browser, find_chromium

HOSTILE = ["<script>document.title=1</script>", "\"><img/src=x/onerror=alert(1)>", "&lt;", "<!--",
           "</title></svg>", "'"]


@pytest.fixture(scope="module")
def learned(daemon):
    lgctl = daemon.lgctl("report")
    lgctl.submit(as_text(Language().sentences(300)) + (" ".join(HOSTILE) + "\n") * 300)
    lgctl("learn", "--classes", 12)
    return lgctl


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not find_chromium():
        pytest.skip("Chromium is not installed")
    with contextlib.closing(Browser(tmp_path_factory.mktemp("profile"))) as running:
        yield running


def show(browser, lgctl, path):
    assert lgctl("report", path)["bytes"] == path.stat().st_size
    browser.open(path)
    return browser


def texts(page, selector):
    """Of the elements that can be seen."""
    return page(f"[...document.querySelectorAll({json.dumps(selector)})]"
                ".filter((item) => item.checkVisibility()).map((item) => item.textContent)")


def search(page, query):
    page("document.getElementById('search').select()")
    page.call("Input.insertText", text=query)


def test_the_page_shows_the_model_and_loads_nothing(browser, learned, tmp_path):
    page = show(browser, learned, tmp_path / "report.html")
    classes = learned("classes")["classes"]
    names = [each["class"] for each in classes]
    assert texts(page, "article h3 b") == names
    assert texts(page, "#class-0 bdi")[:10] == classes[0]["words"]
    assert texts(page, "#class-0 code")[0] == learned(
        "sections", "--classes", names[0])["sections"][0]["section"]
    rules = learned("rules", names[0], "--top", 2)["rules"]
    assert texts(page, "#class-0 .example span") == [" ".join(row["words"]) + " " for row in rules]
    assert texts(page, "#class-0 .chip") == [rule["other"] for rule in rules if rule["side"]]
    assert sorted(texts(page, ".node .name")) == sorted(names)
    assert len(texts(page, ".edge")) == 3 * len(names) - 6
    assert len(texts(page, "#curve circle")) == len(learned("rounds")["rounds"])
    assert len(texts(page, "figure")) == 8
    assert len(texts(page, ".arcs path")) == len(texts(page, "figure .word")) - 8
    assert len(page.seen("Network.requestWillBeSent")) == 1
    assert not page.seen("Runtime.exceptionThrown") and not page.seen("Log.entryAdded")


def test_search_finds_a_word_that_is_not_shown_at_first(browser, learned, tmp_path):
    page = show(browser, learned, tmp_path / "report.html")
    largest = max(learned("classes", "--words", 30)["classes"], key=lambda each: each["size"])
    word = largest["words"][-1]
    assert word not in texts(page, "bdi")
    search(page, word.upper())
    assert texts(page, "article h3 b") == [largest["class"]]
    assert texts(page, "bdi.hit") == [word]
    search(page, "absent")
    assert texts(page, "article") == [] and texts(page, "output")[0].startswith("0 of 12")


def test_hostile_words_and_class_names_stay_text(browser, lgctl, tmp_path):
    lgctl.submit((" ".join(HOSTILE) + "\n") * 3, "--source", "<b>x</b>", "--input-format", "text")
    lgctl("substitute", "-", input="".join(f"{word}\t{word}\n" for word in HOSTILE))
    page = show(browser, lgctl, tmp_path / "report.html")
    for selector in ("bdi", "article h3 b", "figure .word", "figure .tag", ".node title",
                     "mark"):
        found = page(f"[...document.querySelectorAll('{selector}')].map((x) => x.textContent)")
        assert set(found) == set(HOSTILE)
    assert all(text.startswith("<b>x</b>:") for text in texts(page, "cite"))
    assert page("[document.scripts.length, document.images.length]") == [1, 0]
    assert not page.seen("Log.entryAdded")


def test_the_page_can_go_to_a_pipe_a_fifo_or_through_a_link(learned, tmp_path):
    page = learned.text("report")
    assert page.endswith("</html>\n") and learned.text("report", "/dev/stdout") == page

    os.mkfifo(tmp_path / "fifo")
    with subprocess.Popen(learned.command("report", tmp_path / "fifo")):
        assert (tmp_path / "fifo").read_text() == page

    (tmp_path / "link").symlink_to("target")
    learned("report", tmp_path / "link")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "target").read_text() == page


def test_a_failed_report_leaves_the_old_file(lgctl, tmp_path):
    lgctl.submit("no classes yet\n")
    (tmp_path / "report.html").write_text("old")
    done = lgctl.run("report", tmp_path / "report.html")
    assert done.returncode == 1 and "learn" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    assert "cannot write" in lgctl.run("report", tmp_path / "absent" / "report.html").stderr
