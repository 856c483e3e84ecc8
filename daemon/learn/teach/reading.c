#include "daemon/learn/teach/reading.h"

#include <string.h>
#include <xxhash.h>

enum { HAS_LETTER = 1, HAS_DIGIT = 2, HAS_HYPHEN = 4, HAS_SYMBOL = 8 };
enum { LONG_WORD = 9 };

static uint8_t character_shape(gunichar character)
{
    if (g_unichar_isalpha(character) || g_unichar_ismark(character))
        return HAS_LETTER;
    if (g_unichar_isalnum(character))
        return HAS_DIGIT;
    GUnicodeType type = g_unichar_type(character);
    if (type == G_UNICODE_DASH_PUNCTUATION)
        return HAS_HYPHEN;
    return type >= G_UNICODE_CURRENCY_SYMBOL && type <= G_UNICODE_OTHER_SYMBOL ? HAS_SYMBOL : 0;
}

static uint8_t shape_of(const char *spelling)
{
    uint8_t shape = 0;
    for (const char *at = spelling; *at; at = g_utf8_next_char(at))
        shape |= character_shape(g_utf8_get_char(at));
    return shape;
}

static TeachWord read_spelling(const char *spelling)
{
    const char *end = spelling + strlen(spelling), *prefix_end = spelling, *suffix = end;
    TeachWord word = {.hash = XXH3_64bits(spelling, end - spelling),
                      .entry = NO_ID,
                      .shape = shape_of(spelling),
                      .length = MIN(g_utf8_strlen(spelling, -1), LONG_WORD)};
    for (unsigned i = 0; i < AFFIX_LENGTHS; i++) {
        bool is_longer_than_word = prefix_end == end;
        if (!is_longer_than_word) {
            prefix_end = g_utf8_next_char(prefix_end);
            suffix = g_utf8_prev_char(suffix);
        }
        word.prefixes[i] = XXH3_64bits(spelling, prefix_end - spelling) + is_longer_than_word;
        word.suffixes[i] = XXH3_64bits(suffix, end - suffix) + is_longer_than_word;
    }
    return word;
}

static const char *spelling_in(const Passage *passage, const Vocabulary *vocabulary, uint32_t id)
{
    return id < passage->known_words ? vocabulary->words[id].spelling
                                     : passage->new_words->pdata[id - passage->known_words];
}

/* Numbers the words in the order in which they come. */
static void read_words(Reading *reading, const Vocabulary *vocabulary, const uint32_t *ids)
{
    const Passage *passage = reading->passage;
    GArray *words = g_array_new(FALSE, FALSE, sizeof(TeachWord));
    /* Counted from 1. Of a large vocabulary's, only the pages in use are ever mapped. */
    g_autofree uint32_t *numbers =
        g_new0(uint32_t, (size_t)passage->known_words + passage->new_words->len + 1);
    for (uint32_t token = 0; token < reading->token_count; token++) {
        if (!numbers[ids[token]]) {
            TeachWord word = read_spelling(spelling_in(passage, vocabulary, ids[token]));
            numbers[ids[token]] = g_array_append_val(words, word)->len;
        }
        reading->tokens[token].word = numbers[ids[token]] - 1;
    }
    reading->word_count = words->len;
    reading->words = (TeachWord *)g_array_free(words, FALSE);
}

static void read_tokens(Reading *reading, const uint8_t *marks, const uint32_t *classes,
                        const ClassCuts *cuts)
{
    const uint32_t *starts = reading->passage->host_starts;
    for (uint32_t place = 0, sentence = 0; place < reading->token_count; place++) {
        while (place == starts[sentence + 1])
            sentence++;
        TeachToken *token = &reading->tokens[place];
        *token = (TeachToken){.sentence = sentence,
                              .class_id = classes ? classes[place] : NO_ID,
                              .groups = {NO_GROUP, NO_GROUP, NO_GROUP},
                              .marks = marks[place]};
        if (token->class_id < cuts->class_count)
            memcpy(token->groups, cuts->groups[token->class_id], sizeof token->groups);
    }
}

typedef struct {
    Reading *reading;
    const Vocabulary *vocabulary;
    const ClassCuts *cuts;
    const uint32_t *ids, *classes;
    const uint8_t *marks;
} Perusal;

static void read_passage(void *data)
{
    const Perusal *work = data;
    read_tokens(work->reading, work->marks, work->classes, work->cuts);
    read_words(work->reading, work->vocabulary, work->ids);
}

Reading *reading_new(Task *task, const Vocabulary *vocabulary, const Passage *passage,
                     const Buffer *classes, const ClassCuts *cuts)
{
    if (!task_ok(task))
        return NULL;
    size_t count = passage->token_count;
    g_autofree uint32_t *ids = buffer_download(task, passage->words, count * sizeof *ids);
    g_autofree uint8_t *marks = buffer_download(task, passage->marks, count);
    g_autofree uint32_t *class_ids =
        classes ? buffer_download(task, classes, count * sizeof *class_ids) : NULL;
    if (!task_ok(task))
        return NULL;
    g_autoptr(Reading) reading = g_new(Reading, 1);
    *reading =
        (Reading){.passage = passage, .token_count = count, .tokens = g_new(TeachToken, count + 1)};
    passage_aside(task, passage, read_passage,
                  &(Perusal){reading, vocabulary, cuts, ids, class_ids, marks});
    reading->device_tokens = buffer_from(task, reading->tokens, count * sizeof(TeachToken));
    return task_ok(task) ? g_steal_pointer(&reading) : NULL;
}

void reading_free(Reading *reading)
{
    if (!reading)
        return;
    g_free(reading->words);
    g_free(reading->tokens);
    buffer_free(reading->device_words);
    buffer_free(reading->device_tokens);
    g_free(reading);
}

typedef struct {
    Reading *reading;
    const Dictionary *dictionary;
} LookUp;

static void look_up_words(void *data)
{
    Reading *reading = ((const LookUp *)data)->reading;
    const Dictionary *dictionary = ((const LookUp *)data)->dictionary;
    for (uint32_t i = 0; i < reading->word_count; i++) {
        TeachWord *word = &reading->words[i];
        word->entry = dictionary_find(dictionary, word->hash);
        const Entry *entry = word->entry == NO_ID ? NULL : &dictionary->entries[word->entry];
        word->usual_tag = entry ? entry->usual_tag : UPOS_NONE;
        word->is_common = entry && entry->is_common;
    }
}

void reading_look_up(Task *task, Reading *reading, const Dictionary *dictionary)
{
    passage_aside(task, reading->passage, look_up_words, &(LookUp){reading, dictionary});
    buffer_free(reading->device_words);
    reading->device_words =
        buffer_from(task, reading->words, reading->word_count * sizeof *reading->words);
}
