#include <math.h>
#include <string.h>

#include "daemon/learn/context/gradients.h"
#include "tests/support/class_fixture.h"
#include "tests/support/context_fixture.h"

DEVICE_SUITE(context_network);

static void skip_race_check(void)
{
    if (!test_size(1, 0))
        cr_skip_test("the tests of gradients and steps run the same kernels");
}

/* The reference gets the pass's candidates. The caller frees the result, which holds them. */
static GPtrArray *follow_candidates(ContextFixture *fixture, const Pass *pass)
{
    GPtrArray *held = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(held, download_uints(pass->candidates, pass->candidate_count));
    g_ptr_array_add(held, download_uints(pass->biases, pass->candidate_count));
    fixture->reference.candidate_count = pass->candidate_count;
    fixture->reference.candidates = held->pdata[0];
    fixture->reference.biases = held->pdata[1];
    return held;
}

Test(context_network, a_stream_holds_the_text_with_strangers_by_their_spelling)
{
    skip_race_check();
    g_auto(ContextFixture) fixture = context_fixture_new(40);
    const ContextWords *words = fixture.context->words;
    const Counts *counts = fixture.model->counts;
    g_autofree char *lines = g_strdup_printf("%s Zqing zqing\nzq\n", words->list[1].folded);
    g_autoptr(Batch) batch = batch_of_lines(lines);
    g_autoptr(Passage) passage = passage_from_batch(test_task, counts, batch, 0, 2);
    g_autoptr(Stream) stream = stream_new(test_task, words, counts, passage);
    cr_assert_eq(stream->length, 7);
    g_autofree uint32_t *cells = download_uints(stream->cells, 7);
    g_autofree Symbol *symbols =
        buffer_download(test_task, stream->symbols, (words->count + 3) * sizeof(Symbol));

    cr_assert(cells[0] == BOUNDARY_CELL && cells[4] == BOUNDARY_CELL && cells[6] == BOUNDARY_CELL);
    cr_assert_eq(cells[1], CELL(1, CELL_FIRST));
    const struct {
        uint32_t place, token, letter_case;
        const char *folded;
    } strangers[] = {{2, 1, CELL_CAPITALISED, "zqing"},
                     {3, 2, CELL_LOWER_CASE, "zqing"},
                     {5, 3, CELL_FIRST, "zq"}};
    for (size_t i = 0; i < G_N_ELEMENTS(strangers); i++) {
        uint32_t cell = cells[strangers[i].place];
        Symbol expected = context_words_stranger(words, strangers[i].folded);
        cr_assert_eq(CELL_CASE(cell), strangers[i].letter_case);
        cr_assert_eq(buffer_uint(test_task, stream->tokens, strangers[i].place),
                     strangers[i].token);
        cr_assert_arr_eq(&symbols[CELL_SYMBOL(cell)], &expected, sizeof expected);
    }
}

/* Over all offsets, the drawn words' odds must sum to the counts of all words. */
Test(context_network, candidates_stand_for_all_words)
{
    skip_race_check();
    g_auto(ContextFixture) fixture = context_fixture_new(200);
    const ContextWords *words = fixture.context->words;
    g_autoptr(Pass) pass = pass_new(test_task, &fixture.context->network, 1, 32);
    cr_assert_gt(words->count, 32);
    uint32_t draws = 200;
    double drawn = 0, all = 0;
    for (uint32_t draw = 0; draw < draws; draw++) {
        pass_draw_candidates(test_task, pass, words, CANDIDATE_UNIT / draws * draw);
        g_autoptr(GPtrArray) held = follow_candidates(&fixture, pass);
        const uint32_t *symbols = held->pdata[0];
        for (uint32_t i = 0; i < 32 && symbols[i] != NO_ID; i++) {
            cr_assert(i == 0 || symbols[i] > symbols[i - 1]);
            drawn += exp2f(fixture.reference.biases[i]) / (double)draws;
        }
    }
    for (uint32_t symbol = 0; symbol < words->count; symbol++)
        all += (double)words->list[symbol].count;
    assert_near(drawn, all, all * 0.05);
}

Test(context_network, surprises_agree_with_the_reference)
{
    skip_race_check();
    g_auto(ContextFixture) fixture = context_fixture_new(60);
    const ContextModel *context = fixture.context;
    const Passage *passage = fixture.passage;
    g_autoptr(Pass) pass = pass_new(test_task, &context->network, 1, 32);
    pass_draw_candidates(test_task, pass, context->words, CANDIDATE_UNIT / 2);
    g_autoptr(GPtrArray) held = follow_candidates(&fixture, pass);
    cr_assert(held);
    g_autofree float *surprises =
        context_surprises(test_task, context, fixture.model->counts, passage, SIDES_BOTH);
    assert_task_ok();
    for (uint32_t sentence = 0, token = 0; sentence < passage->sentence_count; sentence++) {
        for (; token < passage->host_starts[sentence + 1]; token++) {
            uint32_t place = token + sentence + 1;
            double bits = reference_word_bits(&fixture.reference, place) +
                          reference_word_bits(&fixture.reference, place | PLACE_HIDES_RIGHT);
            if (token + 1 == passage->host_starts[sentence + 1])
                bits += reference_word_bits(&fixture.reference, (place + 1) | PLACE_HIDES_RIGHT);
            assert_near(surprises[token], bits / 2, context_tolerance() * (1 + bits));
        }
    }
}

