/* Annealing finds more classes than were asked for, and the most alike are then merged. Where it is
 * cheap, it is done several times and the consensus is merged. All maps here are by rank. */
#include "daemon/learn/classes/induce.h"

#include <math.h>

#include "daemon/learn/classes/consensus.h"
#include "daemon/learn/classes/merges.h"

/* Exchange alone spends classes on single common words, which the merges win back. */
enum { FEWEST_SPARE_CLASSES = 15, SPARE_CLASSES_PERCENT = 30 };
/* Among many classes a rare word has too little context to choose by, so fewer guide it. */
enum { GUIDE_CLASSES = 65, FEWEST_GUIDED_CLASSES = 90 };
/* Two annealings cannot outvote each other. Together they score at most MOST_SCORES words against
 * classes in a sweep, which takes a few seconds in all on one core. */
enum { FEWEST_VOTES = 3, MOST_VOTES = 5, MOST_SCORES = 10000000, CONSENSUS_PASSES = 4 };
/* A class is known by the classes beside it, so K classes rest on a table of K by K cells, and mean
 * nothing unless the text has a few pairs for each. A text that can fill the table for the usual
 * number of classes is not held to this: more than those are asked for to divide rare words finely,
 * which their spelling can do. */
enum { PAIRS_A_CELL = 2 };
/* This many are granted to any text, so long as that leaves two words a class. */
enum { FEWEST_CLASSES = 6 };

typedef struct {
    uint32_t class_count; /* after the merges */
    uint32_t fine_count;  /* before them */
    uint32_t vote_count;
} Plan;

static uint32_t share_of_spares(uint32_t class_count)
{
    return class_count * SPARE_CLASSES_PERCENT / 100;
}

uint32_t induce_room(uint32_t class_count)
{
    return class_count + MAX(FEWEST_SPARE_CLASSES, share_of_spares(class_count));
}

static Plan make_plan(uint32_t word_count, double evidence, uint32_t asked)
{
    uint32_t supported = (uint32_t)sqrt(evidence / PAIRS_A_CELL);
    if (supported < USUAL_CLASSES) {
        uint32_t granted = MAX(supported, CLAMP(word_count / 2, 2, FEWEST_CLASSES));
        uint32_t count = MIN(MIN(asked, word_count), granted);
        /* What was granted and not asked for serves as spares. */
        uint32_t fine_count = MAX(count + share_of_spares(count), MIN(induce_room(count), granted));
        return (Plan){count, MIN(fine_count, word_count), 1};
    }
    uint32_t fine_count = MIN(induce_room(asked), word_count);
    uint32_t affordable = MOST_SCORES / fine_count / word_count;
    bool takes_votes = fine_count < FEWEST_GUIDED_CLASSES && affordable >= FEWEST_VOTES;
    return (Plan){MIN(asked, word_count), fine_count,
                  takes_votes ? MIN(affordable, MOST_VOTES) : 1};
}

/* The commonest words start alone. The rest start in their guides' classes, or else together. */
static uint32_t *annealed(Task *task, const WordFacts *facts, uint32_t class_count,
                          const uint32_t *guides, uint32_t seed)
{
    uint32_t alone = class_count - (guides ? GUIDE_CLASSES : 1);
    g_autofree uint32_t *start = g_new(uint32_t, facts->word_count);
    for (uint32_t rank = 0; rank < facts->word_count; rank++)
        start[rank] = rank < alone ? rank : alone + (guides ? guides[rank] : 0);
    g_autoptr(Exchange) exchange = exchange_new(task, facts, start, class_count);
    if (guides)
        exchange_guide(task, exchange, guides);
    exchange_anneal(task, exchange, seed);
    return exchange_classes(task, exchange);
}

static uint32_t *agreed(Task *task, const WordFacts *facts, Plan plan, uint32_t seed)
{
    size_t word_count = facts->word_count;
    g_autofree uint32_t *votes = g_new(uint32_t, plan.vote_count * word_count);
    for (uint32_t vote = 0; vote < plan.vote_count; vote++) {
        g_autofree uint32_t *map =
            annealed(task, facts, plan.fine_count, NULL, seed * MOST_VOTES + vote);
        if (!map)
            return NULL;
        memcpy(votes + vote * word_count, map, word_count * sizeof *map);
    }
    return consensus_find(task, facts, votes, plan.vote_count, plan.fine_count, CONSENSUS_PASSES);
}

static uint32_t *fine_classes(Task *task, const WordFacts *facts, Plan plan, uint32_t seed)
{
    if (plan.vote_count > 1)
        return agreed(task, facts, plan, seed);
    g_autofree uint32_t *guides = plan.fine_count >= FEWEST_GUIDED_CLASSES
                                      ? annealed(task, facts, GUIDE_CLASSES, NULL, seed)
                                      : NULL;
    return annealed(task, facts, plan.fine_count, guides, seed);
}

uint32_t *induce_classes(Task *task, const WordFacts *facts, uint32_t class_count, uint32_t seed)
{
    Plan plan = make_plan(facts->word_count, word_facts_evidence(task, facts), class_count);
    uint32_t merge_count = plan.fine_count - plan.class_count;
    g_autofree uint32_t *map = fine_classes(task, facts, plan, seed);
    g_autoptr(Exchange) exchange = exchange_new(task, facts, map, plan.fine_count);
    g_autofree Merge *merges = merges_find(task, exchange, merge_count);
    if (!map || !merges)
        return NULL;
    g_autofree uint32_t *groups = g_new(uint32_t, plan.fine_count);
    merges_apply(merges, merge_count, plan.fine_count, groups);
    for (uint32_t rank = 0; rank < facts->word_count; rank++)
        map[rank] = groups[map[rank]];
    return g_steal_pointer(&map);
}
