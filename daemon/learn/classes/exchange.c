/* Runs exchange clustering's sweeps. Bands of ranks double in size, so the frequent words, whose
 * moves change most, move nearly one by one, and the rare ones by the thousand. */
#include "daemon/learn/classes/exchange.h"

enum {
    ANNEALING_SWEEPS = 20,
    OPENING_SWEEPS = 2,
    COLD_SWEEPS = 2,
    MAX_BAND_WORDS = 1 << 15,
    MAX_BAND_CELLS = 1 << 25,
};

/* At a temperature of 1, a word seen once draws its class by the chances that its gains imply. */
static const float FIRST_TEMPERATURE = 0.7F;
/* Spelling starts weak, so that context decides what the classes are about. */
static const float FIRST_SPELLING_WEIGHT = 0.7F;
/* Large classes pull less at first, or the rare words might never leave the one they start in. */
static const float OPENING_PULL = 0.6F;

static Buffer *upload_classes(Task *task, const uint32_t *classes, uint32_t word_count,
                              uint32_t class_count)
{
    g_autofree uint32_t *columns = g_new(uint32_t, word_count + 1);
    for (uint32_t rank = 0; rank < word_count; rank++)
        columns[rank] = classes[rank] == NO_ID ? UNPLACED_CLASS(class_count) : classes[rank];
    columns[word_count] = BOUNDARY_CLASS(class_count);
    return buffer_from(task, columns, (word_count + 1) * sizeof *columns);
}

static Buffer *duplicate(Task *task, const Buffer *source)
{
    if (!task_ok(task))
        return NULL;
    Buffer *copy = buffer_new(task, buffer_size(source));
    buffer_copy(task, copy, 0, source, 0, buffer_size(source));
    return copy;
}

static void relate(Task *task, Exchange *exchange)
{
    const WordFacts *facts = exchange->facts;
    launch(task, "classes/tables.relate", facts->word_count, facts->relatives, facts->word_count,
           exchange->classes, exchange->class_count, facts->row_count, exchange->rows,
           exchange->features);
}

static void count_tables(Task *task, Exchange *exchange)
{
    const WordFacts *facts = exchange->facts;
    uint32_t stride = exchange->stride, word_count = facts->word_count;
    uint32_t edge_count = facts->edge_starts[word_count];
    size_t row_size = stride * sizeof(uint32_t);
    exchange->contexts = buffer_zeroed(task, CONTEXT_ROWS(stride) * row_size);
    /* Each relative, and the guide, has a row for each class. */
    size_t row_count = facts->row_count + (FEATURE_COUNT - FEATURE_RELATIVE) * stride;
    exchange->features = buffer_zeroed(task, row_count * row_size);
    launch(task, "classes/tables.count_edges", edge_count, facts->edges, edge_count,
           exchange->classes, stride, exchange->contexts);
    launch(task, "classes/tables.count_totals", 2 * (size_t)word_count, facts->totals, word_count,
           exchange->classes, stride, exchange->contexts);
    launch(task, "classes/tables.count_features", word_count, exchange->rows, word_count,
           exchange->classes, exchange->class_count, exchange->features);
    relate(task, exchange);
}

Exchange *exchange_new(Task *task, const WordFacts *facts, const uint32_t *classes,
                       uint32_t class_count)
{
    if (!task_ok(task))
        return NULL;
    g_autoptr(Exchange) exchange = g_new0(Exchange, 1);
    exchange->facts = facts;
    exchange->class_count = class_count;
    size_t stride = exchange->stride = CLASS_STRIDE(class_count);
    exchange->classes = upload_classes(task, classes, facts->word_count, class_count);
    exchange->targets = duplicate(task, exchange->classes);
    exchange->rows = duplicate(task, facts->rows);
    count_tables(task, exchange);

    size_t band = MIN(MIN(MAX_BAND_WORDS, MAX_BAND_CELLS / (2 * stride)), facts->word_count);
    exchange->band_limit = band;
    exchange->profiles = buffer_zeroed(task, band * 2 * stride * sizeof(uint32_t));
    exchange->lists = buffer_new(task, band * (2 * stride + 2) * sizeof(uint32_t));
    exchange->bests = buffer_new(task, band * stride / CLASS_LANES * sizeof(uint64_t));
    exchange->newcomers = buffer_new(task, stride * sizeof(uint32_t));
    return task_ok(task) ? g_steal_pointer(&exchange) : NULL;
}

void exchange_free(Exchange *exchange)
{
    if (!exchange)
        return;
    Buffer *buffers[] = {exchange->classes, exchange->contexts, exchange->features, exchange->rows,
                         exchange->pins,    exchange->targets,  exchange->profiles, exchange->lists,
                         exchange->bests,   exchange->newcomers};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        buffer_free(buffers[i]);
    g_free(exchange);
}

