/* The words' edges, the tables over their classes, and the moves between classes. */
#include <math.h>

#include "tests/support/class_fixture.h"

DEVICE_SUITE(class_exchange);

/* How often each two ranks are neighbours, in a matrix like the reference's. */
static uint32_t *count_neighbours(const ClassFixture *fixture)
{
    const Batch *batch = fixture->batch;
    size_t boundary = fixture->words.word_count, side = boundary + 1;
    g_autofree uint32_t *ids = batch_word_ids(batch, fixture->model->counts);
    uint32_t *counts = g_new0(uint32_t, side * side);
    for (const uint32_t *start = batch->sentence_starts;
         start < batch->sentence_starts + batch->sentence_count; start++) {
        size_t left = boundary;
        for (uint32_t token = start[0]; token <= start[1]; token++) {
            size_t right = token < start[1] ? fixture->facts->ranking->ranks[ids[token]] : boundary;
            counts[left * side + right] += left != right;
            left = right;
        }
    }
    return counts;
}

Test(class_exchange, edges_are_the_damped_bigrams)
{
    g_auto(ClassFixture) fixture = class_fixture_new(3, false);
    const WordFacts *facts = fixture.facts;
    uint32_t side = facts->word_count + 1, count = facts->edge_starts[side - 1];
    g_autofree uint32_t *seen = count_neighbours(&fixture);
    g_autofree ClassEdge *edges = buffer_download(test_task, facts->edges, count * sizeof *edges);
    g_autofree uint32_t *totals = download_uints(facts->totals, 2UL * facts->word_count);

    for (uint32_t word = 0; word < facts->word_count; word++) {
        g_autofree uint32_t *found = g_new0(uint32_t, 2UL * side);
        for (uint32_t at = facts->edge_starts[word]; at < facts->edge_starts[word + 1]; at++) {
            cr_assert(edges[at].word == word && edges[at].connector < 2 * side);
            found[edges[at].connector] += edges[at].weight;
        }
        uint32_t sums[2] = {0};
        for (uint32_t connector = 0; connector < 2 * side; connector++) {
            uint32_t other = connector / 2, is_right = connector % 2;
            double wanted =
                reference_damped(seen[is_right ? word * side + other : other * side + word]);
            cr_assert_float_eq(found[connector], wanted, 0.5 + 1e-4 * wanted);
            sums[is_right] += found[connector];
        }
        cr_assert_arr_eq(totals + 2UL * word, sums, sizeof sums);
    }
}

static void assert_contexts_agree(const ClassFixture *fixture)
{
    const ReferenceWords *words = &fixture->words;
    size_t stride = fixture->exchange->stride;
    g_autofree uint32_t *table =
        download_uints(fixture->exchange->contexts, CONTEXT_ROWS(stride) * stride);
    for (uint32_t class_id = 0; class_id < words->class_count; class_id++) {
        for (size_t is_right = 0; is_right < 2; is_right++) {
            cr_assert_eq(table[TOTAL_ROW(stride, is_right) * stride + class_id],
                         reference_context(words, class_id, is_right, NO_ID));
            for (uint32_t other = 0; other < words->class_count + 2; other++)
                cr_assert_eq(table[CONTEXT_ROW(stride, is_right, other) * stride + class_id],
                             reference_context(words, class_id, is_right, other));
        }
    }
}

static void assert_features_agree(const ClassFixture *fixture)
{
    const ReferenceWords *words = &fixture->words;
    size_t stride = fixture->exchange->stride, size = buffer_size(fixture->exchange->features);
    g_autofree uint32_t *table = buffer_download(test_task, fixture->exchange->features, size);
    g_autofree uint32_t *wanted = g_malloc0(size);
    for (uint32_t at = 0; at < words->word_count * FEATURE_COUNT; at++) {
        uint32_t value = words->values[at];
        for (uint32_t column = 0; value != NO_ID && column < words->class_count + 2; column++)
            wanted[value * stride + column] =
                reference_sharers(words, column == words->class_count ? NO_ID : column,
                                  at % FEATURE_COUNT, value, NO_ID);
    }
    cr_assert_arr_eq(table, wanted, size);
}

