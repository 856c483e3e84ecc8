/* Judges sentences by a context model, and draws them from it. */
#include "daemon/learn/context/training.h"

/* Drawing gives up after so many sentences for each that it could keep. */
enum { DRAWS_A_SENTENCE = 256, DRAWN_AT_ONCE = 64 };

float *context_surprises(Task *task, const ContextModel *model, const Counts *counts,
                         const Passage *passage, Sides sides)
{
    g_autoptr(Stream) stream = stream_new(task, model->words, counts, passage);
    if (!stream)
        return NULL;
    uint32_t count = stream->length - 1, views = sides == SIDES_BOTH ? 2 : 1;
    g_autofree float *bits = g_new0(float, count + 1);
    for (uint32_t view = 0; view < views; view++)
        network_add_bits(task, &model->network, model->words, stream,
                         (Reading){count, .hides_right = view == 0, CANDIDATE_UNIT / 2}, bits);

    /* From places to tokens, in the same array. */
    const uint32_t *starts = passage->host_starts;
    for (uint32_t sentence = 0; sentence < passage->sentence_count; sentence++) {
        uint32_t end = starts[sentence + 1];
        for (uint32_t token = starts[sentence]; token < end; token++)
            bits[token] = bits[token + sentence] / (float)views;
        bits[end - 1] += bits[end + sentence] / (float)views;
    }
    return task_ok(task) ? g_steal_pointer(&bits) : NULL;
}

/* Sentences that are drawn side by side. Each has a stretch of the stream, which holds its last
 * words, and the place that is to be predicted. */
typedef struct {
    const ContextModel *model;
    const Drawing *drawing;
    uint32_t stretch;
    Pass *pass;
    Stream stream;
    Buffer *places, *bests;
    GArray *sentences[DRAWN_AT_ONCE];
    bool has_ended[DRAWN_AT_ONCE];
} Drawer;

static uint32_t slice_count(const ContextWords *words)
{
    return (words->count + DRAW_SLICE - 1) / DRAW_SLICE;
}

static uint32_t cell_in(const ContextWords *words, const GArray *sentence, uint32_t index)
{
    uint32_t symbol = g_array_index(sentence, uint32_t, index);
    bool is_capitalised = spelling_marks(words->list[symbol].usual) & MARK_CAPITALISED;
    return CELL(symbol, index == 0       ? CELL_FIRST
                        : is_capitalised ? CELL_CAPITALISED
                                         : CELL_LOWER_CASE);
}

static void upload_sentences(Task *task, Drawer *drawer)
{
    uint32_t cells[DRAWN_AT_ONCE * (MAX_REACH + 1)] = {BOUNDARY_CELL}, places[DRAWN_AT_ONCE];
    for (uint32_t row = 0; row < DRAWN_AT_ONCE; row++) {
        const GArray *sentence = drawer->sentences[row];
        uint32_t place = (row + 1) * drawer->stretch - 1;
        for (uint32_t back = 1; back < drawer->stretch && back <= sentence->len; back++)
            cells[place - back] = cell_in(drawer->model->words, sentence, sentence->len - back);
        places[row] = place | PLACE_HIDES_RIGHT;
    }
    buffer_write(task, drawer->stream.cells, 0, drawer->stream.length * sizeof *cells, cells);
    buffer_write(task, drawer->places, 0, sizeof places, places);
}

