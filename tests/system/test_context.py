"""The context recipe: senses, rounds, `score` and `generate`, on an ambiguous language."""

import random
from collections import Counter

import pytest
from artificial_language import Language, as_text
from exports import costs, share_linked

AMBIGUOUS = 3  # nouns that are verbs too, if less often
LEARN = ("learn", "--classes", 8)


def ambiguous_language():
    language = Language()
    for tag in ("ADJ", "VERB", "NOUN"):
        del language.words[tag][60:], language.weights[tag][60:]
    language.words["VERB"][3:3 + AMBIGUOUS] = language.words["NOUN"][:AMBIGUOUS]
    return language


LANGUAGE = ambiguous_language()
CORPUS, HELD_OUT, MORE = (LANGUAGE.sentences(count) for count in (2500, 200, 50))
BOTH = LANGUAGE.words["NOUN"][:AMBIGUOUS]


@pytest.fixture(scope="module")
def learning(daemon):
    lgctl = daemon.lgctl("context")
    lgctl.submit(as_text(CORPUS))
    return lgctl, lgctl(*LEARN)


@pytest.fixture
def learned(learning):
    return learning[0]


@pytest.fixture
def copy(daemon, learned, request):
    name = request.node.name[:60]
    learned("copy", learned.model, name)
    return daemon.lgctl(name)


def ask(lgctl, command, text, *flags):
    return lgctl(command, "--tokenized", "--text", text, *flags)["sentences"]


def tags(lgctl, sentences):
    return [tag for row in ask(lgctl, "tag", as_text(sentences)) for tag in row["classes"]]


def bits(lgctl, text, *flags):
    return [row["bits"] for row in ask(lgctl, "score", text, *flags)]


def test_rounds_go_on_while_the_held_out_surprise_falls(learning):
    quick, *later = learning[1]["rounds"]
    assert (quick["surprise"], quick["words_with_senses"]) == (None, 0)
    surprises = [each["surprise"] for each in later]
    assert surprises and surprises == sorted(surprises, reverse=True)
    assert "surprise at held-out sentences" in learning[1]["stopped"]
    assert later[-1]["entropy"] < quick["entropy"]


def test_the_ambiguous_words_have_senses_and_hardly_any_other(learned):
    found = {row["word"] for row in learned("senses")["words"]}
    assert found >= set(BOTH) and len(found) <= AMBIGUOUS + 2
    assert BOTH[0] in learned.text("senses")
    noun = learned("class", LANGUAGE.words["NOUN"][AMBIGUOUS])
    assert [(sense["class"], sense["share"]) for sense in noun["senses"]] == [(noun["class"], 1)]


def test_each_token_gets_the_sense_that_its_context_calls_for(learned):
    tokens = [token for sentence in HELD_OUT for token in sentence]
    tagged = list(zip(tokens, tags(learned, HELD_OUT)))
    plain = Counter((name, tag) for (word, tag, _), name in tagged if word not in BOTH)
    meaning = {name: tag for (name, tag), _ in reversed(plain.most_common())}
    right = [meaning.get(name) == tag for (word, tag, _), name in tagged if word in BOTH]
    assert len(right) > 50 and sum(right) >= 0.95 * len(right)
    parsed = ask(learned, "parse", as_text(HELD_OUT))
    assert [name for row in parsed for name in row["classes"]] == [name for _, name in tagged]


def test_a_word_lists_its_senses_with_shares_and_examples(learned):
    result = learned("class", BOTH[0], "--examples", 2)
    first, second = result["senses"]
    truth = Counter(tag for sentence in CORPUS for word, tag, _ in sentence if word == BOTH[0])
    assert result["class"] == first["class"] != second["class"]
    assert first["share"] == pytest.approx(max(truth.values()) / truth.total(), abs=0.08)
    assert first["share"] + second["share"] == pytest.approx(1)
    for sense in first, second:
        assert len(sense["examples"]) == 2
        for example in sense["examples"]:
            row, = ask(learned, "tag", example["text"])
            place = example["place"] - 1
            assert (row["words"][place], row["classes"][place]) == (BOTH[0], sense["class"])
    assert f"sense 2: {second['class']}" in learned.text("class", BOTH[0])


