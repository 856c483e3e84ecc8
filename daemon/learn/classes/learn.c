/* Learns classes, afresh or from those that stand.
 *
 * Classes that stand are only adjusted until the text has changed by a few percent. Annealing them
 * further would keep the faults of the smaller text, so they are then steered toward classes found
 * afresh, as far as the amount of new text warrants. All maps here are by rank. */
#include "daemon/learn/classes/induce.h"
#include "daemon/learn/classes/steer.h"
#include "daemon/learn/classes/tagger.h"

/* What adjusting must gain to move a word, in bits for each pair that the word is in. */
static const float INERTIA = 2;

typedef struct {
    Task *task;
    const Counts *counts;
    const ClassRequest *request;
    const WordFacts *facts;
    /* Only if there are standing classes. */
    uint32_t *homes;   /* each word's standing class, or NO_ID */
    uint64_t *weights; /* each word's tokens */
    bool *is_pinned;   /* or NULL */
} Learner;

static void learner_clear(Learner *learner)
{
    g_free(learner->homes);
    g_free(learner->weights);
    g_free(learner->is_pinned);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Learner, learner_clear)

/* Numbers the classes in use by their commonest words, and returns how many there are. */
static uint32_t renumber(uint32_t *map, uint32_t word_count, uint32_t class_count)
{
    g_autofree uint32_t *numbers = g_new0(uint32_t, class_count); /* from 1 */
    uint32_t used = 0;
    for (uint32_t rank = 0; rank < word_count; rank++) {
        if (map[rank] == NO_ID)
            continue;
        uint32_t *number = &numbers[map[rank]];
        if (*number == 0)
            *number = ++used;
        map[rank] = *number - 1;
    }
    return used;
}

static void find_homes(Learner *learner)
{
    const ClassRequest *request = learner->request;
    const Classes *standing = request->standing;
    uint32_t word_count = learner->facts->word_count;
    learner->homes = g_new(uint32_t, word_count);
    learner->weights = g_new(uint64_t, word_count);
    learner->is_pinned = request->is_pinned ? g_new(bool, word_count) : NULL;
    for (uint32_t rank = 0; rank < word_count; rank++) {
        uint32_t word = learner->facts->ranking->words[rank];
        learner->homes[rank] = word < standing->word_count ? standing->word_classes[word] : NO_ID;
        learner->weights[rank] = learner->counts->vocabulary->words[word].count;
        if (request->is_pinned)
            learner->is_pinned[rank] = request->is_pinned[word];
    }
}

static Succession succession_to(const Learner *learner, const uint32_t *map, uint32_t class_count)
{
    return (Succession){.word_count = learner->facts->word_count,
                        .old_count = learner->request->standing->class_count,
                        .new_count = class_count,
                        .old_classes = learner->homes,
                        .new_classes = map,
                        .weights = learner->weights};
}

static bool is_adjustment(const Learner *learner)
{
    return learner->request->standing && !learner->request->target &&
           !classes_need_target(learner->counts, learner->request);
}

static uint32_t *adjusted(const Learner *learner)
{
    g_autoptr(Exchange) exchange = exchange_new(learner->task, learner->facts, learner->homes,
                                                learner->request->standing->class_count);
    bool has_news = learner->counts->token_count != learner->request->standing->history.token_count;
    if (has_news)
        exchange_adjust(learner->task, exchange, INERTIA);
    else
        exchange_complete(learner->task, exchange);
    return exchange_classes(learner->task, exchange);
}

static uint32_t *find_target(const Learner *learner)
{
    const uint32_t *given = learner->request->target;
    if (is_adjustment(learner))
        return adjusted(learner);
    if (!given)
        return induce_classes(learner->task, learner->facts, learner->request->class_count,
                              learner->request->seed);
    uint32_t *target = g_new0(uint32_t, learner->facts->word_count);
    for (uint32_t rank = 0; rank < learner->facts->word_count; rank++)
        target[rank] = given[learner->facts->ranking->words[rank]];
    return target;
}

static uint64_t allowance(const Learner *learner)
{
    double share = steering_allowance(learner->counts, learner->request);
    return (uint64_t)(share * (double)learner->counts->token_count);
}

/* Returns the map, and for each of its classes the standing one whose name it keeps. */
static uint32_t *steered(const Learner *learner, const uint32_t *target, uint32_t *namesakes,
                         uint32_t *class_count)
{
    const Classes *standing = learner->request->standing;
    uint32_t word_count = learner->facts->word_count, most = learner->request->class_count;
    Steering steering = {.maps = succession_to(learner, target, most),
                         .is_pinned = learner->is_pinned,
                         .most_classes = most,
                         .is_resized = most != standing->history.asked_count,
                         .allowance = allowance(learner)};
    g_autofree uint32_t *labels = steer(&steering);
    g_autofree uint32_t *map = g_memdup2(labels, word_count * sizeof *labels);
    *class_count = renumber(map, word_count, standing->class_count + most);
    bool has_gaps = false;
    for (uint32_t rank = 0; rank < word_count; rank++) {
        has_gaps |= map[rank] == NO_ID;
        if (map[rank] != NO_ID)
            namesakes[map[rank]] = labels[rank] < standing->class_count ? labels[rank] : NO_ID;
    }
    if (!has_gaps)
        return g_steal_pointer(&map);
    g_autoptr(Exchange) exchange = exchange_new(learner->task, learner->facts, map, *class_count);
    exchange_complete(learner->task, exchange);
    return exchange_classes(learner->task, exchange);
}

static Classes *successors(const Learner *learner, const uint32_t *target)
{
    const ClassRequest *request = learner->request;
    g_autofree uint32_t *namesakes = g_new(uint32_t, request->class_count);
    uint32_t class_count;
    g_autofree uint32_t *map = steered(learner, target, namesakes, &class_count);
    Classes *classes =
        classes_from_ranks(learner->task, learner->counts, learner->facts, map, class_count);
    if (classes)
        classes_inherit_names(classes, request->standing, namesakes);
    return classes;
}

static void record_history(const Learner *learner, ClassHistory *history)
{
    const ClassRequest *request = learner->request;
    const ClassHistory *kept = is_adjustment(learner) ? &request->standing->history : NULL;
    history->asked_count = request->class_count;
    history->annealed_tokens = kept ? kept->annealed_tokens : history->token_count;
    history->seed = kept ? kept->seed : request->seed;
}

Classes *classes_learn(Task *task, const Counts *counts, const ClassRequest *request)
{
    if (!task_ok(task) || !classes_check_sizes(task, counts, request->class_count, false))
        return NULL;
    g_autoptr(WordFacts) facts = word_facts_new(task, counts, induce_room(request->class_count));
    if (!facts)
        return NULL;
    g_auto(Learner) learner = {task, counts, request, .facts = facts};
    if (request->standing)
        find_homes(&learner);
    g_autofree uint32_t *target = find_target(&learner);
    if (!target)
        return NULL;
    uint32_t used = renumber(target, facts->word_count, request->class_count);
    Classes *classes = request->standing ? successors(&learner, target)
                                         : classes_from_ranks(task, counts, facts, target, used);
    if (classes)
        record_history(&learner, &classes->history);
    return classes;
}
