/* The two classes that cost least by Ward's criterion are merged, again and again.
 *
 * A class is a point: what the network expects around its tokens, the groups that do stand beside
 * them, their looks, and how common their words are. A fine class's mass is that commonness, not
 * its tokens, and a merge adds the masses. So the many kinds of noun that a large text has join
 * before two classes of function words do. */
#include "daemon/learn/context/regroup.h"

#include <math.h>

#include "daemon/device/primitives.h"
#include "daemon/learn/context/profiles.h"
#include "daemon/learn/counts/punctuation.h"

enum { LOOK_PUNCTUATION, LOOK_DIGITS, LOOK_LOWER_CASE, LOOK_CAPITALISED, LOOK_COUNT };

/* On squared distances, beside the profile's 1. Commonness is in bits. */
static const double LOOK_WEIGHT = 1.5, SIDE_WEIGHT = 1, COMMONNESS_WEIGHT = 0.01;
static const double MASS_EXPONENT = 0.45;
/* Marks of punctuation differ in context, and are one kind of token all the same. */
static const double PUNCTUATION_FACTOR = 0.15;

typedef struct {
    double tokens; /* 0 once it is absorbed */
    double mass;   /* of a fine class: the geometric mean of its tokens' words' counts */
    /* These four are means over the class's tokens. */
    double commonness;
    double profile[CONTEXT_GROUPS];
    double sides[2][CONTEXT_GROUPS + 1];
    double looks[LOOK_COUNT];
    uint32_t home; /* the class that absorbed it, or itself */
} Point;

static bool has_digit(const char *spelling)
{
    for (; *spelling; spelling = g_utf8_next_char(spelling))
        if (g_unichar_isdigit(g_utf8_get_char(spelling)))
            return true;
    return false;
}

/* The sums are exact, so the order of the words does not show. */
static void add_word(Point *point, const Word *word)
{
    enum { STEPS_A_BIT = 1024 };
    double count = (double)MAX(word->count, 1);
    point->tokens += count;
    point->commonness += count * round(log2(count) * STEPS_A_BIT) / STEPS_A_BIT;
    point->looks[punctuation_marks(word->spelling) ? LOOK_PUNCTUATION
                 : has_digit(word->spelling)       ? LOOK_DIGITS
                                                   : LOOK_LOWER_CASE] += count;
}

/* Once it has all its words. */
static void finish_point(Point *point, const LabelProfile *label, const Neighbours *neighbours)
{
    double tokens = MAX(point->tokens, 1), seen = MAX(label_tokens(label), 1);
    point->commonness /= tokens;
    point->mass = exp2(point->commonness);
    memcpy(point->profile, label->profile, sizeof point->profile);
    for (uint32_t side = 0; side < 2; side++)
        for (uint32_t group = 0; group <= CONTEXT_GROUPS; group++)
            point->sides[side][group] = neighbours->sides[side][group] / seen;
    for (uint32_t look = 0; look < LOOK_COUNT; look++)
        point->looks[look] /= tokens;
    point->looks[LOOK_CAPITALISED] = point->looks[LOOK_LOWER_CASE] * label_capitals(label);
    point->looks[LOOK_LOWER_CASE] -= point->looks[LOOK_CAPITALISED];
}

static Point *points_of(const Vocabulary *vocabulary, const Classes *fine,
                        const LabelProfile *profiles, const Neighbours *neighbours)
{
    Point *points = g_new0(Point, fine->class_count);
    for (uint32_t word = 0; word < fine->word_count; word++)
        add_word(&points[fine->word_classes[word]], &vocabulary->words[word]);
    for (uint32_t id = 0; id < fine->class_count; id++) {
        finish_point(&points[id], &profiles[id], &neighbours[id]);
        points[id].home = id;
    }
    return points;
}

static double square(double value)
{
    return value * value;
}

/* The squared distance between the roots of two lists of shares. */
static double distance_of_shares(const double *one, const double *other, uint32_t count)
{
    double distance = 0;
    for (uint32_t i = 0; i < count; i++)
        distance += one[i] + other[i] - 2 * sqrt(one[i] * other[i]);
    return distance;
}

static double merging_cost(const Point *one, const Point *other)
{
    if (one == other || one->tokens == 0 || other->tokens == 0)
        return INFINITY;
    double distance = COMMONNESS_WEIGHT * square(one->commonness - other->commonness) +
                      LOOK_WEIGHT * distance_of_shares(one->looks, other->looks, LOOK_COUNT);
    for (uint32_t group = 0; group < CONTEXT_GROUPS; group++)
        distance += square(one->profile[group] - other->profile[group]);
    for (uint32_t side = 0; side < 2; side++)
        distance += SIDE_WEIGHT *
                    distance_of_shares(one->sides[side], other->sides[side], CONTEXT_GROUPS + 1);
    if (one->looks[LOOK_PUNCTUATION] > 0.5 && other->looks[LOOK_PUNCTUATION] > 0.5)
        distance *= PUNCTUATION_FACTOR;
    return distance / (pow(one->mass, -MASS_EXPONENT) + pow(other->mass, -MASS_EXPONENT));
}

static void blend(double *means, const double *others, uint32_t count, double part)
{
    for (uint32_t i = 0; i < count; i++)
        means[i] += (others[i] - means[i]) * part;
}

static void absorb(Point *points, uint32_t count, uint32_t kept, uint32_t absorbed)
{
    Point *one = &points[kept], *other = &points[absorbed];
    one->tokens += other->tokens;
    one->mass += other->mass;
    double part = other->tokens / one->tokens;
    blend(&one->commonness, &other->commonness, 1, part);
    blend(one->profile, other->profile, CONTEXT_GROUPS, part);
    for (uint32_t side = 0; side < 2; side++)
        blend(one->sides[side], other->sides[side], CONTEXT_GROUPS + 1, part);
    blend(one->looks, other->looks, LOOK_COUNT, part);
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
    g_autofree Neighbours *neighbours =
        neighbours_of_labels(task, text, stream, labels, fine->class_count);
    if (!task_ok(task))
        return NULL;
    g_autofree Point *points = points_of(text->counts->vocabulary, fine, profiles, neighbours);
    merge_down(points, fine->class_count, class_count);

    g_autofree uint32_t *numbers = g_new0(uint32_t, fine->class_count);
    for (uint32_t id = 0, used = 0; id < fine->class_count; id++)
        numbers[id] = points[id].tokens > 0 ? used++ : NO_ID;
    uint32_t *map = g_new(uint32_t, fine->word_count);
    for (uint32_t word = 0; word < fine->word_count; word++)
        map[word] = numbers[points[fine->word_classes[word]].home];
    return map;
}