def test_class_sections_are_of_the_tokens_senses_and_follow_new_text(copy):
    for text in CORPUS, CORPUS + MORE:
        for name, count in Counter(tags(copy, text)).items():
            sections = copy("sections", name, "--classes", "--limit", 1000)["sections"]
            assert sum(section["count"] for section in sections) == count
        if text is CORPUS:
            copy.submit(as_text(MORE))


def test_the_dictionary_gives_a_word_all_its_senses(learned, tmp_path):
    learned("export", "lg", tmp_path, "--max-disjuncts", 0)
    dictionary = (tmp_path / "4.0.dict").read_text()
    assert dictionary.count("<lgd-senses-") == 2 * learned("senses")["total"]
    assert share_linked(costs(tmp_path, as_text(CORPUS[:200]).splitlines())) == 1


def test_the_report_and_search_show_senses(learned):
    names = [sense["class"] for sense in learned("class", BOTH[0])["senses"]]
    counts = [learned("search", f"{BOTH[0]}[{name}]")["count"] for name in names]
    assert min(counts) > 0 and sum(counts) == learned("search", BOTH[0])["count"]
    section = learned.text("report").split('<section id="senses">')[1].split("</section>")[0]
    assert section.count(f"<mark>{BOTH[0]}</mark>") == len(names)


def test_substituted_classes_set_the_senses_aside(copy, tmp_path):
    def links(*flags):
        return [row["links"] for row in ask(copy, "parse", as_text(HELD_OUT), *flags)]

    copy("move", BOTH[1], LANGUAGE.words["DET"][0])
    before = links()
    (tmp_path / "classes").write_text(f"{BOTH[0]}\tMine\n")
    copy("substitute", tmp_path / "classes")
    assert [sense["class"] for sense in copy("class", BOTH[0])["senses"]] == ["Mine"]
    assert copy("senses")["total"] == 0 and links() == before
    stored = copy("status")["grammar"]
    copy("substitute", "--undo")
    assert links("--grammar", stored) == before


@pytest.mark.parametrize("sides", ["both", "left"])
def test_good_sentences_take_fewer_bits_than_their_words_in_another_order(learned, sides):
    shuffle = random.Random(1).sample
    long = [sentence for sentence in HELD_OUT if len(sentence) > 5]
    mixed = [shuffle(sentence, len(sentence)) for sentence in long]
    good, bad = (bits(learned, as_text(text), "--sides", sides) for text in (long, mixed))
    assert sum(one < other for one, other in zip(good, bad)) >= 0.97 * len(long)


def test_a_sentence_scores_the_same_in_any_company(learned):
    words = [word for word, _, _ in HELD_OUT[0]]
    odd = " ".join([*words[:-1], "Zzyzx", words[-1]])
    alone, = ask(learned, "score", odd)
    assert alone["bits"] == pytest.approx(sum(alone["surprises"]), abs=0.001)
    assert alone["words"][alone["surprises"].index(max(alone["surprises"]))] == "Zzyzx"
    assert bits(learned, as_text(MORE) + odd + "\n" + as_text(MORE))[len(MORE)] == alone["bits"]
    assert ask(learned, "score", " \n") == []
    flags = ["--tokenized", "--text", odd]
    assert float(learned.text("score", *flags, "--format", "bits")) == alone["bits"]
    assert learned.text("score", *flags).startswith(f"{alone['bits']:.1f}\t{words[0]}/")


