/* The two classes that cost least by Ward's criterion are merged, again and again. A class is a
 * point: its profile, and the roots of the shares of its tokens that have each look. Its mass is a
 * low power of its tokens, so that large classes of one kind join before small ones of two. */
#include "daemon/learn/context/regroup.h"

#include <math.h>

#include "daemon/device/primitives.h"
#include "daemon/learn/context/profiles.h"
#include "daemon/learn/counts/punctuation.h"

enum { LOOK_PUNCTUATION, LOOK_DIGITS, LOOK_LOWER_CASE, LOOK_CAPITALISED, LOOK_COUNT };

static const double LOOK_WEIGHT = 0.5;
static const double MASS_EXPONENT = 0.25;
/* Marks of punctuation differ in context, and are one kind of token all the same. */
static const double PUNCTUATION_FACTOR = 0.15;

typedef struct {
    double tokens; /* 0 once it is absorbed */
    double profile[CONTEXT_GROUPS];
    double looks[LOOK_COUNT]; /* in tokens */
    uint32_t home;            /* the class that absorbed it, or itself */
} Point;

static bool has_digit(const char *spelling)
{
    for (; *spelling; spelling = g_utf8_next_char(spelling))
        if (g_unichar_isdigit(g_utf8_get_char(spelling)))
            return true;
    return false;
}

static Point *points_of(const Vocabulary *vocabulary, const Classes *fine,
                        const LabelProfile *profiles)
{
    Point *points = g_new0(Point, fine->class_count);
    for (uint32_t id = 0; id < fine->class_count; id++) {
        memcpy(points[id].profile, profiles[id].profile, sizeof points[id].profile);
        points[id].home = id;
    }
    for (uint32_t word = 0; word < fine->word_count; word++) {
        const char *spelling = vocabulary->words[word].spelling;
        uint32_t id = fine->word_classes[word];
        double count = (double)MAX(vocabulary->words[word].count, 1);
        points[id].tokens += count;
        if (punctuation_marks(spelling)) {
            points[id].looks[LOOK_PUNCTUATION] += count;
        } else if (has_digit(spelling)) {
            points[id].looks[LOOK_DIGITS] += count;
        } else {
            points[id].looks[LOOK_CAPITALISED] += count * label_capitals(&profiles[id]);
            points[id].looks[LOOK_LOWER_CASE] += count * (1 - label_capitals(&profiles[id]));
        }
    }
    return points;
}

static bool is_punctuation(const Point *point)
{
    return 2 * point->looks[LOOK_PUNCTUATION] > point->tokens;
}

static double merging_cost(const Point *one, const Point *other)
{
    if (one == other || one->tokens == 0 || other->tokens == 0)
        return INFINITY;
    double distance = 0;
    for (uint32_t group = 0; group < CONTEXT_GROUPS; group++) {
        double gap = one->profile[group] - other->profile[group];
        distance += gap * gap;
    }
    for (uint32_t look = 0; look < LOOK_COUNT; look++) {
        double gap =
            sqrt(one->looks[look] / one->tokens) - sqrt(other->looks[look] / other->tokens);
        distance += LOOK_WEIGHT * gap * gap;
    }
    if (is_punctuation(one) && is_punctuation(other))
        distance *= PUNCTUATION_FACTOR;
    return distance / (pow(one->tokens, -MASS_EXPONENT) + pow(other->tokens, -MASS_EXPONENT));
}

static void absorb(Point *points, uint32_t count, uint32_t kept, uint32_t absorbed)
{
    Point *one = &points[kept], *other = &points[absorbed];
    one->tokens += other->tokens;
    for (uint32_t group = 0; group < CONTEXT_GROUPS; group++)
        one->profile[group] +=
            (other->profile[group] - one->profile[group]) * other->tokens / one->tokens;
    for (uint32_t look = 0; look < LOOK_COUNT; look++)
        one->looks[look] += other->looks[look];
    other->tokens = 0;
    for (uint32_t id = 0; id < count; id++)
        points[id].home = points[id].home == absorbed ? kept : points[id].home;
}

static void update_costs(double *costs, const Point *points, size_t count, size_t id)
{
    for (size_t other = 0; other < count; other++)
        costs[id * count + other] = costs[other * count + id] =
            merging_cost(&points[id], &points[other]);
}

static void merge_down(Point *points, uint32_t count, uint32_t wanted)
{
    g_autofree double *costs = g_new0(double, (size_t)count *count);
    uint32_t left = 0;
    for (uint32_t id = 0; id < count; id++) {
        update_costs(costs, points, count, id);
        left += points[id].tokens > 0;
    }
    for (; left > wanted; left--) {
        size_t kept = 0, absorbed = 0;
        for (size_t one = 0; one < count; one++) {
            for (size_t other = one + 1; other < count; other++) {
                if (costs[one * count + other] < costs[kept * count + absorbed]) {
                    kept = one;
                    absorbed = other;
                }
            }
        }
        absorb(points, count, kept, absorbed);
        update_costs(costs, points, count, kept);
        update_costs(costs, points, count, absorbed);
    }
}

uint32_t *context_regroup(Task *task, const ContextModel *model, const TaggedText *text,
                          const Classes *fine, uint32_t class_count)
{
    const Passage *passage = text->passage;
    g_autoptr(Stream) stream = stream_new(task, model->words, text->counts, passage);
    if (!stream)
        return NULL;
    g_autoptr(Buffer) labels =
        gather_uints(task, fine->device_word_classes, passage->words, 0, passage->token_count);
    g_autofree LabelProfile *profiles =
        profiles_of_labels(task, model, text, stream, labels, fine->class_count);
    if (!profiles)
        return NULL;
    g_autofree Point *points = points_of(text->counts->vocabulary, fine, profiles);
    merge_down(points, fine->class_count, class_count);

    g_autofree uint32_t *numbers = g_new0(uint32_t, fine->class_count);
    for (uint32_t id = 0, used = 0; id < fine->class_count; id++)
        numbers[id] = points[id].tokens > 0 ? used++ : NO_ID;
    uint32_t *map = g_new(uint32_t, fine->word_count);
    for (uint32_t word = 0; word < fine->word_count; word++)
        map[word] = numbers[points[fine->word_classes[word]].home];
    return map;
}
