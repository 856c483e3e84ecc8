#include "daemon/learn/explore/sense_examples.h"

#include "daemon/learn/explore/examples.h"

/* Enough to meet a sense that has a fiftieth of its word's tokens. */
enum { SENTENCES_AN_EXAMPLE = 200, MOST_SENTENCES = 4000 };

/* The lengths of sentence to look among, in turn. */
static const uint32_t lengths[][2] = {{4, 20}, {21, MAX_PARSE_WORDS}, {1, 3}};

typedef struct {
    uint32_t word, wanted;
    const WordSenses *senses;
    uint32_t found[MAX_SENSES];
    GArray *examples;
} Search;

/* The sense of a token of this class. A word that came after the grammar has one, whatever its
 * tokens are tagged as. */
static uint32_t sense_in(const WordSenses *word, uint32_t class_id)
{
    uint32_t sense = sense_count(word) - 1;
    while (sense > 0 && word->senses[sense].class_id != class_id)
        sense--;
    return sense;
}

static void take_from(Search *search, const Counts *counts, uint32_t sentence, const uint32_t *tags)
{
    uint32_t length = 0;
    const uint32_t *forms = corpus_sentence_forms(counts->corpus, sentence, &length);
    for (uint32_t place = 0; place < length; place++) {
        SenseExample example = {sense_in(search->senses, tags[place]), sentence, place};
        if (counts->vocabulary->forms[forms[place]].word == search->word &&
            search->found[example.sense] < search->wanted) {
            search->found[example.sense]++;
            g_array_append_val(search->examples, example);
            return;
        }
    }
}

static void look_among(Task *task, Model *model, Search *search, const uint32_t *bounds)
{
    uint32_t each = sense_count(search->senses) > 1 ? SENTENCES_AN_EXAMPLE : 1, total = 0;
    ExampleQuery query = {.word = search->word,
                          .right = NO_ID,
                          .shortest = bounds[0],
                          .longest = bounds[1],
                          .limit = MIN(search->wanted * each, MOST_SENTENCES)};
    g_autoptr(GArray) sentences = examples_find(task, model->counts, &query, &total);
    if (sentences->len == 0 || !task_ok(task))
        return;
    g_autoptr(Passage) passage = passage_of_sentences(task, model->counts, sentences);
    g_autoptr(Buffer) device_tags = passage ? model_tag(task, model, passage) : NULL;
    if (!device_tags)
        return;
    g_autofree uint32_t *tags =
        buffer_download(task, device_tags, passage->token_count * sizeof *tags);
    for (guint i = 0; i < sentences->len; i++)
        take_from(search, model->counts, g_array_index(sentences, uint32_t, i),
                  tags + passage->host_starts[i]);
}

GArray *sense_examples_find(Task *task, Model *model, uint32_t word, const WordSenses *senses,
                            uint32_t wanted)
{
    Search search = {word, wanted, senses,
                     .examples = g_array_new(FALSE, FALSE, sizeof(SenseExample))};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++)
        if (search.examples->len < wanted * sense_count(senses))
            look_among(task, model, &search, lengths[i]);
    return search.examples;
}
