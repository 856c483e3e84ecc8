#include "daemon/learn/counts/passage.h"

#include "daemon/device/primitives.h"

void passage_free(Passage *passage)
{
    if (!passage)
        return;
    g_free(passage->host_starts);
    buffer_free(passage->starts);
    buffer_free(passage->words);
    buffer_free(passage->marks);
    g_ptr_array_unref(passage->new_words);
    g_free(passage);
}

/* Takes over `starts`, and leaves the words and marks undefined. */
static Passage *passage_new(Task *task, const Counts *counts, uint32_t *starts,
                            uint32_t sentence_count)
{
    Passage *passage = g_new(Passage, 1);
    uint32_t token_count = starts[sentence_count];
    *passage = (Passage){
        .sentence_count = sentence_count,
        .token_count = token_count,
        .host_starts = starts,
        .starts = buffer_from(task, starts, (sentence_count + 1) * sizeof *starts),
        .words = buffer_new(task, token_count * sizeof(uint32_t)),
        .marks = buffer_new(task, token_count),
        .known_words = counts->vocabulary->word_count,
        .new_words = g_ptr_array_new_with_free_func(g_free),
    };
    return passage;
}

static uint32_t *offsets_from_zero(const uint32_t *starts, uint32_t count)
{
    uint32_t *offsets = g_new0(uint32_t, count + 1);
    for (uint32_t i = 1; i <= count; i++)
        offsets[i] = starts[i] - starts[0];
    return offsets;
}

Passage *passage_from_corpus(Task *task, const Counts *counts, uint32_t first_sentence,
                             uint32_t sentence_count)
{
    const Corpus *corpus = counts->corpus;
    const uint32_t *starts = corpus_starts(corpus) + first_sentence;
    g_autoptr(Passage) passage =
        passage_new(task, counts, offsets_from_zero(starts, sentence_count), sentence_count);
    buffer_copy(task, passage->words, 0, corpus->words, starts[0] * sizeof(uint32_t),
                passage->token_count * sizeof(uint32_t));
    buffer_copy(task, passage->marks, 0, corpus->marks, starts[0], passage->token_count);
    return task_ok(task) ? g_steal_pointer(&passage) : NULL;
}

static uint32_t new_word_id(Passage *passage, GHashTable *new_ids, const char *folded)
{
    if (!g_hash_table_contains(new_ids, folded)) {
        g_hash_table_insert(new_ids, (char *)folded, GUINT_TO_POINTER(passage->new_words->len));
        g_ptr_array_add(passage->new_words, g_strdup(folded));
    }
    return passage->known_words + GPOINTER_TO_UINT(g_hash_table_lookup(new_ids, folded));
}

typedef struct {
    uint32_t word;
    uint8_t marks;
    bool is_filled;
} FormFacts;

typedef struct {
    Passage *passage;
    const Vocabulary *vocabulary;
    const Batch *batch;
    const uint32_t *tokens; /* the passage's, in the batch */
    uint32_t *words;
    uint8_t *marks;
} LookUp;

/* A large batch is taken in many passages, so each looks up only the forms that it has. */
static void look_up_tokens(void *data)
{
    const LookUp work = *(const LookUp *)data;
    g_autoptr(GHashTable) new_ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree FormFacts *table = g_new0(FormFacts, work.batch->form_count);
    for (size_t i = 0, count = work.passage->token_count; i < count; i++) {
        FormFacts *facts = &table[work.tokens[i]];
        if (!facts->is_filled) {
            const BatchForm *form = &work.batch->forms[work.tokens[i]];
            uint32_t word = vocabulary_find(work.vocabulary, form->folded);
            word = word != NO_ID ? word : new_word_id(work.passage, new_ids, form->folded);
            *facts = (FormFacts){word, spelling_marks(form->spelling), true};
        }
        work.words[i] = facts->word;
        work.marks[i] = facts->marks;
    }
}

void passage_aside(Task *task, const Passage *passage, void (*work)(void *data), void *data)
{
    enum { FEWEST_TOKENS = 1 << 12 };
    if (passage->token_count < FEWEST_TOKENS)
        work(data);
    else
        task_aside(task, "looking up words", work, data);
}

Passage *passage_from_batch(Task *task, const Counts *counts, const Batch *batch,
                            uint32_t first_sentence, uint32_t sentence_count)
{
    const uint32_t *starts = batch->sentence_starts + first_sentence;
    g_autoptr(Passage) passage =
        passage_new(task, counts, offsets_from_zero(starts, sentence_count), sentence_count);
    size_t count = passage->token_count;
    g_autofree uint32_t *words = g_new(uint32_t, count);
    g_autofree uint8_t *marks = g_new(uint8_t, count);
    passage_aside(
        task, passage, look_up_tokens,
        &(LookUp){passage, counts->vocabulary, batch, batch->tokens + starts[0], words, marks});
    buffer_write(task, passage->words, 0, count * sizeof *words, words);
    buffer_write(task, passage->marks, 0, count, marks);
    launch(task, "counts/corpus.mark_first_words", sentence_count, passage->starts, 0u,
           sentence_count, passage->marks);
    return task_ok(task) ? g_steal_pointer(&passage) : NULL;
}

