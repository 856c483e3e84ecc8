/* Charts: their size, and their MI scores against an independent count. */
#include <math.h>

#include "daemon/learn/parse/chart.h"
#include "kernels/parse/abi.h"
#include "tests/support/random_corpus.h"

DEVICE_SUITE(chart);

typedef struct {
    size_t size;
    double *pairs, *lefts, *rights, total;
} Tally;

static Tally count_pairs(const Batch *batch, const Counts *counts)
{
    size_t size = counts->vocabulary->word_count;
    Tally tally = {size, g_new0(double, size *size), g_new0(double, size), g_new0(double, size), 0};
    g_autofree uint32_t *words = batch_word_ids(batch, counts);
    for (uint32_t sentence = 0; sentence < batch->sentence_count; sentence++) {
        uint32_t end = batch->sentence_starts[sentence + 1];
        for (uint32_t left = batch->sentence_starts[sentence]; left < end; left++) {
            for (uint32_t right = left + 1; right < MIN(end, left + 7); right++, tally.total++) {
                tally.pairs[words[left] * size + words[right]]++;
                tally.lefts[words[left]]++;
                tally.rights[words[right]]++;
            }
        }
    }
    return tally;
}

static void tally_clear(Tally *tally)
{
    g_free(tally->pairs);
    g_free(tally->lefts);
    g_free(tally->rights);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tally, tally_clear)

static double information_of(const Tally *tally, uint32_t left, uint32_t right)
{
    if (left >= tally->size || right >= tally->size || !tally->pairs[left * tally->size + right])
        return -log2(tally->total) - 1;
    return log2(tally->pairs[left * tally->size + right] * tally->total /
                (tally->lefts[left] * tally->rights[right]));
}

static void check_sentence(const Tally *tally, const uint32_t *words, uint32_t length,
                           const int32_t *cells, double distance_weight)
{
    int32_t strengths[MAX_PARSE_WORDS] = {0};
    const int32_t *cell = cells + length;
    for (uint32_t width = 1; width < length; width++) {
        for (uint32_t left = 0; left + width < length; left++, cell++) {
            double bits = information_of(tally, words[left], words[left + width]) -
                          distance_weight * log2(width);
            if (fabs(*cell - bits * SCORE_ONE) > 2)
                cr_assert_fail("%u+%u of %u scores %d, not %f bits", left, width, length, *cell,
                               bits);
            strengths[left] += MAX(*cell, 0);
            strengths[left + width] += MAX(*cell, 0);
        }
    }
    for (uint32_t word = 0; word < length; word++)
        if (cells[word] != MIN(strengths[word], MAX_SCORE))
            cr_assert_fail("word %u of %u has the wrong root score", word, length);
}

static void check_scores(const Batch *known, const Batch *text, float distance_weight)
{
    g_autoptr(Model) model = model_of_batch(known);
    g_autoptr(Passage) passage =
        passage_from_batch(test_task, model->counts, text, 0, text->sentence_count);
    g_autoptr(Chart) chart = chart_new(test_task, passage);
    chart_score_by_mi(test_task, chart, model->counts->pairs, passage->words, distance_weight);
    assert_task_ok();
    g_autofree uint32_t *words =
        buffer_download(test_task, passage->words, passage->token_count * sizeof *words);
    g_autofree int32_t *cells =
        buffer_download(test_task, chart->scores, chart->cell_count * sizeof *cells);

    g_auto(Tally) tally = count_pairs(known, model->counts);
    uint32_t first_cell = 0;
    for (uint32_t sentence = 0; sentence < text->sentence_count; sentence++) {
        uint32_t length = passage_length(passage, sentence);
        if (length > MAX_PARSE_WORDS)
            continue;
        check_sentence(&tally, words + passage->host_starts[sentence], length, cells + first_cell,
                       distance_weight);
        first_cell += length * (length + 1) / 2;
    }
    cr_assert_eq(first_cell, chart->cell_count);
}

Test(chart, scores_are_mi_less_distance_for_known_and_unknown_words)
{
    g_autoptr(Batch) known = random_batch(test_size(2000, 12), 1, 20, test_size(300, 10));
    g_autoptr(Batch) text = random_batch(test_size(300, 9), 1, 20, test_size(400, 20));
    g_autoptr(Batch) long_text = random_batch(test_size(30, 1), test_size(250, 257), 260, 400);
    check_scores(known, text, 4);
    check_scores(known, long_text, 0.25F);
}

Test(chart, the_benchmarks_floor_looks_up_every_pair)
{
    g_autoptr(Batch) batch = random_batch(test_size(200, 4), 1, 20, test_size(300, 30));
    g_autoptr(Model) model = model_of_batch(batch);
    g_autoptr(Passage) passage =
        passage_from_corpus(test_task, model->counts, 0, batch->sentence_count);
    g_autoptr(Chart) chart = chart_new(test_task, passage);
    const PairTable *table = &model->counts->pairs->table;
    size_t lanes = (size_t)batch->sentence_count * SCORER_LANES;
    g_autoptr(Buffer) device_found = buffer_zeroed(test_task, lanes * sizeof(uint32_t));
    launch(test_task, "parse/chart.look_up_only", lanes, chart->by_length, batch->sentence_count,
           passage->starts, passage->words, table->slots, table->capacity, device_found);
    g_autofree uint32_t *found = buffer_download(test_task, device_found, lanes * sizeof *found);
    assert_task_ok();

    g_auto(Tally) tally = count_pairs(batch, model->counts);
    g_autofree uint32_t *words = batch_word_ids(batch, model->counts);
    uint32_t expected = 0, total = 0;
    for (uint32_t sentence = 0; sentence < batch->sentence_count; sentence++) {
        uint32_t end = batch->sentence_starts[sentence + 1];
        for (uint32_t left = batch->sentence_starts[sentence]; left < end; left++)
            for (uint32_t right = left + 1; right < end; right++)
                expected += tally.pairs[words[left] * tally.size + words[right]] > 0;
    }
    for (size_t lane = 0; lane < lanes; lane++)
        total += found[lane];
    cr_assert_eq(total, expected);
}

Test(chart, a_chunk_has_at_least_one_sentence_and_leaves_most_of_the_budget)
{
    uint32_t starts[1001];
    for (uint32_t i = 0; i < G_N_ELEMENTS(starts); i++)
        starts[i] = 5000 + 20 * i;
    cr_assert_eq(chart_sentences_that_fit(test_task, starts, 1000), 1000);
    device_set_memory_budget(test_task->device, 1 << 20);
    uint32_t fitting = chart_sentences_that_fit(test_task, starts, 1000);
    cr_assert(fitting > 50 && fitting * CHART_CELLS(20) * sizeof(int32_t) < 1 << 18);
    device_set_memory_budget(test_task->device, 100);
    cr_assert_eq(chart_sentences_that_fit(test_task, starts, 1000), 1);
}
