#include "daemon/learn/counts/corpus.h"

#include "daemon/base/batch_parts.h"
#include "daemon/base/parallel.h"

/* Token offsets are 32 bits; kernels add a little to them. */
static const uint64_t MAX_TOKENS = 4000000000;

static void grow(Task *task, Corpus *corpus, const Batch *batch)
{
    size_t tokens = (size_t)corpus->token_count + batch->token_count;
    size_t sentences = (size_t)corpus->sentence_count + batch->sentence_count;
    buffer_grow(task, &corpus->starts, (sentences + 1) * sizeof(uint32_t));
    buffer_grow(task, &corpus->words, tokens * sizeof(uint32_t));
    buffer_grow(task, &corpus->marks, tokens);
    buffer_grow(task, &corpus->documents, sentences * sizeof(uint32_t));
}

Corpus *corpus_new(Task *task)
{
    Corpus *corpus = g_new0(Corpus, 1);
    corpus->host_starts = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint32_t)), 1);
    corpus->segments = g_array_new(FALSE, FALSE, sizeof(Segment));
    corpus->blocks = g_ptr_array_new_with_free_func(g_free);
    corpus->references = 1;
    grow(task, corpus, &(Batch){0});
    buffer_fill(task, corpus->starts, 0, sizeof(uint32_t), 0);
    corpus->document_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    corpus->sources = g_hash_table_new(g_str_hash, g_str_equal);
    return corpus;
}

Corpus *corpus_ref(Corpus *corpus)
{
    corpus->references++;
    return corpus;
}

void corpus_own(Corpus **corpus)
{
    Corpus *shared = *corpus;
    if (shared->references == 1)
        return;
    Corpus *copy = *corpus = g_memdup2(shared, sizeof *shared);
    buffer_ref(copy->words);
    buffer_ref(copy->marks);
    buffer_ref(copy->starts);
    buffer_ref(copy->documents);
    copy->host_starts = g_array_copy(shared->host_starts);
    copy->segments = g_array_copy(shared->segments);
    g_hash_table_ref(copy->document_keys);
    g_hash_table_ref(copy->sources);
    g_ptr_array_ref(copy->blocks);
    copy->references = 1;
    shared->references--;
}

void corpus_free(Corpus *corpus)
{
    if (!corpus || --corpus->references > 0)
        return;
    buffer_free(corpus->words);
    buffer_free(corpus->marks);
    buffer_free(corpus->starts);
    buffer_free(corpus->documents);
    g_array_unref(corpus->host_starts);
    g_array_unref(corpus->segments);
    g_hash_table_unref(corpus->document_keys);
    g_hash_table_unref(corpus->sources);
    g_ptr_array_unref(corpus->blocks);
    g_free(corpus);
}

size_t corpus_growth(Task *task, const Corpus *corpus, uint32_t more_tokens,
                     uint32_t more_sentences)
{
    size_t tokens = (size_t)corpus->token_count + more_tokens;
    size_t sentences = (size_t)corpus->sentence_count + more_sentences;
    if (tokens > MAX_TOKENS)
        task_fail(task, ERROR_MEMORY,
                  "a model holds at most %lu tokens of text; merge shards to count more",
                  MAX_TOKENS);
    return buffer_growth(corpus->starts, (sentences + 1) * sizeof(uint32_t)) +
           buffer_growth(corpus->words, tokens * sizeof(uint32_t)) +
           buffer_growth(corpus->marks, tokens) +
           buffer_growth(corpus->documents, sentences * sizeof(uint32_t));
}

static uint32_t document_for(Corpus *corpus, const char *key)
{
    void *known = NULL;
    if (key && g_hash_table_lookup_extended(corpus->document_keys, key, NULL, &known))
        return GPOINTER_TO_UINT(known);
    if (key)
        g_hash_table_insert(corpus->document_keys, g_strdup(key),
                            GUINT_TO_POINTER(corpus->document_count));
    return corpus->document_count++;
}

