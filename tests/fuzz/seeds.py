"""Writes each fuzzer's seeds and dictionary into a folder. The binary ones come from a real lgd, so
that they never fall behind the formats."""

import contextlib
import gzip
import io
import json
import lzma
import sqlite3
import struct
import sys
import tarfile
import zipfile
from pathlib import Path
from typing import Any

import msgpack
from harness import ROOT, Daemon, request

PROSE = ("Dr. Müller paid $3.50, didn’t he? “Yes,” she said.\nSee https://example.org/a?b=1 or\n"
         "e.g. the U.S. one.\n\nCafe\u0301 au lait! 猫が寝た。ภาษาไทย\n").encode()
CONLLU = (b"# text = Cats can't\n1\tCats\tcat\tNOUN\t_\t_\t2\tnsubj\t_\t_\n"
          b"2-3\tcan't\t_\t_\t_\t_\t_\t_\t_\t_\n2\tca\t_\tAUX\t_\t_\t0\troot\t_\t_\n"
          b"3\tn't\t_\tPART\t_\t_\t2\tadvmod\t_\t_\n3.1\tgo\t_\t_\t_\t_\t_\t_\t2:conj\t_\n\n")
ULL = b"the cat sat\n0 ###LEFT-WALL### 3 sat\n1 the 2 cat -1.5\n2 cat 3 sat\n\n"
CSV = b'word,class\n"a,b",1\n"""",2\n'
JSON_LINES = b'{"text": "One.\\r\\nTwo \\ud83d\\ude00", "n": [1]}\n\n{"a": {"b": "Three."}}\n'
JSON = b'{"data": [\n {"text": "One <i>a</i>.", "n": NaN},\n {"text": "\\ud83d"}\n]}\n'
TABLES = [b'Title;;\nid;label;text\n1;a;"One ""a"".\nTwo."\n2;b;Three b\n',
          b'1\t"A," b.\n2\tC d.\n']
MARKUP = [b"<!DOCTYPE html><html><style>a</style><p>One&nbsp;<b>a</b><br>b<pre>c\n\nd</pre></html>",
          b'<?xml version="1.0"?><!DOCTYPE TEI [<!ENTITY e "b">]><TEI><teiHeader>x</teiHeader>'
          b"<text><s><w>a</w><choice><a>&e;</a><b>c</b></choice><![CDATA[<]]></s></text></TEI>",
          b'<doc id="1" url="u">\nOne.<br />It&apos;s &#x41; <!-- a --> <a href=b>c</a>\n</doc>\n']
LINES = [b"1\n00:00:01,000 --> 00:00:02,000\n<i>One</i>\n- Two\n\nDialogue: ,,,,,,,,,{a}b\\Nc\n",
         b"<text>\n<s>\nThe\tDT\tthe\n&amp;\tSENT\t.\n</s>\n</text>\n\n1 a NN O\n2 b NN B-X\n",
         b"The/DT soup_NN ./.\n", b" = A = \n a @-@ b . \n",
         b"*** START OF THE PROJECT GUTENBERG\nOne.\n*** END OF THE PROJECT GUTENBERG\n"]
TEXT_TOKENS = ["\ufeff", "\r\n", "\n\n", "\xa0", "\u2028", "\u200d", "\u0301", "’", "“", "”", "…",
               "。", "İ", "ß", "Mr.", "http://", "# newdoc", "\t_", "###LEFT-WALL###", '"text":',
               "\\u0000", "\\ud800"]
SETTINGS = {"listen": ["tcp://localhost:1", "ipc://a"], "listen_read_only": "tls+tcp://a:1",
            "socket_mode": "0660", "device": 0, "memory_budget": "1.5GiB", "window": 3,
            "state": None, "prune": True, "log_level": "debug", "max_queue_bytes": 1e6}


def saved_forms(text: bytes) -> list[bytes]:
    return [text, text.replace(b"\n", b"\r\n"), text.decode().encode("utf-16"),
            gzip.compress(text, mtime=0), lzma.compress(text)]


def archives() -> list[bytes]:
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as inner:
        inner.writestr(zipfile.ZipInfo("a/b.txt"), PROSE)
        inner.writestr(zipfile.ZipInfo("c.csv.gz"), gzip.compress(TABLES[0], mtime=0))
    with tarfile.open(fileobj=tarred, mode="w") as outer:
        member = tarfile.TarInfo("inner.zip")
        member.size = len(zipped.getvalue())
        outer.addfile(member, io.BytesIO(zipped.getvalue()))
    return [zipped.getvalue(), tarred.getvalue()[:2048], gzip.compress(tarred.getvalue(), mtime=0)]


def with_each_format(texts: list[bytes], formats: int) -> list[bytes]:
    """The first byte picks the format, and the second the flags."""
    return [bytes([number, 0]) + text for number in range(formats) for text in texts]


