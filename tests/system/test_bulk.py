"""Packed replies, lgctl's threads and gathered sentences change no result."""

import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from artificial_language import Language, as_text
from harness import PATIENCE
from sample import LEARN, batch, in_flight, run_job, sentences
from scripted_daemon import ScriptedDaemon

LANGUAGE = Language()
CORPUS = LANGUAGE.sentences(300)
LINES = as_text(LANGUAGE.sentences(40)).splitlines()
TEXT = "\n".join([*LINES[:20], "", "Ünseen 猫 words", "alone", " ".join(LINES * 2), *LINES[20:], ""])
QUERIES = [("tag", {}), ("score", {}), ("parse", {}), ("parse", {"parser": "mst"}),
           ("parse", {"parser": "tmfg"}), ("parse", {"distance_weight": 2})]


def lesson():
    return "".join("".join(f"{place}\t{word}\t_\t{tag}\t_\t_\t{head}\t{tag.lower()}\t_\t_\n"
                           for place, (word, tag, head) in enumerate(sentence, 1)) + "\n"
                   for sentence in CORPUS[:8])


@pytest.fixture(scope="module")
def learned(daemon):
    lgctl = daemon.lgctl("bulk")
    lgctl("learn", "--tokenized", "--classes", 8, "--rounds", 2, "-", input=as_text(CORPUS))
    return lgctl


@pytest.fixture(scope="module", params=["untaught", "taught"])
def model(request, daemon, learned):
    if request.param == "untaught":
        return learned
    learned("copy", "bulk", "bulk-taught")
    daemon.lgctl("bulk-taught")("teach", "-", input=lesson())
    return daemon.lgctl("bulk-taught")


def unpacked(packed):
    """The sentences of a plain reply, by the protocol's manual."""
    def numbers(data, count):
        return list(struct.unpack(f"<{count}{' BH I'[len(data) // count]}", data))

    def cut(items, lengths):
        rest = iter(items)
        return [[next(rest) for _ in range(length)] for length in lengths]

    def pairs(data, count):
        return cut(numbers(data, 2 * count), [2] * count)

    count = packed["sentence_count"]
    lengths = numbers(packed["lengths"], count)
    tokens, spellings = sum(lengths), packed["spellings"].decode().split("\0")
    columns = {"words": [spellings[word] for word in numbers(packed["words"], tokens)],
               "offsets": pairs(packed["offsets"], tokens)}
    for key in packed.keys() & {"classes", "upos", "relations"}:
        columns[key] = [packed[key]["names"][n] for n in numbers(packed[key]["numbers"], tokens)]
    if "surprises" in packed:
        columns["surprises"] = [units / 1000 for units in numbers(packed["surprises"], tokens)]
    if "heads" in packed:
        columns["heads"] = numbers(packed["heads"], tokens)
    rows = {key: cut(column, lengths) for key, column in columns.items()}
    rows["line"] = numbers(packed["lines"], count)
    if "surprises" in packed:
        rows["bits"] = [round(sum(row), 3) for row in rows["surprises"]]
    if "heads" in packed:
        rows["too_long"] = list(map(bool, numbers(packed["too_long"], count)))
        rows["links"] = [sorted(sorted(link) for link in enumerate(heads, 1) if link[1])
                         for heads in rows["heads"]]
    if "links" in packed:
        link_counts = numbers(packed["link_counts"], count)
        rows["links"] = cut(pairs(packed["links"], sum(link_counts)), link_counts)
    sentences = [dict(zip(rows, values)) for values in zip(*rows.values())]
    for sentence in sentences:
        if sentence.get("too_long"):
            sentence["heads"] = None
            sentence.pop("relations", None)
    return sentences


def test_packed_arrays_say_what_the_maps_say(daemon, model):
    for method, params in QUERIES:
        plain = daemon.call(method, batch(TEXT, **params), model.model)
        result = daemon.call(method, batch(TEXT, packed=True, **params), model.model)
        assert len(plain["sentences"]) == 43 and plain.get("too_long", 1) == 1
        assert {"sentences": unpacked(result.pop("packed")), **result} == plain


def test_more_spellings_than_two_bytes_can_number(learned):
    words = [f"w{number}" for number in range(66000)]
    tagged = learned.text("tag", "--tokenized", input=" ".join(words))
    assert [token.split("/")[0] for token in tagged.split()] == words


