/* Merged and pruned counts against tallies of the text. */
#include <stdlib.h>
#include <string.h>

#include "daemon/learn/counts/pruning.h"
#include "daemon/learn/shards/merge.h"
#include "daemon/learn/shards/merged_sections.h"
#include "tests/reference/digest.h"
#include "tests/support/pool_tallies.h"

DEVICE_SUITE(shards);

enum { PARTS = 3 };

typedef struct {
    GHashTable *pairs, *marginals, *bigrams, *sections;
} Tallies;

static void tallies_clear(Tallies *tallies)
{
    g_hash_table_unref(tallies->pairs);
    g_hash_table_unref(tallies->marginals);
    g_hash_table_unref(tallies->bigrams);
    g_hash_table_unref(tallies->sections);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tallies, tallies_clear)

/* In the model's word ids. */
static Tallies count_slowly(const GPtrArray *batches, const Counts *counts)
{
    Tallies tallies = {tally_new(), tally_new(), tally_new(), tally_new()};
    for (guint part = 0; part < batches->len; part++) {
        const Batch *batch = batches->pdata[part];
        g_autofree uint32_t *words = batch_word_ids(batch, counts);
        for (uint32_t i = 0; i < batch->sentence_count; i++) {
            const uint32_t *start = batch->sentence_starts + i, *link = batch->link_starts + i;
            uint32_t length = start[1] - *start;
            reference_count_pairs(tallies.pairs, tallies.marginals, words + *start, length, 6);
            reference_count_bigrams(tallies.bigrams, words + *start, length,
                                    counts->vocabulary->word_count);
            reference_count_sections(tallies.sections, words + *start, length, batch->links + *link,
                                     link[1] - *link);
        }
    }
    return tallies;
}

static uint64_t digest_slowly(const GPtrArray *batches, GHashTable *pairs, const Counts *counts)
{
    uint64_t digest = 0;
    for (guint part = 0; part < batches->len; part++) {
        const Batch *batch = batches->pdata[part];
        for (uint32_t token = 0; token < batch->token_count; token++)
            digest += reference_word_term(batch->forms[batch->tokens[token]].folded);
    }
    const Word *words = counts->vocabulary->words;
    g_autoptr(GList) keys = g_hash_table_get_keys(pairs);
    for (const GList *key = keys; key; key = key->next) {
        char *rest = NULL;
        size_t left = strtoul(key->data, &rest, 10), right = strtoul(rest, NULL, 10);
        digest += tally_of(pairs, key->data) *
                  reference_pair_term(words[left].spelling, words[right].spelling);
    }
    return digest;
}

/* Each sentence comes with a random tree, so that its sections are known. */
static GPtrArray *random_parts(uint32_t vocabulary_size)
{
    GPtrArray *batches = g_ptr_array_new_with_free_func((GDestroyNotify)batch_free);
    for (uint32_t part = 0; part < PARTS; part++) {
        Batch *batch = random_batch(test_size(3000, 5) + part, 1, 8, vocabulary_size);
        batch->link_starts = g_new0(uint32_t, batch->sentence_count + 1);
        batch->links = g_new(uint32_t, batch->token_count);
        for (uint32_t i = 0, count = 0; i < batch->sentence_count; batch->link_starts[++i] = count)
            for (uint32_t right = 1;
                 right < batch->sentence_starts[i + 1] - batch->sentence_starts[i]; right++)
                batch->links[count++] = LINK(random_below(right), right);
        g_ptr_array_add(batches, batch);
    }
    return batches;
}

static void add(Model *model, const Batch *batch)
{
    model_reserve(test_task, model, batch);
    model_add(test_task, model, batch);
    assert_task_ok();
}

static Shard *shard_of(Model *model, ShardKind kind)
{
    g_autoptr(GBytes) bytes = shard_write(test_task, model, kind);
    assert_task_ok();
    Shard *shard = shard_read(bytes, &test_task->error);
    assert_task_ok();
    return shard;
}

static void merge_from(Model *model, Model *source, bool frozen)
{
    g_autoptr(Shard) shard = shard_of(source, SHARD_OF_COUNTS);
    merge_check(test_task, model, shard, frozen, false);
    merge_counts(test_task, model, shard, frozen);
    assert_task_ok();
}

Test(shards, merged_and_submitted_counts_add_up_to_those_of_the_whole_text)
{
    g_autoptr(GPtrArray) batches = random_parts(test_size(2000, 20));
    g_autoptr(Model) first = model_of_batch(batches->pdata[0]);
    g_autoptr(Model) last = model_of_batch(batches->pdata[2]), model = model_new(test_task, 6);
    merge_from(model, first, false);
    add(model, batches->pdata[1]);
    merge_from(model, last, false);

    g_auto(Tallies) expected = count_slowly(batches, model->counts);
    g_autoptr(PairList) bigrams = counts_bigrams(test_task, model->counts);
    assert_tally(tally_of_pairs(model->counts->pairs), expected.pairs);
    assert_tally(tally_of_marginals(model->counts->pairs), expected.marginals);
    assert_tally(tally_of_list(bigrams), expected.bigrams);
    cr_assert_eq(model->counts->pairs->total, tally_total(expected.pairs));
    cr_assert_eq(model->counts->digest, digest_slowly(batches, expected.pairs, model->counts));
}