static void assert_relatives_agree(const ClassFixture *fixture)
{
    const ReferenceWords *words = &fixture->words;
    uint32_t count = words->word_count * RELATIVE_COUNT, related = 0;
    g_autofree uint32_t *relatives = download_uints(fixture->facts->relatives, count);
    for (uint32_t at = 0; at < count; at++) {
        uint32_t kind = at % RELATIVE_COUNT, word = at / RELATIVE_COUNT;
        uint32_t first_row = fixture->facts->row_count + kind * fixture->exchange->stride;
        related += relatives[at] != NO_ID;
        cr_assert_eq(words->values[word * FEATURE_COUNT + FEATURE_RELATIVE + kind],
                     relatives[at] == NO_ID ? NO_ID : first_row + words->classes[relatives[at]]);
    }
    cr_assert_gt(related, 0);
}

Test(class_exchange, tables_agree_with_the_reference)
{
    const uint32_t class_counts[] = {2, 14, 15, 40};
    for (uint32_t i = 0; i < test_size(4, 1); i++) {
        g_auto(ClassFixture) fixture = class_fixture_new(class_counts[i], true);
        assert_contexts_agree(&fixture);
        assert_features_agree(&fixture);
        assert_relatives_agree(&fixture);
    }
}

static float gain_of_key(uint64_t key)
{
    union {
        uint32_t bits;
        float gain;
    } ordered = {key >> 63 ? (uint32_t)(key >> 32) & 0x7fffffff : ~(uint32_t)(key >> 32)};
    return ordered.gain;
}

/* Fills `gains`, and returns how far the kernel's estimate of x log x may be from them. */
static double reference_gains(const ReferenceWords *words, uint32_t word, Sweep sweep,
                              double *gains)
{
    double evidence = 0;
    for (uint32_t other = 0; other <= words->word_count; other++)
        evidence += *reference_weight(words, other, word) / WEIGHT_UNIT;
    for (uint32_t class_id = 0; class_id < words->class_count; class_id++)
        gains[class_id] =
            reference_likelihood(words, word, class_id) +
            sweep.spelling_weight * pow(evidence, 0.2) *
                reference_spelling_fit(words, word, class_id) +
            sweep.pull * pow(evidence, 0.22) * reference_size_fit(words, word, class_id) +
            (class_id == words->classes[word]) * sweep.inertia * evidence +
            sweep.temperature * pow(evidence, 0.25) * reference_noise(sweep.seed, word, class_id);
    return 0.01 + 0.17 * evidence;
}

/* `bests` has the best of each CLASS_LANES classes. Gains are known up to a constant. */
static void assert_best_move(const ReferenceWords *words, uint32_t word, Sweep sweep,
                             const uint64_t *bests, uint32_t target)
{
    g_autofree double *gains = g_new0(double, words->class_count);
    double tolerance = reference_gains(words, word, sweep, gains);
    double constant = gain_of_key(bests[0]) - gains[~(uint32_t)bests[0]];
    bool is_alone = words->classes[word] < words->class_count &&
                    reference_sharers(words, words->classes[word], FEATURE_ANY, 0, word) == 0;
    cr_assert(target < words->class_count && (!is_alone || target == words->classes[word]));
    for (uint32_t class_id = 0; class_id < words->class_count; class_id++) {
        uint64_t key = bests[class_id / CLASS_LANES];
        uint32_t best = ~(uint32_t)key;
        cr_assert(best < words->class_count && best / CLASS_LANES == class_id / CLASS_LANES);
        cr_assert_float_eq(gain_of_key(key) - constant, gains[best], tolerance, "word %u: %f, %f",
                           word, gain_of_key(key) - constant, gains[best]);
        cr_assert_geq(gains[best], gains[class_id] - tolerance);
        cr_assert(is_alone || gains[target] >= gains[class_id] - tolerance);
    }
}

static uint32_t chosen_class(const ReferenceWords *words, uint32_t word, const uint64_t *bests,
                             size_t parts)
{
    uint64_t best = 0;
    for (size_t part = 0; part < parts; part++)
        best = MAX(best, bests[part]);
    uint32_t present = words->classes[word];
    bool is_alone = present < words->class_count &&
                    reference_sharers(words, present, FEATURE_ANY, 0, word) == 0;
    return is_alone ? present : ~(uint32_t)best;
}

typedef struct {
    uint32_t moved, turned_away;
} Moves;