static double batch_bits(const ContextFixture *fixture, const uint32_t *places, uint32_t count)
{
    const ReferenceNetwork *network = &fixture->reference;
    g_autofree uint32_t *tokens = download_uints(fixture->stream->tokens, fixture->stream->length);
    g_autofree uint32_t *tags = download_uints(fixture->tags, fixture->passage->token_count);
    double bits = 0, shares[CONTEXT_GROUPS];
    for (uint32_t row = 0; row < count; row++) {
        if (places[row] == NO_ID)
            continue;
        bits += reference_word_bits(network, places[row]);
        reference_group_shares(network, places[row], shares);
        if (network->cells[PLACE_OF(places[row])] != BOUNDARY_CELL)
            bits -= log2(shares[tags[tokens[PLACE_OF(places[row])]]]);
    }
    return bits;
}

/* The device's gradients, in the order of the weights. */
static double *download_gradients(const Gradients *gradients)
{
    const Shape *shape = &gradients->network->shape;
    size_t table = shape_weights_before(shape, shape->layers),
           size = network_size(gradients->network);
    double *all = g_new0(double, size);
    for (uint32_t layer = 0; layer < shape->layers; layer++) {
        size_t first = shape_weights_before(shape, layer);
        size_t count = shape_weights_before(shape, layer + 1) - first;
        g_autofree float *parts = buffer_download(test_task, gradients->layer_gradients[layer],
                                                  gradients->parts * count * sizeof(float));
        for (size_t i = 0; i < gradients->parts * count; i++)
            all[first + i % count] += parts[i];
    }
    g_autofree int32_t *sums = (int32_t *)download_uints(gradients->table_gradients, size - table);
    for (size_t i = 0; i < size - table; i++) {
        size_t column = i % shape->width;
        size_t cell = i - column + column % CHUNK * (shape->width / CHUNK) + column / CHUNK;
        all[table + i] = sums[cell] / (double)GRADIENT_UNIT;
    }
    return all;
}

static Gradients *found_gradients(const ContextFixture *fixture, uint32_t start, uint32_t count)
{
    cr_assert_leq(start + count, fixture->stream->length);
    Gradients *gradients = gradients_new(test_task, &fixture->context->network, count);
    /* Rounding would put a rectifier on the other side of its bend now and then. */
    if (gradients->pass->method == BY_TENSOR_UNITS)
        gradients->pass->method = BY_GROUPS;
    gradients_find(test_task, gradients, fixture->context->words, fixture->stream, fixture->tags,
                   start, 12345);
    assert_task_ok();
    return gradients;
}

/* Along a random direction within each layer, and within the table. */
static void check_gradients(ContextFixture *fixture, uint32_t start, uint32_t count)
{
    const double STEP = 1e-7;
    const Network *network = &fixture->context->network;
    g_autoptr(Gradients) gradients = found_gradients(fixture, start, count);
    g_autoptr(GPtrArray) held = follow_candidates(fixture, gradients->pass);
    cr_assert(held);
    g_autofree uint32_t *places = download_uints(gradients->places, count);
    g_autofree double *found = download_gradients(gradients);
    for (uint32_t layer = 0; layer <= network->shape.layers; layer++) {
        size_t end = layer < network->shape.layers
                         ? shape_weights_before(&network->shape, layer + 1)
                         : network_size(network);
        double before = batch_bits(fixture, places, count), slope = 0, square = 0;
        for (size_t i = shape_weights_before(&network->shape, layer); i < end; i++) {
            double direction = random_below(2) ? 1 : -1;
            fixture->reference.weights[i] += STEP * direction;
            slope += found[i] * direction;
            square += found[i] * found[i];
        }
        cr_assert_gt(square, 1);
        assert_near(slope, (batch_bits(fixture, places, count) - before) / STEP,
                    0.003 * sqrt(square));
    }
}

Test(context_network, gradients_agree_with_differences)
{
    g_auto(ContextFixture) fixture = context_fixture_new(test_size(300, 8));
    check_gradients(&fixture, fixture.stream->length - 20, 20);
    if (test_size(1, 0)) {
        check_gradients(&fixture, 1, 45);
        check_gradients(&fixture, 7, 1024); /* in two parts */
    }
}