/* Gives each sentence that goes on its next word, or ends it. Returns how many go on. */
static uint32_t draw_words(Task *task, Drawer *drawer, uint32_t first_sentence, uint32_t index)
{
    Pass *pass = drawer->pass;
    const ContextWords *words = drawer->model->words;
    size_t slices = slice_count(words);
    upload_sentences(task, drawer);
    pass_run(task, pass, &drawer->stream, drawer->places, 0, DRAWN_AT_ONCE);
    pass_score_candidates(task, pass);
    launch(task, "context/forward.draw_words", DRAWN_AT_ONCE * slices, pass->scores, pass->biases,
           words->count, pass->candidate_count, pass->count, 1 / drawer->drawing->temperature,
           mix64(mix64(drawer->drawing->seed) + index), first_sentence, drawer->bests);
    g_autofree uint64_t *bests =
        buffer_download(task, drawer->bests, DRAWN_AT_ONCE * slices * sizeof *bests);
    uint32_t going = 0;
    for (uint32_t row = 0; row < DRAWN_AT_ONCE; row++) {
        uint64_t best = 0;
        for (size_t slice = 0; slice < slices; slice++)
            best = MAX(best, bests[row * slices + slice]);
        uint32_t symbol = PAIR_RIGHT(best);
        drawer->has_ended[row] |= symbol == BOUNDARY_SYMBOL;
        if (!drawer->has_ended[row])
            g_array_append_val(drawer->sentences[row], symbol);
        going += !drawer->has_ended[row];
    }
    return going;
}

static GPtrArray *spelled(const ContextWords *words, const GArray *sentence)
{
    GPtrArray *spellings = g_ptr_array_sized_new(sentence->len);
    for (guint i = 0; i < sentence->len; i++)
        g_ptr_array_add(spellings, (char *)words->list[g_array_index(sentence, uint32_t, i)].usual);
    return spellings;
}

static bool has_forgotten_word(const ContextWords *words, const GArray *sentence)
{
    for (guint i = 0; i < sentence->len; i++)
        if (g_str_equal(words->list[g_array_index(sentence, uint32_t, i)].folded,
                        FORGOTTEN_SPELLING))
            return true;
    return false;
}

/* Adds those that end in time, have words and can be spelled to `kept`. */
static void draw_sentences(Task *task, Drawer *drawer, uint32_t first, GPtrArray *kept)
{
    const Drawing *drawing = drawer->drawing;
    for (uint32_t row = 0; row < DRAWN_AT_ONCE; row++) {
        drawer->sentences[row] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        drawer->has_ended[row] = false;
    }
    for (uint32_t index = 0; index <= drawing->most_words; index++)
        if (!draw_words(task, drawer, first, index) ||
            !task_step(task, "drawing", kept->len, drawing->count))
            break;
    for (uint32_t row = 0; row < DRAWN_AT_ONCE; row++) {
        g_autoptr(GArray) sentence = drawer->sentences[row];
        if (drawer->has_ended[row] && sentence->len && kept->len < drawing->count &&
            !has_forgotten_word(drawer->model->words, sentence))
            g_ptr_array_add(kept, spelled(drawer->model->words, sentence));
    }
}

GPtrArray *context_generate(Task *task, const ContextModel *model, const Drawing *drawing)
{
    const ContextWords *words = model->words;
    uint32_t stretch = model->network.shape.reach + 1, length = DRAWN_AT_ONCE * stretch;
    g_autoptr(Pass) pass =
        pass_new(task, &model->network, DRAWN_AT_ONCE, padded_side(words->count));
    g_autoptr(Buffer) cells = buffer_new(task, length * sizeof(uint32_t));
    g_autoptr(Buffer) places = buffer_new(task, DRAWN_AT_ONCE * sizeof(uint32_t));
    g_autoptr(Buffer) bests =
        buffer_new(task, sizeof(uint64_t[DRAWN_AT_ONCE]) * slice_count(words));
    if (!task_ok(task))
        return NULL;
    Drawer drawer = {.model = model,
                     .drawing = drawing,
                     .stretch = stretch,
                     .pass = pass,
                     .stream = {.length = length, .cells = cells, .symbols = words->device_symbols},
                     .places = places,
                     .bests = bests};
    pass_draw_candidates(task, pass, words, NO_ID);
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (uint32_t drawn = 0;
         kept->len < drawing->count && task_ok(task) && drawn <= (kept->len + 1) * DRAWS_A_SENTENCE;
         drawn += DRAWN_AT_ONCE)
        draw_sentences(task, &drawer, drawn, kept);
    return task_ok(task) ? g_steal_pointer(&kept) : NULL;
}