static void check_band(ClassFixture *fixture, uint32_t first, uint32_t end, Sweep sweep,
                       Moves *moves)
{
    const ReferenceWords *words = &fixture->words;
    size_t parts = fixture->exchange->stride / CLASS_LANES;
    exchange_move_band(test_task, fixture->exchange, first, end, sweep);
    g_autofree uint64_t *bests =
        buffer_download(test_task, fixture->exchange->bests, (end - first) * parts * 8);
    g_autofree uint32_t *after = download_uints(fixture->exchange->classes, words->word_count);
    g_autofree uint32_t *chosen = g_memdup2(words->classes, words->word_count * sizeof *chosen);
    g_autofree uint32_t *newcomers = g_new0(uint32_t, words->class_count + 2);
    for (uint32_t word = first; word < end; word++) {
        chosen[word] = chosen_class(words, word, bests + (word - first) * parts, parts);
        assert_best_move(words, word, sweep, bests + (word - first) * parts, chosen[word]);
        newcomers[chosen[word]] += chosen[word] != words->classes[word];
    }
    for (uint32_t word = 0; word < words->word_count; word++) {
        uint32_t present = words->classes[word], target = chosen[word];
        uint32_t size = reference_sharers(words, target, FEATURE_ANY, 0, NO_ID);
        bool is_admitted = present >= words->class_count ||
                           reference_is_admitted(sweep.seed, word, size, newcomers[target]);
        cr_assert_eq(after[word], is_admitted ? target : present);
        moves->moved += after[word] != present;
        moves->turned_away += after[word] != target;
    }
    class_fixture_follow(fixture);
    assert_contexts_agree(fixture);
    assert_features_agree(fixture);
}

static void check_sweep(ClassFixture *fixture, Sweep sweep)
{
    uint32_t word_count = fixture->words.word_count;
    Moves moves = {0};
    for (uint32_t first = 0, end; first < word_count; first = end) {
        end = MIN(4 * first + 3, word_count);
        check_band(fixture, first, end, sweep, &moves);
    }
    cr_assert_gt(moves.moved, word_count / 4);
}

static void check_bands(uint32_t class_count, bool has_gaps, Sweep sweep)
{
    g_auto(ClassFixture) fixture = class_fixture_new(class_count, has_gaps);
    check_sweep(&fixture, sweep);
}

Test(class_exchange, each_word_takes_its_best_class)
{
    check_bands(test_size(40, 5), false, (Sweep){.spelling_weight = 1, .pull = 1});
}

Test(class_exchange, context_alone_decides_without_spelling)
{
    check_bands(test_size(20, 3), true, (Sweep){0});
}

Test(class_exchange, heat_adds_seeded_noise)
{
    check_bands(18, true,
                (Sweep){.spelling_weight = 0.6F, .pull = 0.3F, .temperature = 2, .seed = 7});
}

Test(class_exchange, inertia_favours_the_present_class)
{
    check_bands(test_size(20, 4), true, (Sweep){.spelling_weight = 1, .pull = 1, .inertia = 0.4F});
}

Test(class_exchange, a_class_turns_away_more_newcomers_than_it_has_places)
{
    g_auto(ClassFixture) fixture = class_fixture_new(test_size(40, 9), false);
    Moves moves = {0};
    check_band(&fixture, 0, fixture.words.word_count, (Sweep){.pull = 50}, &moves);
    cr_assert(moves.moved > 0 && moves.turned_away > moves.moved);
}

Test(class_exchange, a_guide_is_one_more_feature)
{
    g_auto(ClassFixture) fixture = class_fixture_new(test_size(20, 5), false);
    uint32_t word_count = fixture.words.word_count;
    g_autofree uint32_t *guides = g_new0(uint32_t, word_count);
    for (uint32_t word = 0; word < word_count; word++)
        guides[word] = random_below(3);
    exchange_guide(test_task, fixture.exchange, guides);
    class_fixture_follow(&fixture);
    const uint32_t *values = fixture.words.values + FEATURE_GUIDE;
    for (size_t word = 0; word < word_count; word++)
        cr_assert_eq(values[word * FEATURE_COUNT] - values[0], guides[word] - guides[0]);
    cr_assert_neq(values[0], NO_ID);
    assert_features_agree(&fixture);
    check_sweep(&fixture, (Sweep){.spelling_weight = 1, .pull = 1});
}

Test(class_exchange, completing_moves_only_the_words_without_a_class)
{
    g_auto(ClassFixture) fixture = class_fixture_new(6, true);
    g_autofree uint32_t *before = exchange_classes(test_task, fixture.exchange);
    exchange_complete(test_task, fixture.exchange);
    class_fixture_follow(&fixture);
    for (uint32_t word = 0; word < fixture.words.word_count; word++) {
        cr_assert_lt(fixture.words.classes[word], 6);
        cr_assert(before[word] == NO_ID || before[word] == fixture.words.classes[word]);
    }
    assert_contexts_agree(&fixture);
    assert_features_agree(&fixture);
    assert_relatives_agree(&fixture);
}
