#include "daemon/learn/model.h"

#include "daemon/learn/derived.h"
#include "daemon/learn/sections/model_sections.h"

Model *model_new(Task *task, uint32_t window)
{
    g_autoptr(Model) model = g_new0(Model, 1);
    model->device = task->device;
    model->account = task->account = device_new_account(task->device);
    derived_open(model, NULL);
    device_set_reclaimer(task->device, derived_reclaim);
    /* So that neither a restart nor a new model of the same name repeats a version. */
    model->version = (uint64_t)g_get_real_time();
    model->rules = text_rules_ref(text_rules_plain(CURRENT_RULES));
    model->grammar = grammar_new();
    model->counts = counts_new(task, window);
    return task_ok(task) ? g_steal_pointer(&model) : NULL;
}

Model *model_snapshot(const Model *model, Grammar *grammar, bool with_pairs)
{
    Model *snapshot = g_new0(Model, 1);
    derived_open(snapshot, model);
    snapshot->device = model->device;
    snapshot->account = model->account;
    snapshot->version = model->version;
    snapshot->rules = text_rules_ref(model->rules);
    snapshot->grammar = grammar_ref(grammar ? grammar : model->grammar);
    snapshot->counts = counts_snapshot(model->counts, with_pairs);
    if (model->section_shards)
        snapshot->section_shards = g_ptr_array_ref(model->section_shards);
    return snapshot;
}

void model_free(Model *model)
{
    if (!model)
        return;
    derived_close(model);
    g_clear_pointer(&model->section_shards, g_ptr_array_unref);
    grammar_unref(model->grammar);
    counts_free(model->counts);
    text_rules_unref(model->rules);
    g_free(model);
}

ModelSummary model_summary(const Model *model)
{
    const Counts *counts = model->counts;
    const Grammar *grammar = model->grammar;
    return (ModelSummary){
        .sentences = counts->sentence_count,
        .tokens = counts->token_count,
        .documents = counts->corpus->document_count,
        .words = counts->vocabulary->word_count,
        .pairs = counts->pairs->table.distinct,
        .sections = model_known_section_count(model),
        .classes = grammar->classes ? grammar->classes->class_count : 0,
        .long_sentences = counts->corpus->long_sentence_count,
        .unlearned_tokens = counts->token_count - MIN(grammar->token_count, counts->token_count),
        .rounds = grammar->rounds->len,
        .window = counts->window,
        .digest = counts->digest,
        .corpus_sentences = counts->corpus->sentence_count,
        .pruned_pairs = counts->pruned_pairs,
        .respelled_tokens = counts->respelled_tokens,
        .version = model->version,
        .memory = device_account_bytes(model->device, model->account),
    };
}

void model_set_rules(Model *model, const TextRules *rules)
{
    g_autoptr(HeldTextRules) before = model->rules;
    model->rules = text_rules_ref(rules);
    model->version += !text_rules_equal(rules, before);
}

void model_changed(Model *model)
{
    model->version++;
    derived_sweep(model);
}

void model_reserve(Task *task, Model *model, const Batch *batch)
{
    derived_release(model);
    counts_reserve(task, model->counts, batch);
}

void model_add(Task *task, Model *model, const Batch *batch)
{
    if (!task_ok(task) || batch->sentence_count == 0)
        return;
    counts_add(task, model->counts, batch);
    /* The workers parsed by other counts than these. */
    if (!model->counts->is_frozen)
        g_clear_pointer(&model->section_shards, g_ptr_array_unref);
    model_changed(model);
}

void model_publish(Model *model, Grammar *grammar)
{
    grammar_unref(model->grammar);
    model->grammar = grammar;
    model->version++;
    derived_sweep_grammars(model);
}

static void *take_ranking(Task *task, Model *model)
{
    const Ranking *ranking = counts_ranking(task, model->counts);
    return ranking ? ranking_ref(ranking) : NULL;
}

const Ranking *model_recent_ranking(Task *task, Model *model)
{
    static const DerivedKind kind = {.make = take_ranking,
                                     .free = (GDestroyNotify)ranking_unref,
                                     .is_current = model_grew_little};
    return model_derive(task, model, &kind);
}

const char *model_symbol_name(const Model *model, uint32_t symbol)
{
    const Vocabulary *vocabulary = model->counts->vocabulary;
    if (symbol < vocabulary->word_count)
        return vocabulary->words[symbol].spelling;
    return model->grammar->classes->names[symbol - vocabulary->word_count];
}
