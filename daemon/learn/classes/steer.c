/* Each word's goal is its target class, under the number of that class's standing namesake if it
 * has one. With allowance enough every word reaches its goal, and the result is the target. With
 * less, the rest is left for another time.
 *
 * A new class can open only while there is room for it, and room is made by retiring the standing
 * classes that have no heir, the lightest first. The new classes are filled next. Then other words
 * move, the rarest first, since it is they that new text says most about. */
#include "daemon/learn/classes/steer.h"

#include <stdlib.h>

/* Classes are found afresh once this share of the text is new since they last were. */
static const double NOVELTY_TO_ANNEAL = 0.04;
/* One learning may rename this share of the tokens; and where the new text is more than a small
 * step, so many more for each further token of it. */
static const double LEAST_ALLOWANCE = 0.04, SMALL_STEP = 0.035, ALLOWANCE_GROWTH = 40;

/* The share of the text that has come or gone since it had `token_count` tokens. */
static double novelty_since(const Counts *counts, uint64_t token_count)
{
    uint64_t now = counts->token_count;
    return 1 - (double)MIN(now, token_count) / (double)MAX(MAX(now, token_count), 1);
}

/* Whether the standing classes have no claim to be kept: the exchange did not make them, or another
 * seed is being tried. */
static bool are_superseded(const ClassRequest *request)
{
    const ClassHistory *history = &request->standing->history;
    return request->standing->is_partial || !history->annealed_tokens ||
           (request->seed && request->seed != history->seed);
}

bool classes_need_target(const Counts *counts, const ClassRequest *request)
{
    const Classes *standing = request->standing;
    return !standing || are_superseded(request) || standing->class_count > request->class_count ||
           standing->history.asked_count != request->class_count ||
           novelty_since(counts, standing->history.annealed_tokens) >= NOVELTY_TO_ANNEAL;
}

double steering_allowance(const Counts *counts, const ClassRequest *request)
{
    double step =
        are_superseded(request) ? 1 : novelty_since(counts, request->standing->history.token_count);
    return LEAST_ALLOWANCE + ALLOWANCE_GROWTH * MAX(step - SMALL_STEP, 0);
}

typedef struct {
    const Steering *steering;
    uint32_t word_count;
    uint32_t *labels, *goals; /* for each word */
    uint32_t *sizes;          /* for each label: its words */
    uint32_t in_use;          /* the labels that have any */
    uint64_t allowance;
} Course;

static bool is_pinned(const Course *course, uint32_t word)
{
    const bool *pins = course->steering->is_pinned;
    return pins && pins[word] && course->labels[word] != NO_ID;
}

static void set_label(Course *course, uint32_t word, uint32_t label)
{
    uint32_t before = course->labels[word];
    course->in_use -= before != NO_ID && --course->sizes[before] == 0;
    course->in_use += label != NO_ID && course->sizes[label]++ == 0;
    course->labels[word] = label;
}

static void set_out(Course *course)
{
    const Succession *maps = &course->steering->maps;
    g_autofree uint32_t *namesakes = succession_namesakes(maps);
    for (uint32_t word = 0; word < course->word_count; word++) {
        uint32_t target = maps->new_classes[word];
        course->goals[word] =
            namesakes[target] == NO_ID ? maps->old_count + target : namesakes[target];
        course->labels[word] = NO_ID;
        set_label(course, word, maps->old_classes[word]);
    }
}

/* A standing class's claim to stay. */
typedef struct {
    uint32_t label;
    bool has_words, has_pins, has_heir;
    uint64_t weight;
} Claim;

static int by_strength(const void *one, const void *other)
{
    const Claim *first = one, *second = other;
    if (first->has_words != second->has_words)
        return first->has_words - second->has_words;
    if (first->has_pins != second->has_pins)
        return first->has_pins - second->has_pins;
    if (first->has_heir != second->has_heir)
        return first->has_heir - second->has_heir;
    if (first->weight != second->weight)
        return first->weight < second->weight ? -1 : 1;
    return first->label < second->label ? -1 : 1;
}

