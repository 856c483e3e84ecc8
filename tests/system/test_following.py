"""Derived data that follows new text gives what a restart would, and tags stay as they were."""

import collections

import pytest
from artificial_language import Language, as_text

SENTENCES = Language(seed=1).sentences(1260)
EARLY, LATE = as_text(SENTENCES[:1200]), as_text(SENTENCES[1200:]).splitlines(keepends=True)
COMMON = [word for word, _ in collections.Counter(EARLY.split()).most_common(3)]
NEW_WORDS = sorted(set("".join(LATE).split()) - set(EARLY.split()))


@pytest.fixture
def private(start_daemon):
    daemon = start_daemon()
    daemon.lgctl().submit(EARLY)
    return daemon


def submit(daemon, text):
    daemon.call("submit", {"text": text, "tokenized": True})


def sections(daemon, word, **options):
    return daemon.call("sections", {"word": word, "limit": 10000, **options})["sections"]


def analyses(daemon):
    return daemon.call("parse", {"text": "".join(LATE), "tokenized": True})["sentences"]


def test_new_text_changes_no_tag_and_no_link(private):
    private.lgctl()("learn", "--classes", 8, "--recipe", "exchange")
    before = analyses(private)
    submit(private, "".join(LATE))
    assert analyses(private) == before
    tags = collections.defaultdict(collections.Counter)
    for sentence in before:
        for word, name in zip(sentence["words"], sentence["classes"]):
            tags[word][name] += 1
    assert NEW_WORDS
    for word in NEW_WORDS:
        name = private.call("class", {"word": word})["class"]
        assert tags[word][name] == max(tags[word].values())


@pytest.mark.parametrize("partial", [False, True])
def test_sections_that_followed_are_those_of_a_restart(private, partial):
    private.lgctl()("learn", "--classes", 8, "--recipe", "exchange")
    if partial:
        private.lgctl()("substitute", "-", input=f"{COMMON[0]}\tX\n{COMMON[1]}\tX\n")
    learned = private.call("status")["sections"]

    def state(words):
        found = [sections(private, word, classes=classes)
                 for word in words for classes in (False, True)]
        return found, private.call("status")["sections"], private.call("classes")["classes"]

    submit(private, "".join(LATE[20:]))
    for line in LATE[:20]:
        submit(private, line)
        state(COMMON[:1])
    followed = state(COMMON + NEW_WORDS[:3])
    assert followed[1] > learned
    private.kill()
    private.start()
    restarted = state(COMMON + NEW_WORDS[:3])
    for page in *followed[0], *restarted[0]:
        for section in page:
            section.pop("gloss", None)
    assert restarted == followed


@pytest.mark.parametrize("recipe", [None, "cosine", "exchange"])
def test_the_word_asked_about_is_never_behind(private, recipe):
    if recipe:
        private.lgctl()("learn", "--classes", 8, "--recipe", recipe, "--rounds", 1)
    submit(private, "zig zag\n" * 2)
    assert private.call("similar", {"word": "zig", "min_count": 1})["similar"] == []
    submit(private, "zog zag\n")
    (neighbour,) = private.call("similar", {"word": "zog", "min_count": 1})["similar"]
    assert (neighbour["word"], neighbour["cosine"]) == ("zig", 1)
    assert [(each["section"], each["count"]) for each in sections(private, "zag")] == [
        ("zig-", 2), ("zog-", 1)]
    # The others' vectors catch up once the text has grown by 1%.
    assert private.call("similar", {"word": "zig", "min_count": 1})["similar"] == []
    submit(private, "".join(LATE))
    assert private.call("similar", {"word": "zig", "min_count": 1})["similar"][0]["word"] == "zog"


@pytest.mark.parametrize("method", ["parse", "score"])
def test_a_request_of_too_many_sentences_is_refused_before_its_end(lgctl, daemon, method):
    lgctl.submit("a b\n")
    with daemon.wire() as wire:
        reply = wire.exchange({"v": 1, "method": method, "model": lgctl.model,
                               "params": {"text": b"a\n" * (2**21 + 1000) + b"\xff",
                                          "tokenized": True}})
    assert reply["error"]["code"] == "bad_input" and "at most 2097152" in reply["error"]["message"]
