#include <math.h>

#include "daemon/learn/documents/cooccur.h"
#include "tests/reference/documents.h"
#include "tests/support/random_corpus.h"

DEVICE_SUITE(cooccur);

typedef struct {
    Model *model;
    const Postings *postings;
    ReferenceDocuments reference;
} Twins;

static void twins_clear(Twins *twins)
{
    model_free(twins->model);
    g_free(twins->reference.holds);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Twins, twins_clear)

/* Each document's sentences lie far apart, as document keys can make them. */
static Twins random_twins(uint32_t sentence_count, uint32_t document_count, uint32_t word_count)
{
    g_autoptr(Batch) batch = random_batch(sentence_count, 1, test_size(14, 5), word_count);
    for (uint32_t sentence = 0; sentence < sentence_count; sentence++)
        batch->documents[sentence] = MIN(sentence, document_count - 1);
    Twins twins = {.model = model_of_batch(batch)};
    for (uint32_t sentence = 0; sentence < sentence_count; sentence++)
        batch->documents[sentence] = sentence % document_count;
    buffer_write(test_task, twins.model->counts->corpus->documents, 0,
                 sentence_count * sizeof(uint32_t), batch->documents);
    g_autofree uint32_t *words = batch_word_ids(batch, twins.model->counts);
    twins.reference = reference_documents(batch, words, document_count,
                                          twins.model->counts->vocabulary->word_count);
    twins.postings = model_postings(test_task, twins.model);
    assert_task_ok();
    cr_assert_eq(twins.postings->document_count, document_count);
    return twins;
}

static void check_partners(const Twins *twins, uint32_t word, Measure measure, uint32_t least_both)
{
    const Ranking *ranking = counts_ranking(test_task, twins->model->counts);
    uint32_t total = 0, expected_total = 0;
    g_autoptr(GArray) partners = cooccur_partners(test_task, twins->postings, ranking, word,
                                                  measure, least_both, 0, UINT32_MAX, &total);
    assert_task_ok();
    for (uint32_t other = 0; other < twins->postings->word_count; other++)
        expected_total +=
            other != word && reference_together(&twins->reference, word, other).both >= least_both;
    cr_assert(total == expected_total && partners->len == total);

    double before = INFINITY;
    for (uint32_t i = 0; i < total; i++) {
        const Partner *partner = &g_array_index(partners, Partner, i);
        Together expected = reference_together(&twins->reference, word, partner->word);
        double value = ((double[]){expected.both, expected.jaccard, expected.phi})[measure];
        double actual =
            cooccur_measure(twins->postings, measure, word, partner->word, partner->both);
        if (isnan(value) && isnan(actual))
            value = actual = 0;
        bool out_of_rank = measure == MEASURE_BOTH && i > 0 && value == before &&
                           ranking->ranks[partner[-1].word] >= ranking->ranks[partner->word];
        if (partner->both != expected.both || partner->word == word || out_of_rank ||
            !(fabs(actual - value) < 1e-9) || value > before + 1e-6)
            cr_assert_fail("partner %u of word %u is wrong", i, word);
        before = value;
    }
}

Test(cooccur, pairs_and_partners_agree_with_the_reference)
{
    const uint32_t document_counts[] = {test_size(1500, 5), 30, 1};
    for (uint32_t i = 0; i < G_N_ELEMENTS(document_counts) && i < test_size(3, 1); i++) {
        g_auto(Twins) twins =
            random_twins(test_size(4000, 12), document_counts[i], test_size(900, 9));
        for (uint32_t word = 0; word < twins.postings->word_count; word += 97) {
            uint32_t other = random_below(twins.postings->word_count);
            cr_assert_eq(cooccur_pair(test_task, twins.postings, word, other),
                         reference_together(&twins.reference, word, other).both);
            check_partners(&twins, word, MEASURE_PHI, 1);
            if (test_size(1, 0)) {
                check_partners(&twins, word, MEASURE_JACCARD, 1);
                check_partners(&twins, word, MEASURE_BOTH, 2);
            }
        }
    }
}

static void check_matrix(const Twins *twins, uint32_t row_count, uint32_t column_count)
{
    g_autofree uint32_t *words = g_new0(uint32_t, row_count + column_count);
    for (uint32_t i = 0; i < row_count + column_count; i++)
        words[i] = i == 1 ? NO_ID : random_below(twins->postings->word_count);
    WordList rows = {words, row_count}, columns = {words + row_count, column_count};
    g_autofree uint32_t *matrix = cooccur_matrix(test_task, twins->postings, rows, columns);
    assert_task_ok();
    for (uint32_t cell = 0; cell < row_count * column_count; cell += 1 + random_below(8)) {
        uint32_t word = rows.words[cell / column_count], other = columns.words[cell % column_count];
        uint32_t both = word == NO_ID ? 0 : reference_together(&twins->reference, word, other).both;
        if (matrix[cell] != both)
            cr_assert_fail("cell %u is %u, not %u", cell, matrix[cell], both);
    }
}

Test(cooccur, the_matrix_is_right_whole_and_in_blocks)
{
    g_auto(Twins) twins = random_twins(test_size(7000, 12), test_size(5000, 5), test_size(400, 9));
    check_matrix(&twins, test_size(150, 4), test_size(70, 9));
    if (test_size(0, 1))
        return;
    /* Less than the counts alone would take, and than the bits of one block. */
    device_set_memory_budget(test_task->device, device_memory_used(test_task->device) + 200000);
    check_matrix(&twins, 300, 270);
}

static void assert_same_postings(const Postings *found, const Postings *expected)
{
    uint32_t word_count = expected->word_count, total = expected->host_starts[word_count];
    cr_assert(found->word_count == word_count && found->document_count == expected->document_count);
    cr_assert_arr_eq(found->host_starts, expected->host_starts, (word_count + 1ul) * 4);
    g_autofree uint32_t *documents = buffer_download(test_task, found->documents, total * 4ul);
    g_autofree uint32_t *wanted = buffer_download(test_task, expected->documents, total * 4ul);
    g_autofree uint32_t *last_word = g_new0(uint32_t, expected->document_count); /* from 1 */
    for (uint32_t word = 0; word < word_count; word++) {
        for (uint32_t at = found->host_starts[word]; at < found->host_starts[word + 1]; at++)
            last_word[wanted[at]] = word + 1;
        for (uint32_t at = found->host_starts[word]; at < found->host_starts[word + 1]; at++) {
            cr_assert_eq(last_word[documents[at]], word + 1);
            last_word[documents[at]] = 0;
        }
    }
}

Test(cooccur, postings_that_followed_the_text_are_those_of_all_of_it)
{
    g_autoptr(Model) following = model_new(test_task, 6), at_once = model_new(test_task, 6);
    for (uint32_t turn = 1; turn <= 4; turn++) {
        g_autoptr(Batch) batch = random_batch(test_size(200, 5), 1, 8, 20 * turn);
        for (uint32_t sentence = 0; sentence < batch->sentence_count; sentence++)
            batch->documents[sentence] = sentence / 3;
        batch->first_document_key = turn <= 2 ? "goes on" : NULL;
        model_add(test_task, following, batch);
        model_add(test_task, at_once, batch);
        batch->first_document_key = NULL;
        model_postings(test_task, following);
    }
    const Postings *found = model_postings(test_task, following);
    const Postings *expected = model_postings(test_task, at_once);
    assert_task_ok();
    assert_same_postings(found, expected);
}
