"""Steps that the tests of shards, pruning and the cluster recipes share."""

import itertools

COUNTS = ("sentences", "tokens", "words", "pairs", "digest")
FILE_NUMBERS = itertools.count()


def deal(text, hands):
    lines = text.removesuffix("\n").split("\n")
    return ["\n".join(lines[hand::hands]) + "\n" for hand in range(hands)]


def export(lgctl, directory, kind="shard"):
    path = directory / f"{next(FILE_NUMBERS)}.{kind}"
    lgctl("export", kind, path)
    return path


def figures(lgctl, keys):
    status = lgctl("status")
    return {key: status[key] for key in keys}


def table(lgctl, name):
    return lgctl.text("export", name, "-").split("\n")
