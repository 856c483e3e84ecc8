#include "daemon/learn/similar/word_index.h"

#include "daemon/learn/derived.h"

typedef struct {
    ConnectorVectors *vectors;
    Ranking *ranking;
    uint64_t *counts; /* by word */
} WordIndex;

static void index_free(void *data)
{
    WordIndex *index = data;
    vectors_free(index->vectors);
    ranking_unref(index->ranking);
    g_free(index->counts);
    g_free(index);
}

static void *make_index(Task *task, Model *model)
{
    const Vocabulary *vocabulary = model->counts->vocabulary;
    const ConnectorVectors *vectors = model_word_vectors(task, model);
    const Ranking *ranking = counts_ranking(task, model->counts);
    if (!vectors || !ranking)
        return NULL;
    WordIndex *index = g_new(WordIndex, 1);
    *index = (WordIndex){vectors_ref(vectors), ranking_ref(ranking),
                         g_new(uint64_t, vocabulary->word_count)};
    for (uint32_t word = 0; word < vocabulary->word_count; word++)
        index->counts[word] = vocabulary->words[word].count;
    return index;
}

/* A frozen model's text changes no count, so nothing would show that a word is behind. */
static bool is_current(const Model *model, uint32_t origin)
{
    return !model->counts->is_frozen && model_grew_little(model, origin);
}

/* The words that are common enough lead the ranking. */
static uint32_t count_candidates(const WordIndex *index, uint64_t least_count)
{
    uint32_t low = 0, high = index->vectors->symbol_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (index->counts[index->ranking->words[middle]] >= least_count)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

GArray *model_similar_words(Task *task, Model *model, uint32_t word, SimilarQuery query,
                            uint32_t *total)
{
    static const DerivedKind kind = {.is_alike = grammar_parses_alike,
                                     .make = make_index,
                                     .free = index_free,
                                     .is_current = is_current};
    const WordIndex *index = model_derive(task, model, &kind);
    if (!index)
        return NULL;
    const Vocabulary *vocabulary = model->counts->vocabulary;
    bool is_behind = word >= index->vectors->symbol_count ||
                     index->counts[word] != vocabulary->words[word].count;
    g_autoptr(ConnectorVectors) own =
        is_behind ? vector_of_head(task, model_sections(task, model), word, vocabulary->word_count)
                  : NULL;
    Probe probe = {word, is_behind ? own : index->vectors, is_behind ? 0 : word};
    return neighbours_of_vector(task, index->vectors, probe, index->ranking->device_words,
                                count_candidates(index, query.least_count), query.threshold,
                                query.offset, query.limit, total);
}
