"""A generated language whose classes and links are known.

    sentence  = phrase [auxiliary] verb [phrase] [preposition phrase] "."
    phrase    = pronoun | determiner [adjective] noun

Content words are the heads, as in Universal Dependencies. Words are random syllables, so only their
use tells their class. Within a class, frequency falls with rank, as in real text.
"""

import random

SIZES = {"DET": 4, "PRON": 5, "ADP": 5, "AUX": 3, "ADJ": 300, "VERB": 500, "NOUN": 1200}


class Language:
    def __init__(self, seed=1):
        self.random = random.Random(seed)
        syllables = [start + end for start in "bdfgklmnprstvz" for end in "aeiou"]
        spellings = list(dict.fromkeys("".join(self.random.choices(syllables, k=3))
                                       for _ in range(2 * sum(SIZES.values()))))
        self.words = {tag: [spellings.pop() for _ in range(size)] for tag, size in SIZES.items()}
        self.words["PUNCT"] = ["."]
        self.weights = {tag: [1 / (rank + 2) for rank in range(len(words))]
                        for tag, words in self.words.items()}

    def chance(self, probability):
        return self.random.random() < probability

    def phrase(self, head, preposition=False):
        """Each word's tag and head: "verb", or the distance to the phrase's last word."""
        tags = ["ADP"] * preposition
        if self.chance(0.25):
            tags += ["PRON"]
        else:
            tags += ["DET", *["ADJ"] * self.chance(0.45), "NOUN"]
        return [(tag, len(tags) - place or head) for place, tag in enumerate(tags, 1)]

    def sentence(self):
        """Each word's spelling, tag and head, counted from 1."""
        parts = self.phrase("verb") + [("AUX", "verb")] * self.chance(0.3)
        verb = len(parts) + 1
        parts += [("VERB", -verb)]
        parts += self.phrase("verb") if self.chance(0.6) else []
        parts += self.phrase("verb", preposition=True) if self.chance(0.4) else []
        parts += [("PUNCT", "verb")]
        return [(self.random.choices(self.words[tag], self.weights[tag])[0], tag,
                 verb if head == "verb" else place + head)
                for place, (tag, head) in enumerate(parts, 1)]

    def sentences(self, count):
        return [self.sentence() for _ in range(count)]


def as_text(sentences):
    return "".join(" ".join(word for word, _, _ in sentence) + "\n" for sentence in sentences)


def as_conllu(sentences, column=3):
    """The tags go to UPOS, or with column 4 to XPOS."""
    blocks = []
    for sentence in sentences:
        rows = [[str(place), word, "_", "_", "_", "_", str(head), "_", "_", "_"]
                for place, (word, _, head) in enumerate(sentence, 1)]
        for row, (_, tag, _) in zip(rows, sentence):
            row[column] = tag
        blocks.append("".join("\t".join(row) + "\n" for row in rows) + "\n")
    return "".join(blocks)