Test(shards, counts_stay_exact_past_32_bits)
{
    const uint64_t times = (UINT64_C(1) << 33) + 1;
    g_autoptr(Batch) batch = batch_of_lines("a b\na b\nb");
    g_autoptr(Model) source = model_of_batch(batch), model = model_new(test_task, 6);
    g_autoptr(GBytes) bytes = shard_write(test_task, source, SHARD_OF_COUNTS);
    assert_task_ok();
    for (int merges = 0; merges < 2; merges++) {
        g_autoptr(Shard) shard = shard_read(bytes, &test_task->error);
        shard->pairs.counts[0] *= times;
        for (size_t i = 0; i < shard->bigrams.count; i++)
            shard->bigrams.counts[i] *= times;
        merge_counts(test_task, model, shard, false);
    }
    g_autoptr(PairList) list = counts_bigrams(test_task, model->counts);
    g_autoptr(GHashTable) bigrams = tally_of_list(list);
    g_autoptr(GHashTable) pairs = tally_of_pairs(model->counts->pairs);
    cr_assert_eq(tally_total(bigrams), 16 * times);
    cr_assert_eq(tally_total(pairs), 4 * times);
    cr_assert_eq(model->counts->digest, 4 * reference_word_term("a") +
                                            6 * reference_word_term("b") +
                                            4 * times * reference_pair_term("a", "b"));
}

Test(shards, workers_sections_add_up_to_those_of_the_whole_text)
{
    g_autoptr(GPtrArray) batches = random_parts(test_size(60, 6));
    g_autoptr(Model) model = model_of_batch(batches->pdata[0]);
    for (guint part = 1; part < PARTS; part++) {
        g_autoptr(Model) counter = model_of_batch(batches->pdata[part]);
        merge_from(model, counter, false);
    }
    g_autoptr(SectionPool) foreseen = NULL;
    for (guint part = 1; part < PARTS; part++) {
        g_autoptr(Model) worker = model_new(test_task, 6);
        merge_from(worker, model, true);
        add(worker, batches->pdata[part]);
        cr_assert_eq(worker->counts->digest, model->counts->digest);
        Shard *shard = shard_of(worker, SHARD_OF_SECTIONS);
        merge_check(test_task, model, shard, false, false);
        section_pool_free(foreseen);
        foreseen = count_with_section_shard(test_task, model, shard);
        model_keep_section_shard(model, shard);
    }
    g_auto(Tallies) expected = count_slowly(batches, model->counts);
    assert_tally(tally_of_sections(foreseen), expected.sections);
    assert_tally(tally_of_sections(model_sections(test_task, model)), expected.sections);
}

static gboolean is_rarer(void *key G_GNUC_UNUSED, void *count, void *least)
{
    return GPOINTER_TO_SIZE(count) < *(const uint64_t *)least;
}

Test(shards, pruning_drops_the_rare_pairs_and_nothing_else)
{
    g_autoptr(GPtrArray) batches = random_parts(test_size(500, 8));
    g_autoptr(Model) model = model_new(test_task, 6);
    for (guint part = 0; part < PARTS; part++)
        add(model, batches->pdata[part]);
    Counts *counts = model->counts;
    g_auto(Tallies) expected = count_slowly(batches, counts);
    cr_assert_eq(counts->digest, digest_slowly(batches, expected.pairs, counts));

    uint32_t before = g_hash_table_size(expected.pairs);
    uint64_t wanted = pair_table_room(&counts->pairs->table) - before / 3;
    g_autoptr(Pruning) pruning = pruning_plan(test_task, counts, wanted);
    assert_task_ok();
    /* The table then passes through in several pieces. */
    pruning->staging->count = before / 7 + 1;
    uint32_t dropped = pruning_apply(test_task, counts, pruning);

    cr_assert_eq(dropped,
                 g_hash_table_foreach_remove(expected.pairs, is_rarer, &pruning->minimum_count));
    cr_assert(dropped < before && before - dropped < before / 3);
    cr_assert_eq(counts->pairs->table.distinct, before - dropped);
    assert_tally(tally_of_pairs(counts->pairs), expected.pairs);
    assert_tally(tally_of_marginals(counts->pairs), expected.marginals);
    cr_assert_eq(counts->digest, digest_slowly(batches, expected.pairs, counts));
}

static void assert_refused(const char *limit)
{
    cr_assert_eq(test_task->error.code, ERROR_MEMORY);
    cr_assert(strstr(test_task->error.message, limit), "%s", test_task->error.message);
    test_task->error = (Error){0};
}

Test(shards, each_limit_of_scale_is_a_named_error)
{
    g_autoptr(Batch) batch = batch_of_lines("a b");
    g_autoptr(Model) model = model_of_batch(batch);
    Counts *counts = model->counts;
    counts_reserve_increase(test_task, counts, (Increase){.tokens = 3999999999});
    assert_refused("4000000000 tokens");
    counts_reserve_increase(test_task, counts, (Increase){.words = 1 << 30});
    assert_refused("1073741824 distinct words");
    counts_reserve_increase(test_task, counts, (Increase){.pairs = UINT32_MAX});
    assert_refused("distinct pairs");
    merge_check(test_task, model,
                &(Shard){.window = 6, .rules = model->rules, .token_count = 999999999999}, false,
                true);
    assert_refused("1000000000000 tokens");
    device_set_memory_budget(test_task->device, UINT64_MAX / 2);
    cr_assert_null(buffer_new(test_task, device_info(test_task->device)->max_buffer + 1));
    assert_refused("in one piece");

    add(model, batch);
    cr_assert_eq(counts->digest, 2 * (reference_word_term("a") + reference_word_term("b") +
                                      reference_pair_term("a", "b")));
}
