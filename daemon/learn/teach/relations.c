/* Trains and applies the classifier of relations. It trains on the gold arcs. */
#include "daemon/learn/teach/examples.h"
#include "daemon/learn/teach/guidelines.h"
#include "daemon/learn/teach/trees.h"
#include "kernels/teach/templates.h"

enum { EPOCHS = 12, RATE = SCORE_ONE * 3 / 10, WEIGHTS_A_TOKEN = 500 };
enum { RELATION_FEATURES = TEMPLATE_COUNT(RELATION_TEMPLATES) };

/* The arcs of a reading. */
typedef struct {
    const Reading *reading;
    const Buffer *nodes, *heads, *usual;
} Arcs;

static Buffer *usual_relations(Task *task, const char *const *names)
{
    uint8_t usual[TAG_PAIRS];
    guideline_relations(names, usual);
    return buffer_from(task, usual, sizeof usual);
}

static void describe(Task *task, Arcs arcs, uint32_t first, uint32_t bits, Examples *examples)
{
    launch(task, "teach/nodes.describe_arcs", examples->count, arcs.reading->device_tokens,
           arcs.reading->token_count, arcs.reading->passage->starts, arcs.nodes, arcs.heads, first,
           examples->count, arcs.usual, examples->label_count, bits, examples->features,
           examples->biases);
}

Weights relations_train(Task *task, const Course *course)
{
    const Lesson *lesson = course->lesson;
    uint32_t count = lesson->token_count;
    Schedule schedule = schedule_for(lesson->related, EPOCHS, RATE);
    g_auto(Learner) learner = learner_new(task, (uint64_t)lesson->related * WEIGHTS_A_TOKEN, 0);
    g_auto(Examples) examples =
        examples_new(task, count, RELATION_FEATURES, g_strv_length(lesson->relation_names));
    g_autoptr(Buffer) usual = usual_relations(task, (const char *const *)lesson->relation_names);
    g_autoptr(Buffer) heads = buffer_from(task, lesson->heads, count * sizeof(uint16_t));
    g_autoptr(Buffer) gold = buffer_from(task, lesson->relations, count);
    for (uint32_t epoch = 0; epoch < schedule.epochs && task_ok(task); epoch++) {
        g_autoptr(Buffer) nodes = nodes_for_epoch(task, course, epoch);
        describe(task, (Arcs){course->reading, nodes, heads, usual}, 0, learner.weights.bits,
                 &examples);
        for (uint32_t batch = 0; batch < schedule.batches; batch++) {
            examples_learn(task, &examples, (Selection){batch, schedule.batches}, gold, epoch + 1,
                           &learner);
            learner_step(task, &learner, schedule_rate(schedule, epoch));
            if (batch % BATCHES_A_STEP == 0)
                task_step(task, "teaching relations", epoch, schedule.epochs);
        }
    }
    return learner_finish(task, &learner);
}

Buffer *relations_apply(Task *task, const Weights *weights, const char *const *names,
                        const Reading *reading, const Buffer *nodes, const Buffer *heads)
{
    uint32_t count = reading->token_count, label_count = g_strv_length((char **)names);
    Buffer *guesses = buffer_new(task, count * sizeof(Guess));
    g_autoptr(Buffer) usual = usual_relations(task, names);
    uint32_t most = MIN(count, examples_that_fit(task, RELATION_FEATURES, label_count));
    g_auto(Examples) examples = examples_new(task, most, RELATION_FEATURES, label_count);
    for (uint32_t first = 0; first < count && task_ok(task); first += most) {
        examples.count = MIN(most, count - first);
        describe(task, (Arcs){reading, nodes, heads, usual}, first, weights->bits, &examples);
        examples_classify(task, &examples, weights, first, guesses, NULL);
    }
    return guesses;
}