def test_drawn_sentences_are_new_and_mostly_of_the_language(learned):
    def draw(*flags):
        return [row["text"] for row in learned("generate", *flags)["sentences"]]

    def pattern(text):
        return tuple("N or V" if tag in ("NOUN", "VERB") else tag
                     for word in text.split() for tag in [tag_of[word]])

    tag_of = {word: tag for tag, words in LANGUAGE.words.items() for word in words}
    corpus = set(as_text(CORPUS).splitlines())
    drawn = draw("--count", 100, "--seed", 1)
    assert len(drawn) == 100 and len(corpus.intersection(drawn)) < 30
    known = set(map(pattern, corpus))
    assert sum(pattern(text) in known for text in drawn) >= 60
    assert learned.text("generate", "--seed", 1).splitlines() == drawn[:10] != draw("--seed", 2)
    assert {len(text.split()) for text in draw("--max-words", 4)} <= {1, 2, 3, 4}
    hopeless = learned("generate", "--max-words", 1, "--temperature", 0.1)
    assert hopeless["sentences"] == [] and "--max-words" in hopeless["notes"][0]


def test_learning_goes_on_from_what_stands(learned, copy):
    text = as_text(HELD_OUT)
    assert copy(*LEARN)["stopped"] == "there is no new text to learn from"
    assert bits(copy, text) == bits(learned, text)

    copy.submit(as_text(MORE))
    assert bits(copy, text) == bits(learned, text)
    assert len(copy(*LEARN)["rounds"]) == 1
    assert sum(bits(copy, text)) == pytest.approx(sum(bits(learned, text)), rel=0.02)
    kept = [one == other for one, other in zip(tags(copy, HELD_OUT), tags(learned, HELD_OUT))]
    assert sum(kept) >= 0.95 * len(kept)


def test_small_steps_rename_few_tokens_though_the_senses_are_found_anew(lgctl):
    learn = ("learn", "--classes", 24, "--rounds", 2)
    lgctl.submit(as_text(CORPUS[:800]))
    lgctl(*learn)
    for end in range(800, 864, 16):
        before = tags(lgctl, CORPUS[:end])
        lgctl.submit(as_text(CORPUS[end:end + 16]))
        lgctl(*learn)
        kept = [one == other for one, other in zip(before, tags(lgctl, CORPUS[:end]))]
        assert sum(kept) >= 0.95 * len(kept)


def test_senses_come_back_after_the_quick_recipe(copy):
    copy(*LEARN, "--recipe", "exchange")
    assert copy("senses")["total"] == 0
    copy(*LEARN)
    assert {row["word"] for row in copy("senses")["words"]} >= set(BOTH)


def test_a_seed_gives_one_result_whatever_the_order_of_the_text(new_lgctl):
    def result(sentences, seed):
        lgctl = new_lgctl()
        lgctl.submit(as_text(sentences))
        lgctl(*LEARN, "--seed", seed)
        return bits(lgctl, as_text(MORE))

    assert result(HELD_OUT, 1) == result(HELD_OUT[::-1], 1) != result(HELD_OUT, 2)


def test_a_grammar_file_scores_tags_and_draws_alike(learned, new_lgctl, tmp_path):
    learned("export", "grammar", tmp_path / "grammar")
    served = new_lgctl()
    served("import", tmp_path / "grammar")
    for command in ("score", "tag"):
        assert ask(served, command, as_text(MORE)) == ask(learned, command, as_text(MORE))
    assert served("generate") == learned("generate")
    assert served("class", BOTH[0]) == learned("class", BOTH[0], "--examples", 0)


@pytest.mark.parametrize("command", [["score", "--text", "a b"], ["generate"]])
def test_without_a_context_model_the_answer_says_what_to_do(lgctl, command):
    assert "run `learn` first" in lgctl.run(*command).stderr
    lgctl.submit(as_text(MORE))
    lgctl(*LEARN, "--recipe", "exchange")
    refused = lgctl.run(*command)
    assert refused.returncode != 0 and "no context model" in refused.stderr
    lgctl(*LEARN)
    assert lgctl(*command)["sentences"]


@pytest.mark.parametrize("text", ["a b\n", "a b " * 200 + "\n"])
def test_hardly_any_text_is_learned_all_the_same(lgctl, text):
    lgctl.submit(text)
    reason = lgctl("learn")["stopped"]
    assert ("short enough" if len(text) > 10 else "too little text") in reason