static const char *spelling_in(const Passage *passage, const Counts *counts, uint32_t word)
{
    return word < passage->known_words ? counts->vocabulary->words[word].spelling
                                       : passage->new_words->pdata[word - passage->known_words];
}

Passage *passage_as_of(Task *task, const Counts *counts, const Passage *passage,
                       uint32_t known_words)
{
    if (!task_ok(task))
        return NULL;
    uint32_t count = passage->sentence_count;
    size_t bytes = passage->token_count * sizeof(uint32_t);
    g_autoptr(Passage) earlier =
        passage_new(task, counts, offsets_from_zero(passage->host_starts, count), count);
    earlier->known_words = known_words;
    g_autoptr(GHashTable) new_ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree uint32_t *words = buffer_download(task, passage->words, bytes);
    for (uint32_t i = 0; i < passage->token_count; i++)
        if (words[i] >= known_words)
            words[i] = new_word_id(earlier, new_ids, spelling_in(passage, counts, words[i]));
    buffer_write(task, earlier->words, 0, bytes, words);
    buffer_copy(task, earlier->marks, 0, passage->marks, 0, passage->token_count);
    return task_ok(task) ? g_steal_pointer(&earlier) : NULL;
}

/* Up to `wanted` of the sentences that are short enough to parse, in the order of their hashes. */
static GArray *sentences_by_hash(Task *task, const Counts *counts, uint32_t wanted,
                                 bool with_repeats)
{
    enum { BLOCK = 1 << 17 };
    const Corpus *corpus = counts->corpus;
    uint32_t count = corpus->sentence_count, usable = count - corpus->long_sentence_count;
    g_autoptr(Buffer) hashes = buffer_new(task, count * sizeof(uint64_t));
    g_autoptr(Buffer) order = buffer_sequence(task, count);
    launch(task, "counts/corpus.hash_sentences", count, corpus->words, corpus->marks,
           corpus->starts, count, counts->word_hashes, hashes);
    sort_by_key(task, hashes, order, count, 64);

    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree uint64_t *block_hashes = g_new(uint64_t, BLOCK);
    g_autofree uint32_t *block_order = g_new(uint32_t, BLOCK);
    uint64_t previous = EMPTY_KEY;
    for (size_t first = 0; first < usable && chosen->len < wanted && task_ok(task);
         first += BLOCK) {
        size_t size = MIN(usable - first, BLOCK);
        buffer_read(task, hashes, first * sizeof(uint64_t), size * sizeof(uint64_t), block_hashes);
        buffer_read(task, order, first * sizeof(uint32_t), size * sizeof(uint32_t), block_order);
        for (size_t i = 0; i < size && chosen->len < wanted; previous = block_hashes[i++])
            if (with_repeats || block_hashes[i] != previous)
                g_array_append_val(chosen, block_order[i]);
    }
    return chosen;
}

/* Skipping repeats keeps a line that stands a million times from filling the sample. It also makes
 * the sample of merged shards the sample of their whole text. */
GArray *sample_sentences(Task *task, const Counts *counts, uint32_t wanted)
{
    return sentences_by_hash(task, counts, wanted, counts->sentence_count <= wanted);
}

Passage *passage_of_sentences(Task *task, const Counts *counts, const GArray *chosen)
{
    const Corpus *corpus = counts->corpus;
    uint32_t *starts = g_new0(uint32_t, chosen->len + 1);
    for (guint i = 0; i < chosen->len; i++) {
        const uint32_t *bounds = corpus_starts(corpus) + g_array_index(chosen, uint32_t, i);
        starts[i + 1] = starts[i] + bounds[1] - bounds[0];
    }
    g_autoptr(Passage) passage = passage_new(task, counts, starts, chosen->len);
    g_autoptr(Buffer) sentences = buffer_from(task, chosen->data, chosen->len * sizeof(uint32_t));
    launch(task, "counts/corpus.copy_sentences", chosen->len, corpus->words, corpus->marks,
           corpus->starts, sentences, chosen->len, passage->starts, passage->words, passage->marks);
    return task_ok(task) ? g_steal_pointer(&passage) : NULL;
}

Passage *passage_sample(Task *task, const Counts *counts, uint32_t wanted)
{
    g_autoptr(GArray) chosen = sample_sentences(task, counts, MIN(wanted, SAMPLE_SENTENCES));
    return passage_of_sentences(task, counts, chosen);
}

Passage *passage_distinct(Task *task, const Counts *counts, uint32_t wanted)
{
    g_autoptr(GArray) chosen = sentences_by_hash(task, counts, wanted, false);
    return passage_of_sentences(task, counts, chosen);
}