/* Turns the batch's numbers of a part's documents, `own`, into the corpus's. */
static void number_documents(Corpus *corpus, const BatchPart *part, const uint32_t *own,
                             uint32_t *documents)
{
    uint32_t last = own[part->sentence_count - 1], document = 0;
    const char *first_key = part->first_document_key, *last_key = part->last_document_key;
    if (last == own[0] && !first_key)
        first_key = last_key;

    for (uint32_t i = 0; i < part->sentence_count; i++) {
        if (i == 0)
            document = document_for(corpus, first_key);
        else if (own[i] != own[i - 1])
            document = document_for(corpus, own[i] == last ? last_key : NULL);
        documents[i] = document;
    }
    /* A part's only document may go on under another key than it came with. */
    if (last == own[0] && last_key && !g_hash_table_contains(corpus->document_keys, last_key))
        g_hash_table_insert(corpus->document_keys, g_strdup(last_key), GUINT_TO_POINTER(document));
}

static void append_starts(Task *task, Corpus *corpus, const Batch *batch)
{
    uint32_t first = corpus->sentence_count + 1;
    g_array_set_size(corpus->host_starts, first + batch->sentence_count);
    uint32_t *ends = &g_array_index(corpus->host_starts, uint32_t, first);
    for (uint32_t i = 0; i < batch->sentence_count; i++) {
        ends[i] = corpus->token_count + batch->sentence_starts[i + 1];
        corpus->long_sentence_count +=
            batch->sentence_starts[i + 1] - batch->sentence_starts[i] > MAX_PARSE_WORDS;
    }
    buffer_write(task, corpus->starts, first * sizeof(uint32_t),
                 batch->sentence_count * sizeof(uint32_t), ends);
}

static void *keep(Corpus *corpus, void *block)
{
    g_ptr_array_add(corpus->blocks, block);
    return block;
}

/* What one of a batch's forms is in the model. */
typedef struct {
    uint32_t form, word;
    uint8_t marks;
} Meaning;

typedef struct {
    const Vocabulary *vocabulary;
    const uint32_t *form_ids, *tokens;
    Meaning *meanings;
    uint32_t *forms, *words; /* these and the marks are by token */
    uint8_t *marks;
} Translation;

static void find_meanings(void *context, uint32_t first, uint32_t end)
{
    const Translation *work = context;
    for (uint32_t i = first; i < end; i++) {
        const Form *form = &work->vocabulary->forms[work->form_ids[i]];
        work->meanings[i] = (Meaning){work->form_ids[i], form->word, form->marks};
    }
}

static void translate_tokens(void *context, uint32_t first, uint32_t end)
{
    const Translation work = *(const Translation *)context;
    for (uint32_t i = first; i < end; i++) {
        Meaning meaning = work.meanings[work.tokens[i]];
        work.forms[i] = meaning.form;
        work.words[i] = meaning.word;
        work.marks[i] = meaning.marks;
    }
}

/* The host turns the forms into words, so that a batch of any size needs no device memory beside
 * what the corpus keeps. Returns the tokens' forms, which the corpus owns. */
static uint32_t *append_tokens(Task *task, Corpus *corpus, const Batch *batch,
                               const Vocabulary *vocabulary, const uint32_t *form_ids)
{
    size_t count = batch->token_count;
    g_autofree Meaning *meanings = g_new(Meaning, batch->form_count);
    g_autofree uint32_t *words = g_new(uint32_t, count);
    g_autofree uint8_t *marks = g_new(uint8_t, count);
    uint32_t *forms = keep(corpus, g_new(uint32_t, count));
    Translation work = {vocabulary, form_ids, batch->tokens, meanings, forms, words, marks};
    parallel_ranges(batch->form_count, find_meanings, &work);
    parallel_ranges(batch->token_count, translate_tokens, &work);
    buffer_write(task, corpus->words, corpus->token_count * sizeof *words, count * sizeof *words,
                 words);
    buffer_write(task, corpus->marks, corpus->token_count, count, marks);
    launch(task, "counts/corpus.mark_first_words", batch->sentence_count, corpus->starts,
           corpus->sentence_count, batch->sentence_count, corpus->marks);
    return forms;
}

