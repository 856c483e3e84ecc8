/* The model itself: its counts, its grammar and its cache. What is derived from them is in
 * derived.c. */
#include "daemon/learn/model.h"

typedef struct {
    CacheScope scope;
    void *data;
    GDestroyNotify destroy;
} CacheEntry;

static void cache_entry_free(void *item)
{
    CacheEntry *entry = item;
    entry->destroy(entry->data);
    g_free(entry);
}

Model *model_new(Task *task, uint32_t window)
{
    g_autoptr(Model) model = g_new0(Model, 1);
    model->caches = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, cache_entry_free);
    /* So that neither a restart nor a new model of the same name repeats a version. */
    model->version = (uint64_t)g_get_real_time();
    model->grammar = grammar_new();
    model->counts = counts_new(task, window);
    return task_ok(task) ? g_steal_pointer(&model) : NULL;
}

void model_free(Model *model)
{
    if (!model)
        return;
    g_hash_table_unref(model->caches);
    g_clear_pointer(&model->section_shards, g_ptr_array_unref);
    grammar_free(model->grammar);
    counts_free(model->counts);
    g_free(model);
}

ModelSummary model_summary(const Model *model)
{
    const Counts *counts = model->counts;
    const Grammar *grammar = model->grammar;
    const SectionPool *sections = model_cached(model, SECTIONS_CACHE);
    return (ModelSummary){
        .sentences = counts->sentence_count,
        .tokens = counts->token_count,
        .documents = counts->corpus->document_count,
        .words = counts->vocabulary->word_count,
        .pairs = counts->pairs->table.distinct,
        .sections =
            grammar->section_count == 0 && sections ? sections->count : grammar->section_count,
        .classes = grammar->classes ? grammar->classes->class_count : 0,
        .long_sentences = counts->corpus->long_sentence_count,
        .unlearned_tokens = counts->token_count - MIN(grammar->token_count, counts->token_count),
        .rounds = grammar->rounds->len,
        .window = counts->window,
        .digest = counts->digest,
        .corpus_sentences = counts->corpus->sentence_count,
        .pruned_pairs = counts->pruned_pairs,
        .version = model->version,
    };
}

static gboolean is_within(void *name, void *entry, void *scope)
{
    (void)name;
    return ((const CacheEntry *)entry)->scope >= *(const CacheScope *)scope;
}

void model_forget(Model *model, CacheScope scope)
{
    g_hash_table_foreach_remove(model->caches, is_within, &scope);
}

void model_reserve(Task *task, Model *model, const Batch *batch)
{
    /* The batch outdates the cache anyway, and can use its memory. */
    if (batch->sentence_count > 0)
        model_forget(model, CACHE_OF_COUNTS);
    counts_reserve(task, model->counts, batch);
}

void model_add(Task *task, Model *model, const Batch *batch)
{
    if (!task_ok(task) || batch->sentence_count == 0)
        return;
    model_forget(model, CACHE_OF_COUNTS);
    counts_add(task, model->counts, batch);
    model->version++;
}

void model_publish(Model *model, Grammar *grammar)
{
    const Linker *old = &model->grammar->linker, *new = &grammar->linker;
    if (old->parser != new->parser || old->distance_weight != new->distance_weight ||
        old->classes != new->classes || old->model != new->model)
        model_forget(model, CACHE_OF_LINKER);
    else if (model->grammar->classes != grammar->classes)
        model_forget(model, CACHE_OF_GRAMMAR);
    grammar_free(model->grammar);
    model->grammar = grammar;
    model->version++;
}

const char *model_symbol_name(const Model *model, uint32_t symbol)
{
    const Vocabulary *vocabulary = model->counts->vocabulary;
    if (symbol < vocabulary->word_count)
        return vocabulary->words[symbol].spelling;
    return model->grammar->classes->names[symbol - vocabulary->word_count];
}

void *model_cached(const Model *model, const char *name)
{
    const CacheEntry *entry = g_hash_table_lookup(model->caches, name);
    return entry ? entry->data : NULL;
}

void *model_cache(Model *model, const char *name, CacheScope scope, void *data,
                  GDestroyNotify destroy)
{
    if (!data)
        return NULL;
    CacheEntry *entry = g_new(CacheEntry, 1);
    *entry = (CacheEntry){scope, data, destroy};
    g_hash_table_insert(model->caches, (char *)name, entry);
    return data;
}