void exchange_guide(Task *task, Exchange *exchange, const uint32_t *guides)
{
    if (!task_ok(task))
        return;
    uint32_t word_count = exchange->facts->word_count;
    uint32_t first_row = exchange->facts->row_count + RELATIVE_COUNT * exchange->stride;
    g_autoptr(Buffer) device_guides = buffer_from(task, guides, word_count * sizeof *guides);
    launch(task, "classes/tables.guide", word_count, device_guides, word_count, exchange->classes,
           exchange->class_count, first_row, exchange->rows, exchange->features);
}

void exchange_move_band(Task *task, Exchange *exchange, uint32_t first, uint32_t end, Sweep sweep)
{
    const WordFacts *facts = exchange->facts;
    uint32_t size = end - first, stride = exchange->stride;
    uint32_t first_edge = facts->edge_starts[first], end_edge = facts->edge_starts[end];
    launch(task, "classes/exchange.gather", end_edge - first_edge, facts->edges, first_edge,
           end_edge, first, exchange->classes, stride, exchange->profiles);
    launch(task, "classes/exchange.list", size, exchange->profiles, size, stride, exchange->lists);
    launch(task, "classes/exchange.score", size * stride / CLASS_LANES, first, size,
           exchange->classes, exchange->class_count, exchange->profiles, exchange->lists,
           facts->totals, exchange->contexts, exchange->rows, exchange->features, 1 / facts->unit,
           sweep.spelling_weight, sweep.pull, sweep.temperature, sweep.seed, sweep.inertia,
           exchange->bests);
    buffer_fill(task, exchange->newcomers, 0, stride * sizeof(uint32_t), 0);
    launch(task, "classes/exchange.choose", size, first, size, exchange->classes,
           exchange->class_count, exchange->pins, exchange->features, exchange->bests,
           exchange->lists, exchange->profiles, exchange->targets, exchange->newcomers);
    launch(task, "classes/exchange.admit", size, first, size, exchange->classes,
           exchange->class_count, exchange->features, exchange->newcomers, sweep.seed,
           exchange->targets);
    launch(task, "classes/tables.move_edges", end_edge - first_edge, facts->edges, first_edge,
           end_edge, first, end, exchange->classes, exchange->targets, stride, exchange->contexts);
    launch(task, "classes/tables.move_words", size, first, end, facts->totals, exchange->rows,
           exchange->classes, exchange->targets, stride, exchange->contexts, exchange->features);
}

static void run_sweep(Task *task, Exchange *exchange, Sweep sweep, uint64_t number, uint64_t count)
{
    uint32_t word_count = exchange->facts->word_count;
    for (uint32_t first = 0; first < word_count && task_ok(task);) {
        uint32_t end = first + MIN(MIN(first + 1, exchange->band_limit), word_count - first);
        exchange_move_band(task, exchange, first, end, sweep);
        task_step(task, "classes", number * word_count + end, count * word_count);
        first = end;
    }
    relate(task, exchange);
}

void exchange_anneal(Task *task, Exchange *exchange, uint32_t seed)
{
    for (uint32_t number = 0; number < ANNEALING_SWEEPS && task_ok(task); number++) {
        float progress = (float)number / (ANNEALING_SWEEPS - 1);
        float weakness = (1 - FIRST_SPELLING_WEIGHT) * MAX(0, 1 - 2 * progress);
        Sweep sweep = {.spelling_weight = 1 - weakness,
                       .pull = number < OPENING_SWEEPS ? OPENING_PULL : 1,
                       .temperature = FIRST_TEMPERATURE * (1 - progress),
                       .seed = seed * ANNEALING_SWEEPS + number};
        run_sweep(task, exchange, sweep, number, ANNEALING_SWEEPS);
    }
}

void exchange_adjust(Task *task, Exchange *exchange, float inertia)
{
    Sweep sweep = {.spelling_weight = 1, .pull = 1, .inertia = inertia};
    for (uint32_t number = 0; number < COLD_SWEEPS && task_ok(task); number++)
        run_sweep(task, exchange, sweep, number, COLD_SWEEPS);
}

void exchange_complete(Task *task, Exchange *exchange)
{
    if (!task_ok(task))
        return;
    exchange->pins = duplicate(task, exchange->classes);
    exchange_adjust(task, exchange, 0);
}

uint32_t *exchange_classes(Task *task, const Exchange *exchange)
{
    if (!task_ok(task))
        return NULL;
    uint32_t word_count = exchange->facts->word_count;
    g_autofree uint32_t *classes =
        buffer_download(task, exchange->classes, word_count * sizeof(uint32_t));
    for (uint32_t rank = 0; rank < word_count; rank++)
        if (classes[rank] >= exchange->class_count)
            classes[rank] = NO_ID;
    return task_ok(task) ? g_steal_pointer(&classes) : NULL;
}
