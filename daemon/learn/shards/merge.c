#include "daemon/learn/shards/merge.h"

#include "daemon/learn/shards/merged_sections.h"
#include "proto/wire/counted.h"

enum { STAGING_ROWS = 1 << 22 };

/* Kernels sum a count times its logarithm, which has 16 bits of fraction, in 64 bits. */
static const uint64_t MAX_MERGED_TOKENS = 1000000000000;

struct Merge {
    Shard *shard;
    bool frozen;
    PairList *staging;
    Buffer *ids; /* uint a word of the shard: its id in the model */
    Buffer *left_totals, *right_totals;
};

/* How many of the shard's fingerprints the model has. */
static guint shared_parts(const Model *model, const Shard *shard)
{
    g_autoptr(GArray) parts = model_parts(model, shard->kind);
    g_autoptr(GHashTable) held = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < parts->len; i++)
        g_hash_table_add(held, &g_array_index(parts, uint64_t, i));
    guint shared = 0;
    for (guint i = 0; i < shard->parts->len; i++)
        shared += g_hash_table_contains(held, &g_array_index(shard->parts, uint64_t, i));
    return shared;
}

bool merge_is_done(const Model *model, const Shard *shard)
{
    if (shard->kind == SHARD_OF_SECTIONS &&
        (!model_has_section_shards(model) || shard->basis != model_parse_basis(model)))
        return false;
    return shard->window == model->counts->window && text_rules_equal(shard->rules, model->rules) &&
           shared_parts(model, shard) == shard->parts->len;
}

/* Fingerprints miss a text that was cut into other batches, but its sentences add up too high. */
static bool shares_text(const Model *model, const Shard *shard)
{
    return shared_parts(model, shard) > 0 ||
           (shard->kind == SHARD_OF_SECTIONS && model_has_section_shards(model) &&
            model_sentences_in_sections(model) + shard->sentence_count >
                model->counts->sentence_count);
}

static void check_sections(Task *task, const Model *model, const Shard *shard)
{
    bool belongs = shard->basis == model_parse_basis(model);
    for (uint32_t i = 0; belongs && i < shard->word_count; i++)
        belongs = vocabulary_find(model->counts->vocabulary, shard->words[i].folded) != NO_ID;
    if (!belongs)
        task_fail(task, ERROR_CONFLICT,
                  "the shard's sections were parsed with other counts or another grammar than this "
                  "model has: give the workers a new `export shard` of it");
}

/* An empty model for which nothing was chosen takes the shard's rules. */
static void check_rules(Task *task, const Model *model, const Shard *shard)
{
    if (text_rules_equal(shard->rules, model->rules) ||
        (model->counts->token_count == 0 &&
         text_rules_equal(model->rules, text_rules_plain(CURRENT_RULES))))
        return;
    g_autofree char *theirs = text_rules_as_flags(shard->rules);
    g_autofree char *ours = text_rules_as_flags(model->rules);
    task_fail(task, ERROR_CONFLICT,
              "the shard was made with other settings, so its words would not add up: its text "
              "was split by `%s`, and the model's by `%s`. Merge it into a new model, or count its "
              "text again",
              theirs, ours);
}

void merge_check(Task *task, const Model *model, const Shard *shard, bool frozen, bool again)
{
    const Counts *counts = model->counts;
    if (shard->window != counts->window)
        task_fail(task, ERROR_CONFLICT,
                  "the shard was made with other settings: its window is %s, and the model's is "
                  "%u; `lgctl create NAME --window %u` makes a model for it",
                  counted(shard->window, "word"), counts->window, shard->window);
    check_rules(task, model, shard);
    if (shard->kind == SHARD_OF_SECTIONS)
        check_sections(task, model, shard);
    if (!again && shares_text(model, shard))
        task_fail(
            task, ERROR_CONFLICT,
            "the shard is already in this model, whole or in part; --again counts it regardless");
    if (frozen && (shard->kind != SHARD_OF_COUNTS || counts->token_count > 0))
        task_fail(task, ERROR_CONFLICT, "--frozen takes one shard of counts, and an empty model");
    if (counts->is_frozen && shard->kind == SHARD_OF_COUNTS)
        task_fail(task, ERROR_CONFLICT, "this model is frozen, and takes no more counts");
    if (shard->kind == SHARD_OF_COUNTS &&
        counts->token_count + shard->token_count > MAX_MERGED_TOKENS)
        task_fail(task, ERROR_MEMORY, "a model counts at most %lu tokens", MAX_MERGED_TOKENS);
}

void merge_free(Merge *merge)
{
    if (!merge)
        return;
    pair_list_free(merge->staging);
    buffer_free(merge->ids);
    buffer_free(merge->left_totals);
    buffer_free(merge->right_totals);
    g_free(merge);
}

static void own_counts(Task *task, Model *model)
{
    counts_own(task, model->counts);
    pair_table_own(task, &model->counts->merged_bigrams);
}

