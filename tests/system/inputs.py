"""What the tests of input share."""

import random

COUNTS = ("sentences", "tokens", "words", "pairs", "digest")


def counts(lgctl):
    status = lgctl("status")
    return {key: status[key] for key in COUNTS}


def counts_after(lgctl, *arguments, input=None):
    lgctl("submit", *arguments, input=input)
    return counts(lgctl)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def random_lines(count, seed=1):
    """Tokenized text, in lines of 20 bytes."""
    chance = random.Random(seed)
    return "".join(" ".join(f"w{chance.randrange(100):02}" for _ in range(5)) + "\n"
                   for _ in range(count))


def parsed_words(lgctl, *arguments, input=None):
    return [sentence["words"] for sentence in lgctl("parse", *arguments, input=input)["sentences"]]