Test(context_network, steps_agree_with_the_reference)
{
    const float RATE = 0.01F, DECAY = 2;
    g_auto(ContextFixture) fixture = context_fixture_new(8);
    const Network *network = &fixture.context->network;
    size_t size = network_size(network);
    g_autoptr(Gradients) gradients = found_gradients(&fixture, 1, 20);
    g_autofree double *means = g_new0(double, size), *squares = g_new0(double, size);
    double *expected = fixture.reference.weights;
    for (uint32_t step = 0; step < 2; step++) { /* the second finds the table's gradients 0 */
        g_autofree double *found = download_gradients(gradients);
        gradients_step(test_task, gradients, RATE, DECAY);
        for (size_t i = 0; i < size; i++)
            expected[i] += reference_adam_step(found[i], RATE, &means[i], &squares[i]) -
                           RATE * DECAY * expected[i];
    }
    g_autofree Weight *weights = g_new(Weight, size);
    network_download(test_task, network, weights);
    for (size_t i = 0; i < size; i++)
        if (fabs(weight_value(weights[i]) - expected[i]) > 1e-5 + fabs(expected[i]) / 250)
            cr_assert_fail("weight %zu is %g, not %g", i, weight_value(weights[i]), expected[i]);
}

static GBytes *stored_form(const ContextModel *context)
{
    assert_task_ok();
    g_autoptr(Packer) packer = packer_new();
    context_model_pack(context, packer);
    return packer_finish(packer);
}

static GBytes *trained(const ContextFixture *fixture, uint32_t seed)
{
    Training training = {.shape = fixture->context->network.shape,
                         .batch = 1024,
                         .steps = 8,
                         .rate = 0.01F,
                         .seed = seed};
    g_autoptr(ContextModel) context = context_train(test_task, &fixture->text, &training);
    return stored_form(context);
}

Test(context_network, one_seed_gives_the_same_bits)
{
    skip_race_check();
    g_auto(ContextFixture) fixture = context_fixture_new(400);
    g_autoptr(GBytes) first = trained(&fixture, 1), again = trained(&fixture, 1);
    g_autoptr(GBytes) other = trained(&fixture, 2);
    cr_assert(g_bytes_equal(first, again));
    cr_assert(!g_bytes_equal(first, other));
}

static ContextModel *unpacked(GBytes *stored)
{
    g_autoptr(Message) message = message_decode(stored, 1000, &(Error){0});
    return context_model_unpack(test_task, message_root(message));
}

Test(context_network, the_stored_form_comes_back_whole_or_is_refused)
{
    skip_race_check();
    g_auto(ContextFixture) fixture = context_fixture_new(8);
    g_autoptr(GBytes) stored = stored_form(fixture.context);
    g_autoptr(ContextModel) copy = unpacked(stored);
    g_autoptr(GBytes) again = stored_form(copy);
    cr_assert(g_bytes_equal(stored, again));
    cr_assert_arr_eq(copy->words->symbols, fixture.context->words->symbols,
                     copy->words->count * sizeof(Symbol));

    fixture.context->weights[5] = weight_of(INFINITY);
    g_autoptr(GBytes) infinite = stored_form(fixture.context);
    copy->words->symbols[1].group = CONTEXT_GROUPS;
    g_autoptr(GBytes) ungrouped = stored_form(copy);
    for (int i = 0; i < 2; i++) {
        cr_assert_null(unpacked(i ? infinite : ungrouped));
        cr_assert_eq(test_task->error.code, ERROR_STORE);
        test_task->error = (Error){0};
    }
}

Test(context_network, words_are_drawn_by_their_chances)
{
    enum { WORDS = 300, LIKELY = 299 }; /* in the second slice */
    uint32_t rows = test_size(2000, 4), slices = 2, hits = 0;
    g_autofree float *scores = g_new0(float, (size_t)rows *WORDS), *biases = g_new0(float, WORDS);
    for (size_t row = 0; row < rows; row++)
        scores[row * WORDS + LIKELY] = 3;
    biases[LIKELY] = 1; /* at half the temperature, 256 times as likely as another */
    g_autoptr(Buffer) device_scores = buffer_from(test_task, scores, sizeof(float[WORDS]) * rows);
    g_autoptr(Buffer) device_biases = buffer_from(test_task, biases, sizeof(float[WORDS]));
    g_autoptr(Buffer) found = buffer_new(test_task, sizeof(uint64_t) * rows * slices);
    launch(test_task, "context/forward.draw_words", (size_t)rows * slices, device_scores,
           device_biases, WORDS, WORDS, rows, 2.0F, (uint64_t)7, 0U, found);
    g_autofree uint64_t *bests = buffer_download(test_task, found, buffer_size(found));
    assert_task_ok();
    for (size_t row = 0; row < rows; row++)
        hits += PAIR_RIGHT(MAX(bests[2 * row], bests[2 * row + 1])) == LIKELY;
    assert_near(hits, rows * 256.0 / (256 + WORDS - 1), 2 * sqrt(rows));
}