static uint32_t staging_rows(const Task *task, const Shard *shard)
{
    enum { FEWEST = 1024, PARTS = 8, ROOM_A_ROW = 512 };
    return CLAMP(MIN(shard->pairs.count / PARTS, buffer_room(task) / ROOM_A_ROW), FEWEST,
                 STAGING_ROWS);
}

Increase merge_increase(const Shard *shard)
{
    return (Increase){shard->sample->token_count, shard->sample->sentence_count, shard->word_count,
                      shard->pairs.count, shard->bigrams.count};
}

Merge *merge_reserve(Task *task, Model *model, Shard *shard, bool frozen)
{
    g_autoptr(Merge) merge = g_new0(Merge, 1);
    merge->shard = shard;
    merge->frozen = frozen;
    own_counts(task, model);
    if (task_ok(task)) {
        merge->staging = pair_list_new(task, staging_rows(task, shard));
        merge->ids = buffer_new(task, shard->word_count * sizeof(uint32_t));
        merge->left_totals = buffer_new(task, shard->word_count * sizeof(uint64_t));
        merge->right_totals = buffer_new(task, shard->word_count * sizeof(uint64_t));
    }
    return task_ok(task) ? g_steal_pointer(&merge) : NULL;
}

/* In the order of the writer's ids, so that an empty model gets the ids that the shard's grammar
 * uses. Fills in each word's and each form's id in the model. */
static void add_words(Vocabulary *vocabulary, const Shard *shard, uint32_t *ids, uint32_t *form_ids)
{
    g_autofree uint32_t *places = g_new0(uint32_t, shard->word_count);
    for (uint32_t place = 0; place < shard->word_count; place++)
        places[shard->words[place].id] = place;
    for (uint32_t id = 0; id < shard->word_count; id++) {
        const ShardWord *word = &shard->words[places[id]];
        for (uint32_t form = word->first_form; form < word->first_form + word->form_count; form++) {
            form_ids[form] =
                vocabulary_add(vocabulary, shard->sample->forms[form].spelling, word->folded,
                               shard->forms[form].count, shard->forms[form].first_count);
            ids[places[id]] = vocabulary->forms[form_ids[form]].word;
        }
    }
    ids[shard->word_count] = MERGED_BOUNDARY;
}

static void add_pairs(Task *task, PairTable *table, const Merge *merge, ShardPairs *pairs,
                      const uint32_t *ids)
{
    for (uint64_t *key = pairs->keys; key < pairs->keys + pairs->count; key++)
        *key = PAIR_KEY(ids[PAIR_LEFT(*key)], ids[PAIR_RIGHT(*key)]);
    pair_table_upload(task, table, merge->staging, pairs->keys, pairs->counts, pairs->count);
}

static void add_marginals(Task *task, PairPool *pool, const Merge *merge, const uint32_t *ids)
{
    uint32_t count = merge->shard->word_count;
    g_autofree uint64_t *left = g_new(uint64_t, count), *right = g_new(uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        left[i] = merge->shard->words[i].left_total;
        right[i] = merge->shard->words[i].right_total;
        pool->total += left[i];
    }
    buffer_write(task, merge->ids, 0, count * sizeof *ids, ids);
    buffer_write(task, merge->left_totals, 0, count * sizeof *left, left);
    buffer_write(task, merge->right_totals, 0, count * sizeof *right, right);
    launch(task, "counts/pairs.project_totals", count, merge->left_totals, merge->right_totals,
           count, merge->ids, pool->left_totals, pool->right_totals);
}

static void add_counts(Task *task, Counts *counts, Merge *merge)
{
    Shard *shard = merge->shard;
    g_autofree uint32_t *ids = g_new0(uint32_t, shard->word_count + 1);
    g_autofree uint32_t *form_ids = g_new(uint32_t, shard->sample->form_count);
    add_words(counts->vocabulary, shard, ids, form_ids);
    counts_upload_words(task, counts);
    add_pairs(task, &counts->pairs->table, merge, &shard->pairs, ids);
    add_pairs(task, &counts->merged_bigrams, merge, &shard->bigrams, ids);
    add_marginals(task, counts->pairs, merge, ids);
    if (!merge->frozen)
        corpus_append(task, counts->corpus, shard->sample, counts->vocabulary, form_ids,
                      TEXT_SAMPLE);

    g_array_append_vals(counts->merged_parts, shard->parts->data, shard->parts->len);
    counts->token_count += shard->token_count;
    counts->sentence_count += shard->sentence_count;
    counts->pruned_pairs += shard->pruned_pairs;
    counts->respelled_tokens += shard->respelled_tokens;
    counts->is_frozen = merge->frozen;
    counts->is_words_alone = shard->kind == SHARD_OF_GRAMMAR;
    counts_rewritten(task, counts);
}

void merge_apply(Task *task, Model *model, Merge *merge)
{
    own_counts(task, model);
    if (!task_ok(task))
        return;
    add_counts(task, model->counts, merge);
    model_changed(model);
}

void merge_counts(Task *task, Model *model, Shard *shard, bool frozen)
{
    g_autoptr(Merge) merge = merge_reserve(task, model, shard, frozen);
    merge_apply(task, model, merge);
}
