/* Trains and applies the model of heads. kernels/teach/parts.cl and trees.cl explain it. */
#include "daemon/learn/teach/guidelines.h"
#include "daemon/learn/teach/trees.h"
#include "kernels/teach/templates.h"

enum { EPOCHS = 8, RATE = SCORE_ONE / 12, WEIGHTS_A_TOKEN = 250 };
/* The most cells that a launch takes. */
enum { GPU_CELLS = 1 << 27, CPU_CELLS_A_CORE = 1 << 19 };

/* The kernels of trees.cl, by the lengths of sentence that they take. */
typedef struct {
    const char *weigh, *choose;
    uint32_t group, shortest, longest;
} Width;

enum { LONGEST_NARROW = 48 };
static const Width WIDTHS[] = {
    {"teach/trees.weigh", "teach/trees.choose", TEACH_GROUP, 0, LONGEST_NARROW},
    {"teach/trees.weigh_wide", "teach/trees.choose_wide", WIDE_TEACH_GROUP, LONGEST_NARROW + 1,
     MAX_PARSE_WORDS},
};

Buffer *nodes_describe(Task *task, const Reading *reading, const Buffer *tags)
{
    uint32_t count = reading->token_count;
    Buffer *nodes = buffer_new(task, count * sizeof(uint32_t[NODE_SIZE]));
    launch(task, "teach/nodes.describe_nodes", count, reading->device_tokens, count,
           reading->device_words, reading->passage->starts, tags, nodes);
    return nodes;
}

Buffer *nodes_for_epoch(Task *task, const Course *course, uint32_t epoch)
{
    uint32_t count = course->reading->token_count;
    g_autoptr(Buffer) drawn = buffer_new(task, count * sizeof(Guess));
    launch(task, "teach/nodes.draw_tags", count, course->reading->device_tokens, count,
           course->unseen.shares, course->unseen.guesses, course->gold_tags, epoch, drawn);
    return nodes_describe(task, course->reading, drawn);
}

/* The charts of a reading, which are filled for a run of its sentences at a time. */
typedef struct {
    const Reading *reading;
    uint32_t *cell_starts; /* they may wrap around: only differences count */
    uint32_t copies, most_cells;
    Buffer *device_cell_starts, *fits, *scores, *chances;
    uint32_t first, count; /* the run */
} Charts;

static bool has_head(const uint16_t *heads, uint32_t length)
{
    for (uint32_t place = 0; place < length; place++)
        if (heads[place] != NO_HEAD)
            return true;
    return false;
}

/* With `gold` there are two charts for each sentence that has a gold head. */
static Charts charts_new(Task *task, const Reading *reading, const uint16_t *gold)
{
    const Passage *passage = reading->passage;
    const DeviceInfo *device = device_info(task->device);
    Charts charts = {.reading = reading,
                     .cell_starts = g_new0(uint32_t, passage->sentence_count + 1),
                     .copies = gold ? 2 : 1};
    for (uint32_t i = 0; i < passage->sentence_count; i++) {
        uint32_t length = passage_length(passage, i);
        bool is_parsed = length <= MAX_PARSE_WORDS &&
                         (!gold || has_head(gold + passage->host_starts[i], length));
        charts.cell_starts[i + 1] = charts.cell_starts[i] + (is_parsed ? PART_CELLS(length) : 0);
    }
    size_t quick = device->is_gpu ? GPU_CELLS : (size_t)CPU_CELLS_A_CORE * device->compute_units;
    charts.most_cells = MIN(quick, buffer_room(task) / 4 / sizeof(int32_t)) / charts.copies;
    charts.device_cell_starts =
        buffer_from(task, charts.cell_starts, (passage->sentence_count + 1) * sizeof(uint32_t));
    uint8_t fits[TAG_PAIRS];
    guideline_fits(fits);
    charts.fits = buffer_from(task, fits, sizeof fits);
    return charts;
}

static void charts_clear(Charts *charts)
{
    g_free(charts->cell_starts);
    buffer_free(charts->device_cell_starts);
    buffer_free(charts->fits);
    buffer_free(charts->scores);
    buffer_free(charts->chances);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Charts, charts_clear)

static void make_room(Task *task, Buffer **buffer, size_t size)
{
    if (*buffer && buffer_size(*buffer) >= size)
        return;
    buffer_free(*buffer);
    *buffer = buffer_new(task, size);
}

