/* Times the context model that `learn` would give this corpus on this device: a step of training,
 * and scoring. Multiply-adds are those of the products alone, so all else lowers the share. */
#include "daemon/learn/context/gradients.h"
#include "daemon/learn/context/plan.h"
#include "daemon/learn/context/training.h"
#include "tests/bench/bench.h"

enum { RUNS = 5, STEPS = 32, CLASSES = 50 };
static const float RATE = 1e-3F;

typedef struct {
    Task *task;
    ContextModel *model;
    Stream *stream;
    Buffer *groups;
    uint32_t batch, scored_places;
} Workload;

static double time_step(void *context)
{
    const Workload *work = context;
    Task *task = work->task;
    g_autoptr(Gradients) gradients = gradients_new(task, &work->model->network, work->batch);
    if (!task_finish(task))
        return 0;
    gint64 start = g_get_monotonic_time();
    for (uint32_t step = 0; step < STEPS; step++) {
        uint32_t first = 1 + step * work->batch % (work->stream->length - work->batch);
        gradients_find(task, gradients, work->model->words, work->stream, work->groups, first,
                       step);
        gradients_step(task, gradients, RATE, 0);
    }
    return seconds_since(task, start) / STEPS;
}

static double time_scoring(void *context)
{
    const Workload *work = context;
    g_autofree float *bits = g_new0(float, work->scored_places);
    gint64 start = g_get_monotonic_time();
    network_add_bits(work->task, &work->model->network, work->model->words, work->stream,
                     (Reading){.count = work->scored_places}, bits);
    return seconds_since(work->task, start);
}

static void add_row(cJSON *report, const char *name, double seconds, uint32_t places,
                    double multiply_adds_a_place)
{
    cJSON *row = cJSON_AddObjectToObject(report, name);
    cJSON_AddNumberToObject(row, "seconds", seconds);
    cJSON_AddNumberToObject(row, "places", places);
    cJSON_AddNumberToObject(row, "multiply_adds", places * multiply_adds_a_place);
}

static void add_shape(cJSON *report, const Network *network)
{
    const Shape *shape = &network->shape;
    int sides[MAX_LAYERS + 1];
    for (uint32_t layer = 0; layer <= shape->layers; layer++)
        sides[layer] = (int)shape_side(shape, layer);
    cJSON_AddItemToObject(report, "sides", cJSON_CreateIntArray(sides, (int)shape->layers + 1));
    cJSON_AddNumberToObject(report, "width", shape->width);
    cJSON_AddNumberToObject(report, "candidates", shape->candidates);
    cJSON_AddNumberToObject(report, "table_rows", network->table_rows);
}

static void measure(const TaggedText *text, const Plan *plan, Workload *work, cJSON *report)
{
    Task *task = work->task;
    g_autoptr(Stream) stream = stream_new(task, work->model->words, text->counts, text->passage);
    g_autoptr(Buffer) groups = tagged_text_groups(task, text);
    if (!stream)
        return;
    work->stream = stream;
    work->groups = groups;
    work->batch = MIN(plan->batch, stream->length - 1);
    work->scored_places = MIN(4 * STEPS * plan->batch, stream->length - 1);

    const Shape *shape = &plan->shape;
    double forward = (double)shape_weights_before(shape, shape->layers) +
                     (double)shape->width * shape->candidates;
    add_shape(report, &work->model->network);
    cJSON_AddNumberToObject(report, "steps_a_round", plan_steps(plan, text->passage->token_count));
    cJSON_AddBoolToObject(report, "is_gpu", device_info(task->device)->is_gpu);
    cJSON_AddBoolToObject(report, "is_tensor", matrix_product_method(task) == BY_TENSOR_UNITS);
    add_row(report, "scoring", median_seconds(time_scoring, work, RUNS), work->scored_places,
            forward);
    /* The way back has two products for each one forward. */
    add_row(report, "step", median_seconds(time_step, work, RUNS), work->batch, 3 * forward);
}

void bench_network(Task *task, const Counts *counts, cJSON *report)
{
    const Corpus *corpus = counts->corpus;
    Plan plan = plan_for(corpus->token_count, device_info(task->device)->is_gpu);
    uint64_t sentences = (uint64_t)corpus->sentence_count * plan.text_tokens / corpus->token_count;
    g_autoptr(Passage) passage = passage_distinct(task, counts, MIN(sentences, UINT32_MAX));
    if (!passage || passage->sentence_count == 0)
        return;
    g_autoptr(Classes) classes =
        classes_learn(task, counts, &(ClassRequest){.class_count = CLASSES});
    if (!classes)
        return;
    g_autoptr(Buffer) tags = classes_tag(task, counts, classes, passage);
    TaggedText text = {counts, passage, classes, tags};
    Training training = {.shape = plan.shape, .batch = plan.batch, .steps = STEPS, .rate = RATE};
    g_autoptr(ContextModel) model = context_train(task, &text, &training);
    if (model)
        measure(&text, &plan, &(Workload){.task = task, .model = model}, report);
}