static const TextSource *note_source(Corpus *corpus, const BatchPart *part)
{
    if (!part->source)
        return NULL;
    TextSource *source = g_hash_table_lookup(corpus->sources, part->source);
    if (!source) {
        source = keep(corpus, g_new0(TextSource, 1));
        source->name = keep(corpus, g_strdup(part->name));
        g_hash_table_insert(corpus->sources, keep(corpus, g_strdup(part->source)), source);
    }
    source->end = MAX(source->end, part->offset + part->length);
    return source;
}

static void copy_links(Corpus *corpus, Segment *segment, const Batch *batch, uint32_t first)
{
    const uint32_t *starts = batch->link_starts + first;
    uint32_t count = segment->sentence_count;
    segment->link_starts = keep(corpus, g_new(uint32_t, count + 1));
    for (uint32_t i = 0; i <= count; i++)
        segment->link_starts[i] = starts[i] - starts[0];
    segment->links = keep(corpus, g_memdup2(batch->links + starts[0],
                                            segment->link_starts[count] * sizeof(uint32_t)));
}

/* `first` is the part's first sentence in the batch. */
static Segment segment_of(Corpus *corpus, const Batch *batch, const BatchPart *part, uint32_t first,
                          uint32_t *forms)
{
    uint32_t count = part->sentence_count;
    Segment segment = {.first_sentence = corpus->sentence_count + first,
                       .sentence_count = count,
                       .fingerprint = part->fingerprint,
                       .forms = forms + batch->sentence_starts[first],
                       .source = note_source(corpus, part),
                       .offset = part->offset,
                       .length = part->length,
                       .bytes = part->bytes,
                       .last_document_key = keep(corpus, g_strdup(part->last_document_key))};
    if (batch->lines && part->source)
        segment.lines = keep(corpus, g_memdup2(batch->lines + first, count * sizeof(uint32_t)));
    if (batch->link_starts)
        copy_links(corpus, &segment, batch, first);
    return segment;
}

static void append_parts(Task *task, Corpus *corpus, const Batch *batch, uint32_t *forms,
                         TextOrigin origin)
{
    BatchPart whole = batch->part_count ? (BatchPart){0} : batch_as_part(batch, (BatchPart){0});
    const BatchPart *part = batch->part_count ? batch->parts : &whole;
    g_autofree uint32_t *documents = g_new(uint32_t, batch->sentence_count);
    for (uint32_t first = 0; first < batch->sentence_count; first += part++->sentence_count) {
        number_documents(corpus, part, batch->documents + first, documents + first);
        Segment segment = segment_of(corpus, batch, part, first, forms);
        segment.origin = origin;
        g_array_append_val(corpus->segments, segment);
    }
    buffer_write(task, corpus->documents, corpus->sentence_count * sizeof(uint32_t),
                 batch->sentence_count * sizeof(uint32_t), documents);
}

void corpus_append(Task *task, Corpus *corpus, const Batch *batch, const Vocabulary *vocabulary,
                   const uint32_t *form_ids, TextOrigin origin)
{
    if (batch->sentence_count == 0)
        return;
    grow(task, corpus, batch);
    append_starts(task, corpus, batch);
    uint32_t *forms = append_tokens(task, corpus, batch, vocabulary, form_ids);
    append_parts(task, corpus, batch, forms, origin);
    corpus->token_count += batch->token_count;
    corpus->sentence_count += batch->sentence_count;
}

const Segment *corpus_segment(const Corpus *corpus, uint32_t sentence)
{
    const Segment *segments = (const Segment *)corpus->segments->data;
    uint32_t low = 0, high = corpus->segments->len;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (segments[middle].first_sentence <= sentence)
            low = middle;
        else
            high = middle;
    }
    return &segments[low];
}

const uint32_t *corpus_sentence_forms(const Corpus *corpus, uint32_t sentence, uint32_t *length)
{
    const Segment *segment = corpus_segment(corpus, sentence);
    const uint32_t *starts = corpus_starts(corpus);
    *length = starts[sentence + 1] - starts[sentence];
    return segment->forms + (starts[sentence] - starts[segment->first_sentence]);
}