/* Moves on to the next run of sentences before `end`. Returns whether there is one. */
static bool next_run(Task *task, Charts *charts, uint32_t end)
{
    charts->first += charts->count;
    charts->count = 0;
    if (charts->first >= end)
        return false;
    const uint32_t *starts = charts->cell_starts + charts->first;
    do
        charts->count++;
    while (charts->first + charts->count < end &&
           starts[charts->count + 1] - starts[0] <= charts->most_cells);
    size_t size = (size_t)(starts[charts->count] - starts[0]) * charts->copies * sizeof(int32_t);
    make_room(task, &charts->scores, size);
    make_room(task, &charts->chances, size);
    return task_ok(task);
}

static uint32_t run_tokens(const Charts *charts)
{
    const uint32_t *starts = charts->reading->passage->host_starts + charts->first;
    return starts[charts->count] - starts[0];
}

/* The end of the widths that the run needs. A CPU gains nothing by wide groups, but loses little.
 */
static const Width *end_of_widths(const Charts *charts)
{
    const uint32_t *starts = charts->cell_starts + charts->first;
    for (uint32_t i = 0; i < charts->count; i++)
        if (starts[i + 1] - starts[i] > PART_CELLS(LONGEST_NARROW))
            return WIDTHS + G_N_ELEMENTS(WIDTHS);
    return WIDTHS + 1;
}

static void find_chances(Task *task, const Charts *charts, const Weights *weights,
                         const Buffer *nodes, const Buffer *gold)
{
    const Reading *reading = charts->reading;
    launch(task, "teach/parts.score", run_tokens(charts), reading->device_tokens,
           reading->token_count, nodes, charts->first, charts->count, reading->passage->starts,
           charts->device_cell_starts, charts->fits, weights->bits, weights->table, gold,
           charts->scores);
    for (const Width *width = WIDTHS, *end = end_of_widths(charts); width < end; width++)
        launch(task, width->weigh, (size_t)charts->count * charts->copies * width->group,
               charts->first, charts->count, width->shortest, width->longest,
               reading->passage->starts, charts->device_cell_starts, charts->scores,
               charts->chances);
}

void heads_apply(Task *task, const Weights *weights, const Reading *reading, const Buffer *nodes,
                 Buffer *heads, Buffer *shares)
{
    g_auto(Charts) charts = charts_new(task, reading, NULL);
    uint32_t total = reading->passage->sentence_count;
    while (next_run(task, &charts, total)) {
        find_chances(task, &charts, weights, nodes, NULL);
        for (const Width *width = WIDTHS, *end = end_of_widths(&charts); width < end; width++)
            launch(task, width->choose, (size_t)charts.count * width->group, charts.first,
                   charts.count, width->shortest, width->longest, reading->passage->starts,
                   charts.device_cell_starts, charts.scores, charts.chances, heads, shares);
        if (charts.first + charts.count < total)
            task_step(task, "parsing", charts.first + charts.count, total);
    }
}

/* Adds the gradients of the sentences from the end of the last run to `end`. */
static void learn_batch(Task *task, Charts *charts, uint32_t end, const Buffer *nodes,
                        const Buffer *gold, Learner *learner)
{
    const Reading *reading = charts->reading;
    while (next_run(task, charts, end)) {
        find_chances(task, charts, &learner->weights, nodes, gold);
        launch(task, "teach/parts.learn", run_tokens(charts), reading->device_tokens,
               reading->token_count, nodes, charts->first, charts->count, reading->passage->starts,
               charts->device_cell_starts, charts->fits, learner->weights.bits, charts->chances,
               learner->gradients, learner->touched);
    }
}

Weights heads_train(Task *task, const Course *course)
{
    const Lesson *lesson = course->lesson;
    Schedule schedule = schedule_for(lesson->attached, EPOCHS, RATE);
    g_auto(Learner) learner = learner_new(task, (uint64_t)lesson->attached * WEIGHTS_A_TOKEN, 0);
    g_autoptr(Buffer) gold =
        buffer_from(task, lesson->heads, lesson->token_count * sizeof(uint16_t));
    g_auto(Charts) charts = charts_new(task, course->reading, lesson->heads);
    for (uint32_t epoch = 0; epoch < schedule.epochs && task_ok(task); epoch++) {
        g_autoptr(Buffer) nodes = nodes_for_epoch(task, course, epoch);
        charts.first = charts.count = 0;
        for (uint64_t batch = 0; batch < schedule.batches; batch++) {
            learn_batch(task, &charts, lesson->sentence_count * (batch + 1) / schedule.batches,
                        nodes, gold, &learner);
            learner_step(task, &learner, schedule_rate(schedule, epoch));
            task_step(task, "teaching heads", epoch * schedule.batches + batch,
                      (uint64_t)schedule.epochs * schedule.batches);
        }
    }
    return learner_finish(task, &learner);
}