def text_seeds() -> dict[str, list[bytes]]:
    settings = json.dumps(SETTINGS, indent=1)
    # The first byte picks the options.
    inputs = enumerate([PROSE, JSON_LINES, CONLLU, ULL])
    return {
        "tokeniser": [bytes([options]) + text for options in range(48)
                      for text in (PROSE, b"0-1")],
        "text_file": [bytes([kind << 3]) + form for kind, text in inputs
                      for form in saved_forms(text)],
        "json": with_each_format([JSON_LINES, JSON], 1),
        "table": with_each_format([CSV, *TABLES], 3),
        "markup": with_each_format(MARKUP, 3),
        "line_formats": with_each_format(LINES, 5),
        "shape": with_each_format([PROSE, CONLLU, ULL, JSON, *TABLES, *MARKUP, *LINES], 1),
        "archive": archives(),
        "treebank": saved_forms(CONLLU) + saved_forms(ULL),
        "class_file": [b"010\tcat\t5\n011\tdog\t2\n", CSV, *saved_forms(b"cat\t1\ndog 2\n")],
        "word_lists": [CSV, *saved_forms(b"the cat\n\n a\tdog \n")],
        "config": [settings.encode(), settings.encode("utf-16"),
                   (ROOT / "config/lgd.json").read_bytes()],
    }


def requests(methods: list[dict[str, Any]]) -> list[bytes]:
    samples = {"bool": True, "integer": 2, "number": 0.5, "string": "a", "strings": ["a"],
               "bytes": b"a"}
    return [msgpack.packb(request(method["name"], {
        field["name"]: field.get("choices", [samples[field["type"]]])[0]
        for field in method["fields"]}, "model", "id")) for method in methods]


def with_senses(stored: bytes) -> bytes:
    """A text that is small enough for a seed has no senses, so its commonest word is given two."""
    grammar = msgpack.unpackb(stored)
    assert {"context", "annotator", "lesson", "edits"} <= grammar.keys()
    senses = [struct.pack("<IIff", group, group, 0.5, 0.5) for group in (0, 1)] + [bytes(16)]
    grammar["senses"] = {"entries": struct.pack("<I", 1) + b"".join(senses),
                         "factors": struct.pack("<f", 1) * 3 * 64, "silenced": b"\1"}
    return bytes(msgpack.packb(grammar))


def store_seeds(backup: Path) -> dict[str, list[bytes]]:
    with contextlib.closing(sqlite3.connect(backup)) as store:
        batches = [data for (data,) in store.execute("SELECT data FROM entries")]
        grammars = [data for (data,) in store.execute("SELECT data FROM grammars ORDER BY rowid")]
        store.executescript("DELETE FROM grammars WHERE length(data) > 999;"
                            "PRAGMA journal_mode = OFF; PRAGMA page_size = 512; VACUUM")
    # The batch fuzzer also compresses its input, so one seed is a frame's content.
    content = b"\1\2\2\1\1\1" + b"A\0a\0b\0\0" + b"\1\0\1" + b"\1\2" + b"\1\0" + b"\1\1" + b"\1\1"
    return {"batch": [*batches, content], "grammar": [*grammars, with_senses(grammars[-1])],
            "store": [backup.read_bytes()]}


def daemon_seeds(daemon: Daemon) -> dict[str, list[bytes]]:
    lgctl, worker, file = daemon.lgctl(), daemon.lgctl("worker"), daemon.directory / "file"
    text = "The cat sat\nA dog sat\nthe dog ran\n"
    piece = {"source": "file", "source_offset": 0, "source_length": 1, "source_hash": "h"}
    daemon.call("submit", {"text": text, "tokenized": True, **piece}, id="id")
    lgctl.text("export", "shard", file)
    shards = [file.read_bytes()]
    worker.text("merge", "--frozen", file)
    worker.submit(text)
    worker.text("export", "section-shard", file)
    shards.append(file.read_bytes())

    lgctl.text("substitute", "-", input="cat\tN\ndog\tN\nsat\tV\n")
    lgctl.text("learn", "--classes", 2, "--rounds", 2)
    lgctl.text("teach", "-", input="1\ta\t_\tDET\t_\t_\t2\tdet\n2\tdog\t_\tNOUN\t_\t_\t0\troot\n")
    lgctl.text("name", "cat", "NOUN")
    lgctl.text("move", "--new", "ran", "VERB")
    lgctl.text("export", "grammar", file)
    shards.append(file.read_bytes())
    lgctl.text("backup", daemon.directory / "backup")
    return {"frame": requests(daemon.call("describe")["methods"]), "shard": shards,
            **store_seeds(daemon.directory / "backup")}


def dictionary(name: str) -> str:
    tokens = [f'"{key}"' for key in SETTINGS] if name == "config" else []
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in tokens + TEXT_TOKENS)
    return "".join(f'"{token}"\n' for token in escaped)


def main(folder: Path) -> None:
    with contextlib.closing(Daemon({"log_level": "warning"})) as daemon:
        daemon.start()
        seeds = text_seeds() | daemon_seeds(daemon)
    for name, inputs in seeds.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.dict").write_text(dictionary(name))
        for number, data in enumerate(inputs):
            (folder / name / str(number)).write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
