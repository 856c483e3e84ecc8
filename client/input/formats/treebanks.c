/* CoNLL-U and ULL as corpora: a sentence a line, perhaps with a tab and its links. */
#include <inttypes.h>
#include <stdio.h>

#include "client/input/formats/shape.h"
#include "client/input/treebank.h"
#include "client/output/terminal.h"

typedef struct {
    Treebank *treebank;
    GString *line;
    bool warned;
} Sentences;

static Sentences *new_sentences(const Reading *reading, TreebankFormat format)
{
    Sentences *sentences = g_new(Sentences, 1);
    *sentences = (Sentences){treebank_new(reading->file, format), g_string_new(NULL), false};
    return sentences;
}

static void *open_conllu(Reading *reading, Error *error)
{
    (void)error;
    return new_sentences(reading, TREEBANK_CONLLU);
}

static void *open_ull(Reading *reading, Error *error)
{
    (void)error;
    return new_sentences(reading, TREEBANK_ULL);
}

static void *open_either(Reading *reading, Error *error)
{
    (void)error;
    return new_sentences(reading, TREEBANK_EITHER);
}

static void close_sentences(void *reader)
{
    Sentences *sentences = reader;
    treebank_close(sentences->treebank);
    g_string_free(sentences->line, TRUE);
    g_free(sentences);
}

static void append_links(const Reading *reading, Sentences *sentences,
                         const TreebankSentence *sentence)
{
    if (sentence->links->len == 0 && sentence->words->len > 1 && !sentences->warned) {
        terminal_warn("%s, line %" PRIu64 ": this sentence has no links; it and any others like it "
                      "give no sections",
                      text_file_name(reading->file), sentence->first_line);
        sentences->warned = true;
    }
    g_string_append_c(sentences->line, '\t');
    for (unsigned index = 0; index < sentence->links->len; index++) {
        const TreebankLink *link = &g_array_index(sentence->links, TreebankLink, index);
        char written[32];
        snprintf(written, sizeof written, " %u-%u", link->left + 1, link->right + 1);
        g_string_append(sentences->line, written + (index == 0));
    }
}

static bool read_sentence(Reading *reading, void *reader, Error *error)
{
    Sentences *sentences = reader;
    const TreebankSentence *sentence = treebank_next(sentences->treebank, error);
    if (!sentence)
        return false;
    GString *line = g_string_assign(sentences->line, sentence->opens_paragraph ? "\n" : "");
    for (unsigned index = 0; index < sentence->words->len; index++) {
        if (index > 0)
            g_string_append_c(line, ' ');
        g_string_append(line, sentence->words->pdata[index]);
    }
    if (reading->wants_links)
        append_links(reading, sentences, sentence);
    g_string_append_c(line, '\n');
    reading_add(reading, line->str, line->len, sentence->first_line, sentence->last_line);
    return true;
}

#define TREEBANK \
    .is_tokenized = true, .has_links = true, .read = read_sentence, .close = close_sentences

const InputFormat conllu_format = {"conllu", "CoNLL-U", "conllu", TREEBANK, .open = open_conllu};
const InputFormat ull_format = {"ull", "ULL", "ull", TREEBANK, .open = open_ull};
const InputFormat treebank_format = {.title = "a treebank", TREEBANK, .open = open_either};