/* The weakest first. */
static Claim *find_claims(const Course *course)
{
    const Succession *maps = &course->steering->maps;
    Claim *claims = g_new0(Claim, maps->old_count);
    for (uint32_t label = 0; label < maps->old_count; label++)
        claims[label] = (Claim){.label = label, .has_words = course->sizes[label] > 0};
    for (uint32_t word = 0; word < course->word_count; word++) {
        uint32_t label = course->labels[word], goal = course->goals[word];
        if (goal < maps->old_count)
            claims[goal].has_heir = true;
        if (label >= maps->old_count)
            continue;
        claims[label].weight += maps->weights[word];
        claims[label].has_pins |= is_pinned(course, word);
    }
    qsort(claims, maps->old_count, sizeof *claims, by_strength);
    return claims;
}

/* The commonest word that can move to each new class that is not open yet. */
static GArray *find_founders(const Course *course)
{
    const Succession *maps = &course->steering->maps;
    GArray *founders = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree bool *has_founder = g_new0(bool, maps->new_count);
    for (uint32_t word = 0; word < course->word_count; word++) {
        uint32_t goal = course->goals[word], target = maps->new_classes[word];
        if (goal < maps->old_count || course->sizes[goal] || has_founder[target] ||
            is_pinned(course, word))
            continue;
        has_founder[target] = true;
        g_array_append_val(founders, word);
    }
    return founders;
}

/* Takes the words out of the classes whose claims come before `end`. */
static void retire(Course *course, const Claim *claims, const Claim *end)
{
    uint32_t old_count = course->steering->maps.old_count;
    g_autofree bool *is_retired = g_new0(bool, old_count);
    for (const Claim *claim = claims; claim < end; claim++)
        is_retired[claim->label] = true;
    for (uint32_t word = 0; word < course->word_count; word++)
        if (course->labels[word] < old_count && is_retired[course->labels[word]])
            set_label(course, word, NO_ID);
}

/* Retires the classes that must go, and then one more for each new class that can be afforded. */
static void replace_classes(Course *course)
{
    const Steering *steering = course->steering;
    g_autofree Claim *claims = find_claims(course);
    const Claim *next = claims, *end = claims + steering->maps.old_count;
    while (next < end && !next->has_words)
        next++;
    uint32_t in_use = course->in_use;
    for (; in_use > steering->most_classes; in_use--)
        next++;
    uint64_t reserve = course->allowance / 2; /* for moving words afterwards */
    g_autoptr(GArray) founders = find_founders(course);
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < founders->len; i++) {
        uint32_t word = g_array_index(founders, uint32_t, i);
        bool is_full = in_use == steering->most_classes;
        if (is_full && (next == end || next->has_pins || next->has_heir))
            break;
        uint64_t cost = steering->maps.weights[word] + (is_full ? next->weight : 0);
        if (cost > course->allowance - reserve)
            continue;
        course->allowance -= cost;
        next += is_full;
        in_use += !is_full;
        g_array_append_val(chosen, word);
    }
    retire(course, claims, next);
    for (guint i = 0; i < chosen->len; i++) {
        uint32_t word = g_array_index(chosen, uint32_t, i);
        set_label(course, word, course->goals[word]);
    }
}

static void move_if_able(Course *course, uint32_t word, bool is_free)
{
    uint32_t label = course->labels[word], goal = course->goals[word];
    uint64_t cost = label == NO_ID || is_free ? 0 : course->steering->maps.weights[word];
    bool has_room = course->sizes[goal] > 0 || course->in_use < course->steering->most_classes;
    if (label == goal || is_pinned(course, word) || !has_room || cost > course->allowance)
        return;
    course->allowance -= cost;
    set_label(course, word, goal);
}

static void fill_new_classes(Course *course, bool is_free)
{
    for (uint32_t word = 0; word < course->word_count; word++)
        if (course->goals[word] >= course->steering->maps.old_count)
            move_if_able(course, word, is_free);
}

uint32_t *steer(const Steering *steering)
{
    const Succession *maps = &steering->maps;
    g_autofree uint32_t *goals = g_new(uint32_t, maps->word_count);
    g_autofree uint32_t *sizes = g_new0(uint32_t, (size_t)maps->old_count + maps->new_count);
    Course course = {.steering = steering,
                     .word_count = maps->word_count,
                     .labels = g_new(uint32_t, maps->word_count),
                     .goals = goals,
                     .sizes = sizes,
                     .allowance = steering->allowance};
    set_out(&course);
    replace_classes(&course);
    fill_new_classes(&course, steering->is_resized);
    for (uint32_t left = maps->word_count; left > 0; left--)
        move_if_able(&course, left - 1, false);
    fill_new_classes(&course, steering->is_resized);
    return course.labels;
}
