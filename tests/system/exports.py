"""What the tests of exports share: a small language, readers, and Debian's link-parser."""

import random
import re
import resource
import subprocess
from collections import namedtuple

FORMATS = ["lg", "brown", "mkcls", "glove", "word2vec", "mtx", "atomese", "pairs", "sections"]

WORD_CLASSES = {
    "determiner": "the a every some this".split(),
    "adjective": "big small old young quiet hungry".split(),
    "noun": "cat dog bird child farmer teacher river garden house road".split(),
    "verb": "sees follows likes finds chases hears".split(),
    "preposition": "near behind with".split(),
    "stop": ["."],
}


def small_language(count, seed=1):
    """Sentences such as `the old cat sees a dog near this river .`"""
    generator = random.Random(seed)

    def phrase():
        return ["determiner", *["adjective"] * generator.choice([0, 0, 1, 2]), "noun"]

    def sentence():
        place = ["preposition", *phrase()] if generator.random() < 0.4 else []
        kinds = [*phrase(), "verb", *phrase(), *place, "stop"]
        return " ".join(generator.choice(WORD_CLASSES[kind]) for kind in kinds)

    return [sentence() for _ in range(count)]


def submit(lgctl, sentences):
    lgctl.submit("".join(sentence + "\n" for sentence in sentences))


def substitute(lgctl, classes):
    """Applies a map from class names to their words."""
    lines = [f"{word}\t{name}\n" for name, words in classes.items() for word in words]
    lgctl("substitute", "-", input="".join(lines))


def lines_of(path):
    """Unlike splitlines, this splits at line feeds only."""
    text = path.read_bytes().decode()
    assert not text or text.endswith("\n")
    return text.split("\n")[:-1]


def table_of(path):
    return [line.split("\t") for line in lines_of(path)]


def files_under(directory):
    """Every file's bytes, and None for a directory, by relative name."""
    return {str(path.relative_to(directory)): path.read_bytes() if path.is_file() else None
            for path in directory.rglob("*")}


# `cost` is infinite without a complete linkage. `guessed` lists the words that were unknown.
Linkage = namedtuple("Linkage", "cost guessed")


def link_parser(dictionary, sentences):
    """Each sentence's best linkage, and the processor seconds that they took in all."""
    marker = "echo set to 0\n"
    text = "".join(f" {sentence}\n!echo=0\n" for sentence in sentences)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(["link-parser", str(dictionary), "-graphics=0", "-postscript=1",
                           "-spell=0", "-null=0", "-panic=0"], input=text, capture_output=True,
                          encoding="utf-8", errors="replace", check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    complaints = [line for line in (done.stderr + done.stdout).split("\n")
                  if re.match(r"(link-grammar: )?(Error|Warning|Fatal)", line)
                  and not re.search("Program locale|Combinatorial explosion", line)]
    assert not complaints, complaints
    answers = done.stdout.split(marker)[:-1]
    assert len(answers) == len(sentences), done.stdout[-2000:] + done.stderr

    def linkage(answer):
        cost = re.search(r"UNUSED=0 DIS= *([\d.]+)", answer)
        guessed = re.findall(r"\(([^ ]+?)\[(?:\?|!<lgd-guess-\d+>)\]", answer)
        return Linkage(float(cost[1]) if cost else float("inf"), guessed)

    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return [linkage(answer) for answer in answers], seconds


def costs(dictionary, sentences):
    return [linkage.cost for linkage in link_parser(dictionary, sentences)[0]]


def share_linked(sentence_costs):
    return sum(cost < float("inf") for cost in sentence_costs) / len(sentence_costs)
