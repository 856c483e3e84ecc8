"""Fills the man pages and the shell completion from the programs' own tables.

Usage: manuals.py BUILD OUTPUT
"""

import json
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
Table = dict[str, Any]


def roff(text: str) -> str:
    """Text that roff prints as it is, but with `code` in bold."""
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return r"\&" + re.sub(r"`([^`]*)`", r"\\fB\1\\fR", escaped)


def sentence(text: str) -> str:
    is_name = not re.match(r"[a-z]+[ ,]", text) or text.startswith(("auto ", "mi "))
    return (text if is_name else text[0].upper() + text[1:]).rstrip(".") + "."


def entry(term: str, *sentences: str) -> str:
    return "\n".join([".TP", roff(term), *map(roff, filter(None, sentences))])


def describe(field: Table) -> list[str]:
    choices, default = field["choices"], field["default"]
    return [sentence(field["summary"]),
            f"One of {', '.join(f'`{choice}`' for choice in choices)}." if choices else "",
            f"Default: `{default}`." if default is not None else ""]


def flag_entry(flag: Table) -> str:
    value = {"bool": "", "integer": " N", "number": " NUMBER"}.get(flag["type"], " VALUE")
    return entry(f"`{flag['flag']}`{value}", *describe(flag))


def command_sections(commands: list[Table]) -> Iterator[str]:
    topic = None
    for command in commands:
        if command["topic"] != topic:
            topic = command["topic"]
            yield f".SH {topic.upper()}"
        yield ".SS " + roff(f"lgctl {command['name']} {command['usage']}".strip())
        yield roff(sentence(command["summary"]))
        for argument in command["arguments"]:
            yield entry(argument["name"].upper(), *describe(argument))
        yield from map(flag_entry, command["flags"])


def daemon_options(help_text: str) -> Iterator[str]:
    for flag, value, summary in re.findall(r"^  (?:-\w, )?(--[\w-]+)(?:=(\S+))? +(.+)$", help_text,
                                           re.MULTILINE):
        yield entry(f"`{flag}` {value}".strip(), sentence(summary))


def settings(manual: str) -> Iterator[str]:
    """From the table that `make manual` writes."""
    table = manual.partition("<!-- `make manual`")[2].partition("<!-- End")[0]
    for row in re.findall(r"^\| (`.*)\|$", table, re.MULTILINE):
        key, default, reloads, summary = map(str.strip, row.split("|", 3))
        yield entry(key, sentence(summary), f"Default: {default}." if default else "",
                    "A reload changes it." if reloads else "")


def bash_array(table: dict[str, list[str]]) -> str:
    rows = (f"        [{shlex.quote(key)}]={shlex.quote(' '.join(words))}\n"
            for key, words in table.items())
    return "\n" + "".join(rows) + "    "


def completion(lgctl: Table) -> dict[str, str]:
    flags, values = {}, {}
    for command in [{"name": "-", "flags": lgctl["flags"], "arguments": []}, *lgctl["commands"]]:
        name = command["name"]
        flags[name] = [flag["flag"] for flag in command["flags"]]
        for flag in command["flags"]:
            if flag["type"] != "bool":
                values[f"{name} {flag['flag']}"] = flag["choices"]
        for place, argument in enumerate(command["arguments"]):
            if argument["choices"]:
                values[f"{name} {place}"] = argument["choices"]
    return {"COMMANDS": " ".join(command["name"] for command in lgctl["commands"]),
            "FLAGS": bash_array(flags), "VALUES": bash_array(values)}


def main(build: Path, output: Path) -> None:
    lgctl = json.loads(subprocess.check_output([build / "lgctl", "help", "--json"]))
    daemon_help = subprocess.check_output([build / "lgd", "--help"], encoding="utf-8")
    files = {
        "lgctl.1": {"FLAGS": "\n".join(map(flag_entry, lgctl["flags"])),
                    "COMMANDS": "\n".join(command_sections(lgctl["commands"]))},
        "lgd.8": {"OPTIONS": "\n".join(daemon_options(daemon_help))},
        "lgd.json.5": {"SETTINGS": "\n".join(settings((HERE / "../README.md").read_text("utf-8")))},
        "lgctl.bash": completion(lgctl),
    }
    output.mkdir(parents=True, exist_ok=True)
    for name, fields in files.items():
        text = (HERE / f"{name}.in").read_text("utf-8")
        for field, content in fields.items():
            text = text.replace(f"@{field}@", content)
        (output / name).write_text(text, "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
