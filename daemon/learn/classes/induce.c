/* Annealing finds more classes than were asked for, and the most alike are then merged. All maps
 * here are by rank. */
#include "daemon/learn/classes/induce.h"

#include <math.h>

#include "daemon/learn/classes/merges.h"

/* Exchange alone spends classes on single common words, which the merges win back. */
enum { FEWEST_SPARE_CLASSES = 15, SPARE_CLASSES_PERCENT = 30 };
/* Among many classes a rare word has too little context to choose by, so fewer guide it. */
enum { GUIDE_CLASSES = 65, FEWEST_GUIDED_CLASSES = 90 };
/* A class is known by the classes beside it, so K classes rest on a table of K by K cells, and mean
 * nothing unless the text has a few pairs for each. A text that can fill the table for the usual
 * number of classes is not held to this: more than those are asked for to divide rare words finely,
 * which their spelling can do. */
enum { PAIRS_A_CELL = 2 };
/* This many are granted to any text, so long as that leaves two words a class. */
enum { FEWEST_CLASSES = 6 };

typedef struct {
    Task *task;
    const WordFacts *facts;
    uint32_t class_count, seed;
} Induction;

static uint32_t share_of_spares(uint32_t class_count)
{
    return class_count * SPARE_CLASSES_PERCENT / 100;
}

uint32_t induce_room(uint32_t class_count)
{
    return class_count + MAX(FEWEST_SPARE_CLASSES, share_of_spares(class_count));
}

static uint32_t *merged(const Induction *induction, const Exchange *exchange)
{
    uint32_t fine_count = exchange->class_count;
    uint32_t merge_count = fine_count - MIN(induction->class_count, fine_count);
    g_autofree uint32_t *map = exchange_classes(induction->task, exchange);
    g_autofree Merge *merges = merges_find(induction->task, exchange, merge_count);
    if (!task_ok(induction->task))
        return NULL;
    g_autofree uint32_t *groups = g_new(uint32_t, fine_count);
    merges_apply(merges, merge_count, fine_count, groups);
    for (uint32_t rank = 0; rank < induction->facts->word_count; rank++)
        map[rank] = groups[map[rank]];
    return g_steal_pointer(&map);
}

/* The commonest words start alone. The rest start in their guides' classes, or else together. */
static Exchange *annealed(const Induction *induction, uint32_t class_count, const uint32_t *guides)
{
    const WordFacts *facts = induction->facts;
    uint32_t alone = class_count - (guides ? GUIDE_CLASSES : 1);
    g_autofree uint32_t *start = g_new(uint32_t, facts->word_count);
    for (uint32_t rank = 0; rank < facts->word_count; rank++)
        start[rank] = rank < alone ? rank : alone + (guides ? guides[rank] : 0);
    Exchange *exchange = exchange_new(induction->task, facts, start, class_count);
    if (guides)
        exchange_guide(induction->task, exchange, guides);
    exchange_anneal(induction->task, exchange, induction->seed);
    return exchange;
}

static uint32_t *find_guides(const Induction *induction)
{
    g_autoptr(Exchange) exchange = annealed(induction, GUIDE_CLASSES, NULL);
    return exchange_classes(induction->task, exchange);
}

uint32_t *induce_classes(Task *task, const WordFacts *facts, uint32_t class_count, uint32_t seed)
{
    uint32_t supported = (uint32_t)sqrt(word_facts_evidence(task, facts) / PAIRS_A_CELL);
    bool is_tiny = supported < USUAL_CLASSES;
    if (is_tiny)
        class_count =
            MIN(class_count, MAX(supported, CLAMP(facts->word_count / 2, 2, FEWEST_CLASSES)));
    uint32_t fine_count =
        is_tiny ? class_count + share_of_spares(class_count) : induce_room(class_count);
    fine_count = MIN(fine_count, facts->word_count);

    Induction induction = {task, facts, class_count, seed};
    g_autofree uint32_t *guides =
        fine_count >= FEWEST_GUIDED_CLASSES ? find_guides(&induction) : NULL;
    g_autoptr(Exchange) exchange = annealed(&induction, fine_count, guides);
    return exchange ? merged(&induction, exchange) : NULL;
}
