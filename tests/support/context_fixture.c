#include "tests/support/context_fixture.h"

#include "tests/support/class_fixture.h"

static void scatter_weights(ContextFixture *fixture)
{
    ContextModel *context = fixture->context;
    size_t count = network_size(&context->network);
    fixture->reference.weights = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        context->weights[i] = weight_of((float)g_rand_double_range(test_random, -0.3, 0.3));
        fixture->reference.weights[i] = weight_value(context->weights[i]);
    }
    network_clear(&context->network);
    network_upload(test_task, &context->network, context->weights);
}

ContextFixture context_fixture_new(uint32_t sentence_count)
{
    static const Shape shape = {
        .reach = 2, .width = 32, .hidden = 32, .layers = 3, .candidates = 32, .buckets = 16};
    g_autofree char *lines = spelled_text(sentence_count, 30);
    ContextFixture fixture = {.batch = batch_of_lines(lines)};
    fixture.model = model_of_batch(fixture.batch);
    const Counts *counts = fixture.model->counts;
    g_autofree uint32_t *map = g_new(uint32_t, counts->vocabulary->word_count);
    for (uint32_t word = 0; word < counts->vocabulary->word_count; word++)
        map[word] = word % FIXTURE_CLASSES;
    fixture.classes = classes_from_map(test_task, counts, map, FIXTURE_CLASSES, NULL, true);
    fixture.passage = passage_from_corpus(test_task, counts, 0, counts->corpus->sentence_count);
    fixture.tags = classes_tag(test_task, counts, fixture.classes, fixture.passage);
    fixture.text = (TaggedText){counts, fixture.passage, fixture.classes, fixture.tags};
    fixture.context =
        context_train(test_task, &fixture.text, &(Training){.shape = shape, .batch = 32});
    assert_task_ok();
    Stream *stream = fixture.stream =
        stream_new(test_task, fixture.context->words, counts, fixture.passage);
    fixture.reference = (ReferenceNetwork){
        shape.reach,
        shape.width,
        shape.hidden,
        shape.layers,
        .symbols = buffer_download(test_task, stream->symbols, buffer_size(stream->symbols)),
        .cells = download_uints(stream->cells, stream->length)};
    scatter_weights(&fixture);
    assert_task_ok();
    return fixture;
}

void context_fixture_clear(ContextFixture *fixture)
{
    g_free(fixture->reference.weights);
    g_free((Symbol *)fixture->reference.symbols);
    g_free((uint32_t *)fixture->reference.cells);
    stream_free(fixture->stream);
    context_model_unref(fixture->context);
    buffer_free(fixture->tags);
    passage_free(fixture->passage);
    classes_unref(fixture->classes);
    model_free(fixture->model);
    batch_free(fixture->batch);
}

double context_tolerance(void)
{
    return matrix_product_method(test_task) == BY_TENSOR_UNITS ? 0.05 : 0.001;
}
