/* Trains a context model, from random weights or from those of a standing one.
 *
 * The text's first places are held out. A batch is a run of the others, which is as good as a
 * random choice of sentences, since the sentences are in no order. */
#include <math.h>
#include <string.h>

#include "daemon/learn/context/gradients.h"
#include "daemon/learn/context/training.h"

enum {
    HELD_OUT_PART = 50, /* one place in so many */
    FEWEST_HELD_OUT = 200,
    MOST_HELD_OUT = 1 << 16,
    HELD_OUT_DRAWS = 4, /* of the candidates: one alone could hide what a round has gained */
    /* Adam's estimates start at 0, so the rate rises over the first steps. */
    RISING_STEPS = 20,
    GPU_STEPS_A_WAIT = 16, /* a CPU lets other requests in after each */
};
/* The table's first weights are within this of 0. */
static const float TABLE_SPREAD = 0.1F;
/* Weights that no gradient holds up fade, so that the network learns less of its text by heart. */
static const float WEIGHT_DECAY = 0.1F;

static void fill_at_random(Weight *weights, size_t first, size_t end, float spread, uint32_t seed)
{
    for (size_t i = first; i < end; i++) {
        int32_t random = (int32_t)mix64(PAIR_KEY(seed, i));
        weights[i] = weight_of((float)random * 0x1p-31F * spread);
    }
}

static void start_at_random(ContextModel *model, uint32_t seed)
{
    const Shape *shape = &model->network.shape;
    for (uint32_t i = 0; i < shape->layers; i++)
        fill_at_random(model->weights, shape_weights_before(shape, i),
                       shape_weights_before(shape, i + 1), 1 / sqrtf((float)shape_side(shape, i)),
                       seed);
    fill_at_random(model->weights, shape_weights_before(shape, shape->layers),
                   network_size(&model->network), TABLE_SPREAD, seed);
}

/* For each group of the new words, the standing one that it has most tokens in common with. */
static void match_groups(const ContextWords *words, const ContextWords *standing, uint32_t *matches)
{
    g_autofree uint64_t *common = g_new0(uint64_t, (size_t)CONTEXT_GROUPS * CONTEXT_GROUPS);
    for (uint32_t i = BOUNDARY_SYMBOL + 1; i < words->count; i++) {
        uint32_t before = context_words_find(standing, words->hashes[i]);
        if (before != NO_ID)
            common[words->symbols[i].group * CONTEXT_GROUPS + standing->symbols[before].group] +=
                words->list[i].count;
    }
    for (size_t group = 0; group < CONTEXT_GROUPS; group++) {
        const uint64_t *row = common + group * CONTEXT_GROUPS;
        matches[group] = group;
        for (uint32_t other = 0; other < CONTEXT_GROUPS; other++)
            matches[group] = row[other] > row[matches[group]] ? other : matches[group];
    }
}

static void copy_table_row(ContextModel *model, size_t row, const ContextModel *standing,
                           size_t standing_row)
{
    const Shape *shape = &model->network.shape;
    size_t table = shape_weights_before(shape, shape->layers);
    memcpy(model->weights + table + row * shape->width,
           standing->weights + table + standing_row * shape->width, shape->width * sizeof(Weight));
}

/* Words and groups take the weights that they had, wherever they now stand. */
static void start_from(ContextModel *model, const ContextModel *standing)
{
    const Shape *shape = &model->network.shape;
    const ContextWords *words = model->words;
    size_t table = shape_weights_before(shape, shape->layers);
    size_t fixed = table + (size_t)(FIRST_BUCKET_ROW + shape->buckets) * shape->width;
    memcpy(model->weights, standing->weights, fixed * sizeof(Weight));
    for (uint32_t i = 0; i < words->own_count; i++) {
        uint32_t before =
            i == BOUNDARY_SYMBOL ? i : context_words_find(standing->words, words->hashes[i]);
        copy_table_row(model, words->symbols[i].rows[ROW_WORD], standing,
                       before == NO_ID ? SHARED_WORD_ROW
                                       : standing->words->symbols[before].rows[ROW_WORD]);
    }
    uint32_t matches[CONTEXT_GROUPS];
    match_groups(words, standing->words, matches);
    for (uint32_t group = 0; group < CONTEXT_GROUPS; group++) {
        copy_table_row(model, group, standing, matches[group]);
        for (size_t scores = shape_weights_before(shape, shape->layers - 1) + shape->width;
             scores < table; scores += shape_side(shape, shape->layers))
            model->weights[scores + group] = standing->weights[scores + matches[group]];
    }
}

