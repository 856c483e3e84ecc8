/* Gathers what clustering knows about the words. */
#include "daemon/learn/classes/word_facts.h"

#include <math.h>

#include "daemon/base/parallel.h"
#include "daemon/device/primitives.h"
#include "daemon/learn/classes/features.h"
#include "daemon/learn/classes/relatives.h"

/* The largest unit with which all weights together fit 32 bits. Their sum is greatest when the
 * counts are equal, and rounding adds at most 1 to each. */
static float weight_unit(const Counts *counts, uint32_t bigram_count)
{
    double mean = (double)(counts->token_count + counts->sentence_count) / MAX(bigram_count, 1);
    double most = bigram_count * pow(mean, COUNT_EXPONENT);
    float unit = WEIGHT_UNIT;
    while (unit * most + bigram_count > 0.99 * UINT32_MAX)
        unit /= 2;
    return unit;
}

static void add_edges(Task *task, WordFacts *facts, const Counts *counts)
{
    g_autoptr(PairList) bigrams = counts_bigrams(task, counts);
    if (!task_ok(task))
        return;
    if (bigrams->count > INT32_MAX) {
        task_fail(task, ERROR_MEMORY,
                  "classes cannot be learned from more than %d distinct bigrams", INT32_MAX);
        return;
    }
    uint32_t word_count = facts->word_count;
    const Buffer *ranks = facts->ranking->device_ranks;
    size_t starts_size = (word_count + 1) * sizeof(uint32_t);
    g_autoptr(Buffer) cursors = buffer_zeroed(task, starts_size);
    launch(task, "classes/graph.count_degrees", bigrams->count, bigrams->keys, bigrams->count,
           ranks, word_count, cursors);
    prefix_sum(task, cursors, word_count);
    facts->edge_starts = buffer_download(task, cursors, starts_size);
    facts->edges = buffer_new(task, facts->edge_starts[word_count] * sizeof(ClassEdge));
    facts->totals = buffer_zeroed(task, word_count * sizeof(uint32_t[2]));
    facts->unit = weight_unit(counts, bigrams->count);
    launch(task, "classes/graph.scatter", bigrams->count, bigrams->keys, bigrams->counts,
           bigrams->count, ranks, word_count, facts->unit, cursors, facts->edges, facts->totals);
}

/* What the host works out from the spellings, while the device is free for others. */
typedef struct {
    WordFacts *facts; /* it gets its shapes and row count */
    const Vocabulary *vocabulary;
    const uint32_t *alphabet;
    uint32_t class_count;
    uint32_t *relatives, *rows;
    const uint8_t *shapes; /* by id */
    uint64_t *keys;        /* by rank */
} SpellingWork;

static void key_words(void *context, uint32_t first, uint32_t end)
{
    const SpellingWork *work = context;
    WordFacts *facts = work->facts;
    for (uint32_t id = first; id < end; id++) {
        const Word *word = &work->vocabulary->words[id];
        size_t rank = facts->ranking->ranks[id];
        facts->shapes[rank] = work->shapes[id];
        uint64_t *keys = work->keys + rank * FEATURE_RELATIVE;
        spelling_keys(word->spelling, work->shapes[id], word->count, keys);
        uint32_t sibling = work->relatives[rank * RELATIVE_COUNT + RELATIVE_SIBLING];
        if (sibling != NO_ID)
            keys[FEATURE_ENDINGS] = spelling_endings_key(
                word->spelling, work->vocabulary->words[facts->ranking->words[sibling]].spelling);
    }
}

static void study_spellings(void *data)
{
    SpellingWork *work = data;
    WordFacts *facts = work->facts;
    size_t count = facts->word_count;
    g_autofree uint8_t *shapes = vocabulary_shapes(work->vocabulary);
    g_autofree uint64_t *keys = g_new(uint64_t, count * FEATURE_RELATIVE);
    work->shapes = shapes;
    work->keys = keys;
    work->relatives = find_relatives(work->vocabulary, facts->ranking, work->alphabet);
    facts->shapes = g_new(uint8_t, count);
    parallel_ranges(count, key_words, work);
    work->rows = g_new(uint32_t, count * FEATURE_COUNT);
    g_autoptr(FeatureIndex) index = feature_index_new(keys, count, work->class_count, work->rows);
    facts->row_count = feature_index_row_count(index);
}

WordFacts *word_facts_new(Task *task, const Counts *counts, uint32_t class_count)
{
    const Ranking *ranking = counts_ranking(task, counts);
    if (!task_ok(task))
        return NULL;
    g_autoptr(WordFacts) facts = g_new0(WordFacts, 1);
    size_t count = facts->word_count = counts->vocabulary->word_count;
    facts->ranking = ranking;
    add_edges(task, facts, counts);
    g_autofree uint32_t *alphabet = vocabulary_alphabet(task, counts->vocabulary);
    if (!task_ok(task))
        return NULL;

    SpellingWork work = {.facts = facts,
                         .vocabulary = counts->vocabulary,
                         .alphabet = alphabet,
                         .class_count = class_count};
    task_aside(task, "spelling", study_spellings, &work);
    g_autofree uint32_t *relatives = work.relatives, *rows = work.rows;
    facts->relatives = buffer_from(task, relatives, count * sizeof(uint32_t[RELATIVE_COUNT]));
    facts->rows = buffer_from(task, rows, count * sizeof(uint32_t[FEATURE_COUNT]));
    return task_ok(task) ? g_steal_pointer(&facts) : NULL;
}

double word_facts_evidence(Task *task, const WordFacts *facts)
{
    g_autofree uint32_t *totals =
        buffer_download(task, facts->totals, facts->word_count * sizeof(uint32_t[2]));
    uint64_t weight = 0;
    for (size_t rank = 0; rank < facts->word_count; rank++)
        weight += totals[2 * rank];
    return (double)weight / facts->unit;
}

void word_facts_free(WordFacts *facts)
{
    if (!facts)
        return;
    g_free(facts->edge_starts);
    g_free(facts->shapes);
    buffer_free(facts->edges);
    buffer_free(facts->totals);
    buffer_free(facts->rows);
    buffer_free(facts->relatives);
    g_free(facts);
}
