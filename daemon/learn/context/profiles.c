#include "daemon/learn/context/profiles.h"

#include <math.h>

/* A label's profile comes from the first places of a sample, in which no word has more than a
 * small part of the text. So a label that one common word fills still shows its other words. */
enum { PLACES_A_LABEL = 4000, FEWEST_A_WORD = 200 };
static const uint32_t WORD_PART = 800;

Buffer *sample_places(Task *task, const ContextModel *model, const TaggedText *text,
                      const Stream *stream, uint32_t least, uint32_t most, uint32_t *count)
{
    const ContextWords *words = model->words;
    double part = (double)text->passage->token_count / (double)text->counts->token_count;
    g_autofree uint32_t *chances = g_new0(uint32_t, words->count);
    for (uint32_t i = BOUNDARY_SYMBOL + 1; i < words->count; i++) {
        double expected = (double)words->list[i].count * part;
        chances[i] = expected < least ? 0 : (uint32_t)ceil(ALWAYS * MIN(most / expected, 1));
    }
    g_autoptr(Buffer) table = buffer_from(task, chances, words->count * sizeof *chances);
    return stream_pick(task, stream, words, table, count);
}

void measure_places(Task *task, Pass *pass, const Stream *stream, const Buffer *places,
                    uint32_t first, uint32_t count, const Buffer *factors, Buffer *fits,
                    Buffer *profiles)
{
    for (uint32_t done = 0; done < count && task_ok(task); done += pass->capacity) {
        uint32_t size = MIN(pass->capacity, count - done);
        pass_run(task, pass, stream, places, first + done, size);
        launch(task, "context/senses.measure", size, stream->cells, places, first + done, size,
               pass_outputs(pass), pass->network->shape.width, factors, done, fits, profiles);
        if (size == pass->capacity && task_finish(task)) /* so more may follow */
            task_step(task, "senses", 0, 0);
    }
}

static uint64_t *sum_profiles(Task *task, const ContextModel *model, const TaggedText *text,
                              const Stream *stream, const Buffer *labels, uint32_t label_count)
{
    uint32_t most = MAX(text->passage->token_count / WORD_PART, FEWEST_A_WORD), count = 0;
    g_autoptr(Buffer) places = sample_places(task, model, text, stream, 0, most, &count);
    count = MIN(count, label_count * PLACES_A_LABEL);
    uint32_t capacity = pass_good_capacity(task, &model->network, count);
    size_t size = label_count * sizeof(uint64_t[CONTEXT_GROUPS]);
    g_autoptr(Pass) pass = pass_new(task, &model->network, capacity, 0);
    g_autoptr(Buffer) profiles = buffer_new(task, capacity * sizeof(float[CONTEXT_GROUPS]));
    g_autoptr(Buffer) sums = buffer_zeroed(task, size);
    for (uint32_t first = 0; first < count && task_step(task, "profiles", first, count);
         first += capacity) {
        uint32_t rows = MIN(capacity, count - first);
        measure_places(task, pass, stream, places, first, rows, NULL, NULL, profiles);
        launch(task, "context/senses.sum_roots", (size_t)rows * CONTEXT_GROUPS, stream->tokens,
               places, first, rows, profiles, labels, sums);
    }
    return buffer_download(task, sums, size);
}

static uint32_t *count_cases(Task *task, const Stream *stream, const Buffer *labels,
                             uint32_t label_count)
{
    size_t size = label_count * sizeof(uint32_t[CELL_CASES]);
    g_autoptr(Buffer) totals = buffer_zeroed(task, size);
    launch(task, "context/senses.count_cases", stream->length, stream->cells, stream->tokens,
           stream->length, labels, totals);
    return buffer_download(task, totals, size);
}

LabelProfile *profiles_of_labels(Task *task, const ContextModel *model, const TaggedText *text,
                                 const Stream *stream, const Buffer *labels, uint32_t label_count)
{
    g_autofree uint64_t *sums = sum_profiles(task, model, text, stream, labels, label_count);
    g_autofree uint32_t *cases = count_cases(task, stream, labels, label_count);
    if (!task_ok(task))
        return NULL;
    LabelProfile *profiles = g_new(LabelProfile, label_count);
    for (size_t label = 0; label < label_count; label++) {
        const uint64_t *row = sums + label * CONTEXT_GROUPS;
        double square = 0;
        for (uint32_t group = 0; group < CONTEXT_GROUPS; group++)
            square += (double)row[group] * (double)row[group];
        for (uint32_t group = 0; group < CONTEXT_GROUPS; group++)
            profiles[label].profile[group] = (double)row[group] / sqrt(MAX(square, 1));
        for (uint32_t letter_case = 0; letter_case < CELL_CASES; letter_case++)
            profiles[label].tokens[letter_case] = cases[label * CELL_CASES + letter_case];
    }
    return profiles;
}

Neighbours *neighbours_of_labels(Task *task, const TaggedText *text, const Stream *stream,
                                 const Buffer *labels, uint32_t label_count)
{
    size_t size = label_count * sizeof(Neighbours);
    g_autoptr(Buffer) groups = tagged_text_groups(task, text);
    g_autoptr(Buffer) totals = buffer_zeroed(task, size);
    launch(task, "context/senses.count_neighbours", stream->length, stream->cells, stream->tokens,
           stream->length, labels, groups, totals);
    return buffer_download(task, totals, size);
}

double profile_cosine(const double *one, const double *other, uint32_t left_out)
{
    double product = 0, one_square = 0, other_square = 0;
    for (uint32_t group = 0; group < CONTEXT_GROUPS; group++) {
        if (group == left_out)
            continue;
        product += one[group] * other[group];
        one_square += one[group] * one[group];
        other_square += other[group] * other[group];
    }
    return product > 0 ? product / sqrt(one_square * other_square) : 0;
}