@pytest.mark.parametrize("command", [
    "tag", "tag --keep-lines", "tag --format conllu", "score", "score --format bits", "parse",
    "parse --format conllu", "parse --format ull", "parse --format svg",
    "parse --format conllu --parser tmfg", "--csv parse", "--tsv score"])
def test_a_file_in_many_packed_pieces_prints_as_one_plain_reply_does(model, tmp_path, command):
    (tmp_path / "text").write_text(TEXT)
    plain = model.run(*command.split(), "--tokenized", "--text", TEXT)
    packed = model.run(*command.split(), "--tokenized", "--batch-size", 200, tmp_path / "text")
    assert plain.returncode == 0 and len(plain.stdout) > 200
    assert (packed.returncode, packed.stdout, packed.stderr) == (0, plain.stdout, plain.stderr)


def test_surprises_are_rounded_as_printf_rounds_them():
    surprises = [units / 1000 for units in range(0, 3000, 25)]
    scored = {"words": ["a"] * len(surprises), "surprises": surprises, "bits": sum(surprises)}
    with ScriptedDaemon({"sentences": [scored]}) as daemon:
        assert daemon.lgctl.text("score", "--text", "any").split() == [
            f"{sum(surprises):.1f}", *(f"a/{bits:.1f}" for bits in surprises)]


@pytest.mark.parametrize("fault", [{"words": b"\1"}, {"words": b"\0\0\0"}, {"spellings": b"a"},
                                   {"sentence_count": 1 << 62}, {"link_counts": b"\1"}])
def test_arrays_that_do_not_fit_are_an_error(fault):
    packed = {"sentence_count": 1, "lengths": b"\1", "lines": b"\1", "spellings": b"a\0",
              "words": b"\0"}
    with ScriptedDaemon({"packed": packed}, {"packed": {**packed, **fault}}) as daemon:
        assert daemon.lgctl.text("tag", input="a") == "a/_\n"
        done = daemon.lgctl.run("tag", input="a")
    assert done.returncode == 1 and "do not fit" in done.stderr and done.stdout == ""


def test_a_stream_that_floods_and_then_waits_gets_every_answer(learned):
    lines = LINES * 60
    with subprocess.Popen(learned.command("tag", "--tokenized", "--batch-size", 8000), text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process, \
            ThreadPoolExecutor(1) as reader:
        try:
            answers = reader.submit(lambda: [process.stdout.readline() for _ in lines])
            print(*lines, "an unfinished line", sep="\n", end="", file=process.stdin, flush=True)
            tagged = answers.result(PATIENCE)
        finally:
            process.stdin.close()
        assert process.stdout.read().startswith("an/")
    assert tagged == learned.text("tag", "--tokenized", "--text", "\n".join(LINES)).splitlines(
        keepends=True) * 60


def test_a_flood_that_comes_during_a_restart_is_answered_after_it(start_daemon):
    daemon = start_daemon()
    daemon.call("submit", batch(sentences(100)))
    run_job(daemon, "learn", LEARN)
    with subprocess.Popen(daemon.lgctl().command("tag", "--tokenized"), text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        print("a b", file=process.stdin, flush=True)
        tagged = process.stdout.readline()
        daemon.stop()
        print("a b\n" * 2000, end="", file=process.stdin, flush=True)
        assert "trying again" in process.stderr.readline()
        daemon.start()
        assert process.communicate(timeout=PATIENCE)[0] == tagged * 2000
    assert process.returncode == 0


def test_sentences_sent_at_once_get_the_answers_that_they_get_alone(daemon, model):
    texts = [*LINES[:4], "", "Ünseen 猫 words", "two\nlines Ünseen"]
    calls = [(method, batch(text, packed=number % 3 == 0, **params), model.model)
             for method, params in QUERIES for number, text in enumerate(texts)]
    calls += [("tag", {"text": b"bad \xff byte"}, model.model),
              ("tag", {"text": "Raw prose. It is split."}, model.model),
              *[("tag", batch("a", grammar="0" * 12), model.model)] * 2]
    alone = [in_flight(daemon, [call])[0] for call in calls]
    assert [reply["ok"] for reply in alone[-5:]] == [True, False, True, False, False]
    assert in_flight(daemon, calls * 2) == alone * 2
