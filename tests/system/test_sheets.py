"""--csv and --tsv give a table's whole values, and words stay text in a spreadsheet."""

import csv
import io
import re

import pytest
from corpora import generated, lines

ODD = ["=1+1", "-2+3", "@x", "+", "'=a", "'s", 'a,"b";c', '"', "w" * 80]
FORMULA = re.compile(r"'*[-=+@]")


@pytest.fixture(scope="module")
def model(daemon):
    lgctl = daemon.lgctl("sheets")
    lgctl("learn", "--tokenized", "--recipe", "exchange", "--classes", 6, "-",
          input=lines(generated(60)) + (" ".join(ODD) + "\n=1+1 zed\n@x zed\n") * 3)
    return lgctl


def sheet(lgctl, kind, *arguments, input=None):
    text = lgctl.text(f"--{kind}", *arguments, input=input)
    heading, *rows = csv.reader(io.StringIO(text), delimiter="," if kind == "csv" else "\t")
    assert rows and all(len(row) == len(heading) for row in rows)
    return [dict(zip(heading, row)) for row in rows]


def shows(cell, value):
    if isinstance(value, list):
        value = " ".join(value)
    if isinstance(value, str):
        return cell == "'" * bool(FORMULA.match(value)) + value
    if value is None or isinstance(value, bool):
        return cell == {None: "", True: "true", False: "false"}[value]
    return float(cell) == pytest.approx(value, rel=1e-6)


@pytest.mark.parametrize("kind", ["csv", "tsv"])
@pytest.mark.parametrize("key, command", [
    ("words", ["vocab", "--limit", 9999]), ("classes", ["classes"]), ("grammars", ["grammars"]),
    ("collocations", ["colloc", "--measure", "mi", "--limit", 9999]),
    ("hits", ["search", "@x"]), ("rules", ["rules"]), ("collocates", ["sketch", "@x"]),
    ("examples", ["examples", "@x"]), (None, ["pair", "=1+1", "-2+3"])], ids=str)
def test_a_sheet_has_the_values_of_the_json(model, kind, key, command):
    result = model(*command)
    expected, rows = result[key] if key else [result], sheet(model, kind, *command)
    assert len(rows) == len(expected)
    for row, values in zip(rows, expected):
        assert all(shows(cell, values.get(column)) for column, cell in row.items()), (row, values)


@pytest.mark.parametrize("command", [
    ["neighbours"], ["graph"], ["class", "=1+1"], ["export", "pairs", "-"],
    ["export", "sections", "-"], ["cooccur", "--rows", "-"], ["tag", "--tokenized", "-"],
    ["parse", "--tokenized", "-"]], ids=" ".join)
def test_no_cell_is_a_formula(model, command):
    rows = sheet(model, "csv", *command, input="=1+1\n@x\n")
    cells = {cell for row in rows for cell in [*row, *row.values()]}
    assert all(re.fullmatch(r"-[\d.e-]+", cell) for cell in cells if re.match("[-=+@]", cell))
    assert "'=1+1" in cells


def test_pages_and_clashing_flags_are_named(model):
    done = model.run("vocab", "--csv", "--limit", 2)
    assert len(done.stdout.splitlines()) == 3 and "--offset 2" in done.stderr
    assert model.run("vocab", "--csv", "--json").returncode == 2
    assert model.run("parse", "--csv", "--format", "ull", "--text", "a").returncode == 2