static ContextModel *untrained_model(Task *task, const TaggedText *text, const Training *training)
{
    const ContextModel *standing = training->standing;
    const Classes *classes = text->classes;
    g_autofree uint32_t *groups = context_groups(classes);
    g_autofree uint32_t *word_groups = g_new(uint32_t, classes->word_count);
    for (uint32_t word = 0; word < classes->word_count; word++)
        word_groups[word] = groups[classes->word_classes[word]];

    g_autoptr(ContextModel) model = context_model_new();
    Shape shape = model->network.shape = standing ? standing->network.shape : training->shape;
    model->words =
        context_words_new(task, text->counts, word_groups, shape.buckets, shape.candidates);
    if (!model->words)
        return NULL;
    model->network.table_rows = context_words_table_rows(model->words);
    model->weights = g_new(Weight, network_size(&model->network));
    if (standing)
        start_from(model, standing);
    else
        start_at_random(model, training->seed);
    network_upload(task, &model->network, model->weights);
    uint64_t tokens = text->counts->token_count;
    model->history = standing ? standing->history : (ContextHistory){.first_tokens = tokens};
    model->history.tokens = tokens;
    model->history.trainings++;
    return task_ok(task) ? g_steal_pointer(&model) : NULL;
}

/* How many sentences are held out. */
static uint32_t held_out_sentences(const Passage *passage)
{
    uint32_t wanted = MIN(passage->token_count / HELD_OUT_PART, MOST_HELD_OUT), count = 0;
    while (wanted >= FEWEST_HELD_OUT && passage->host_starts[count] < wanted)
        count++;
    return count;
}

/* The mean surprise, given both sides, of the tokens of the first sentences. */
static double mean_bits(Task *task, const ContextModel *model, const Stream *stream,
                        const Passage *passage, uint32_t sentences)
{
    if (sentences == 0)
        return 0;
    uint32_t count = stream_place(passage, sentences) - 1;
    g_autofree float *bits = g_new0(float, count);
    for (uint32_t draw = 0; draw < HELD_OUT_DRAWS; draw++)
        network_add_bits(task, &model->network, model->words, stream,
                         (Reading){count, .offset = CANDIDATE_UNIT / HELD_OUT_DRAWS * draw}, bits);
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += bits[i];
    return sum / HELD_OUT_DRAWS / passage->host_starts[sentences];
}

static void descend(Task *task, ContextModel *model, const TaggedText *text, const Stream *stream,
                    uint32_t first, const Training *training)
{
    uint32_t length = stream->length - first, batch = MIN(training->batch, length);
    uint32_t seed = (uint32_t)mix64(PAIR_KEY(training->seed, model->history.trainings));
    uint32_t steps_a_wait = device_info(task->device)->is_gpu ? GPU_STEPS_A_WAIT : 1;
    g_autoptr(Buffer) groups = tagged_text_groups(task, text);
    g_autoptr(Gradients) gradients = gradients_new(task, &model->network, batch);
    for (uint32_t step = 0; step < training->steps && task_ok(task); step++) {
        uint32_t start = MIN((seed + (uint64_t)step * batch) % length, length - batch);
        float rise = (float)(step + 1) / RISING_STEPS;
        float fall = 1 - (float)step / (float)training->steps;
        gradients_find(task, gradients, model->words, stream, groups, first + start,
                       (uint32_t)mix64(PAIR_KEY(seed, step)));
        gradients_step(task, gradients, training->rate * MIN(rise, fall), WEIGHT_DECAY);
        if ((step + 1) % steps_a_wait == 0 && task_finish(task))
            task_step(task, "context model", step, training->steps);
    }
}

ContextModel *context_train(Task *task, const TaggedText *text, const Training *training)
{
    g_autoptr(ContextModel) model = task_ok(task) ? untrained_model(task, text, training) : NULL;
    const Passage *passage = text->passage;
    g_autoptr(Stream) stream = model ? stream_new(task, model->words, text->counts, passage) : NULL;
    if (!stream)
        return NULL;
    uint32_t held_out = held_out_sentences(passage);
    model->history.bits_before = mean_bits(task, model, stream, passage, held_out);
    descend(task, model, text, stream, stream_place(passage, held_out), training);

    /* The model in use is the model in store, with its weights rounded. */
    network_download(task, &model->network, model->weights);
    network_clear(&model->network);
    network_upload(task, &model->network, model->weights);
    model->history.bits = mean_bits(task, model, stream, passage, held_out);
    return task_ok(task) ? g_steal_pointer(&model) : NULL;
}
