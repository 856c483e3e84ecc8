/* Agglomerates classes. The device works out the costs; the host keeps each class's cheapest
 * partner, so a merge costs one new row. */
#include "daemon/learn/classes/merges.h"

enum { COST_BLOCK_ROWS = 64 };
static const float LEAST_MASS_EXPONENT = 0.35F;

typedef struct {
    uint32_t class_count, stride, width;
    float mass_exponent;
    Buffer *profiles, *roots, *cost_block;
    float *costs;       /* a row for each class; only the cells right of the diagonal are read */
    uint32_t *partners; /* each class's cheapest among the higher ones, or NO_ID */
    bool *is_absorbed;
} Merger;

static float *cost_of(const Merger *merger, uint32_t lower, uint32_t higher)
{
    return merger->costs + (size_t)lower * merger->class_count + higher;
}

static void measure_costs(Task *task, Merger *merger, uint32_t first, uint32_t count)
{
    uint32_t cells = count * merger->class_count;
    launch(task, "classes/merge.costs", cells, merger->profiles, merger->roots, merger->class_count,
           first, count, merger->mass_exponent, merger->cost_block);
    buffer_read(task, merger->cost_block, 0, cells * sizeof(float), cost_of(merger, first, 0));
}

static void offer_partner(Merger *merger, uint32_t lower, uint32_t higher)
{
    uint32_t *partner = &merger->partners[lower];
    if (*partner == NO_ID || *cost_of(merger, lower, higher) < *cost_of(merger, lower, *partner))
        *partner = higher;
}

static void find_partner(Merger *merger, uint32_t lower)
{
    merger->partners[lower] = NO_ID;
    for (uint32_t higher = lower + 1; higher < merger->class_count; higher++)
        if (!merger->is_absorbed[higher])
            offer_partner(merger, lower, higher);
}

static void merger_start(Task *task, Merger *merger, const Exchange *exchange)
{
    const WordFacts *facts = exchange->facts;
    uint32_t count = merger->class_count;
    size_t cells = (size_t)count * merger->width;
    g_autoptr(Buffer) shapes = buffer_from(task, facts->shapes, facts->word_count);
    merger->profiles = buffer_new(task, cells * sizeof(uint32_t));
    merger->roots = buffer_new(task, cells * sizeof(float));
    merger->cost_block = buffer_new(task, (size_t)COST_BLOCK_ROWS * count * sizeof(float));
    launch(task, "classes/merge.profile_contexts", cells, exchange->contexts, count,
           merger->profiles);
    launch(task, "classes/merge.profile_shapes", facts->word_count, shapes, facts->totals,
           exchange->classes, facts->word_count, count, merger->profiles);
    launch(task, "classes/merge.roots", cells, merger->profiles, merger->stride, 0U, count,
           merger->roots);
    for (uint32_t first = 0; first < count; first += COST_BLOCK_ROWS) {
        measure_costs(task, merger, first, MIN(COST_BLOCK_ROWS, count - first));
        task_step(task, "class distances", first, count);
    }
    for (uint32_t lower = 0; lower < count; lower++)
        find_partner(merger, lower);
}

/* Class 0 is never absorbed, so it has a partner while any merge remains. */
static Merge cheapest_merge(const Merger *merger)
{
    Merge best = {0, merger->partners[0]};
    for (uint32_t lower = 1; lower < merger->class_count; lower++) {
        uint32_t higher = merger->partners[lower];
        if (!merger->is_absorbed[lower] && higher != NO_ID &&
            *cost_of(merger, lower, higher) < *cost_of(merger, best.kept, best.absorbed))
            best = (Merge){lower, higher};
    }
    return best;
}

static void carry_out(Task *task, Merger *merger, Merge merge)
{
    launch(task, "classes/merge.join", merger->width, merger->profiles, merger->width, merge.kept,
           merge.absorbed);
    launch(task, "classes/merge.roots", merger->width, merger->profiles, merger->stride, merge.kept,
           1U, merger->roots);
    measure_costs(task, merger, merge.kept, 1);
    merger->is_absorbed[merge.absorbed] = true;
    for (uint32_t lower = 0; lower < merge.absorbed; lower++) {
        if (merger->is_absorbed[lower])
            continue;
        if (lower < merge.kept)
            *cost_of(merger, lower, merge.kept) = *cost_of(merger, merge.kept, lower);
        uint32_t partner = merger->partners[lower];
        if (partner == merge.kept || partner == merge.absorbed)
            find_partner(merger, lower);
        else if (lower < merge.kept)
            offer_partner(merger, lower, merge.kept);
    }
}

/* Around 50 groups, size should count for little: then "of" joins "in", and small classes of their
 * own kind survive. With fewer, small classes must not use them all up. With more, most classes
 * are so small that chance alone sets them apart. */
static float mass_exponent(uint32_t groups_left)
{
    float ratio = (float)groups_left / USUAL_CLASSES;
    return MIN(LEAST_MASS_EXPONENT * MAX(ratio, 1 / ratio), 1);
}

Merge *merges_find(Task *task, const Exchange *exchange, uint32_t count)
{
    if (!task_ok(task))
        return NULL;
    size_t class_count = exchange->class_count;
    g_autofree float *costs = g_new(float, class_count *class_count);
    g_autofree uint32_t *partners = g_new0(uint32_t, class_count);
    g_autofree bool *is_absorbed = g_new0(bool, class_count);
    Merger merger = {.class_count = class_count,
                     .stride = exchange->stride,
                     .width = PROFILE_WIDTH(exchange->stride),
                     .mass_exponent = mass_exponent(class_count - count),
                     .costs = costs,
                     .partners = partners,
                     .is_absorbed = is_absorbed};
    merger_start(task, &merger, exchange);
    g_autofree Merge *merges = g_new(Merge, class_count);
    for (uint32_t done = 0; done < count && task_step(task, "class merges", done, count); done++) {
        merges[done] = cheapest_merge(&merger);
        carry_out(task, &merger, merges[done]);
    }
    buffer_free(merger.profiles);
    buffer_free(merger.roots);
    buffer_free(merger.cost_block);
    return task_ok(task) ? g_steal_pointer(&merges) : NULL;
}

Merge *merges_in_order(uint32_t class_count)
{
    Merge *merges = g_new(Merge, class_count);
    uint32_t count = 0;
    for (uint64_t gap = 1; gap < class_count; gap *= 2)
        for (uint64_t kept = 0; kept + gap < class_count; kept += 2 * gap)
            merges[count++] = (Merge){kept, kept + gap};
    return merges;
}

void merges_apply(const Merge *merges, uint32_t count, uint32_t class_count, uint32_t *groups)
{
    for (uint32_t class_id = 0; class_id < class_count; class_id++)
        groups[class_id] = class_id;
    for (uint32_t i = 0; i < count; i++)
        groups[merges[i].absorbed] = merges[i].kept;
    /* A class points at a lower one, whose group is known by the time it comes. */
    uint32_t group_count = 0;
    for (uint32_t class_id = 0; class_id < class_count; class_id++)
        groups[class_id] = groups[class_id] == class_id ? group_count++ : groups[groups[class_id]];
}
