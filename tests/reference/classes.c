#include "tests/reference/classes.h"

#include <glib.h>
#include <math.h>

static const uint32_t ANY = UINT32_MAX;

double reference_damped(uint64_t count)
{
    return 16 * pow((double)count, 0.55);
}

static double weight_beside(const ReferenceWords *words, uint32_t word, bool is_right,
                            uint32_t other)
{
    return is_right ? *reference_weight(words, word, other) : *reference_weight(words, other, word);
}

double reference_context(const ReferenceWords *words, uint32_t class_id, bool is_right,
                         uint32_t neighbour)
{
    double sum = 0;
    for (uint32_t word = 0; word < words->word_count; word++)
        for (uint32_t other = 0; words->classes[word] == class_id && other <= words->word_count;
             other++)
            if (neighbour == ANY || words->classes[other] == neighbour)
                sum += weight_beside(words, word, is_right, other);
    return sum;
}

uint32_t reference_sharers(const ReferenceWords *words, uint32_t class_id, uint32_t feature,
                           uint32_t value, uint32_t skipped)
{
    uint32_t count = 0;
    for (uint32_t word = 0; word < words->word_count; word++)
        count += word != skipped && (class_id == ANY || words->classes[word] == class_id) &&
                 words->values[word * REFERENCE_FEATURES + feature] == value;
    return count;
}

static double times_log(double value)
{
    return value > 0 ? value * log2(value) : 0;
}

double reference_likelihood(const ReferenceWords *words, uint32_t word, uint32_t class_id)
{
    size_t side = words->class_count + 2;
    g_autofree double *pairs = g_new0(double, side *side);
    for (uint32_t left = 0; left <= words->word_count; left++)
        for (uint32_t right = 0; right <= words->word_count; right++)
            pairs[(left == word ? class_id : words->classes[left]) * side +
                  (right == word ? class_id : words->classes[right])] +=
                *reference_weight(words, left, right) / 16;
    double sum = 0;
    for (size_t one = 0; one < side; one++) {
        double as_left = 0, as_right = 0;
        for (size_t other = 0; other < side; other++) {
            sum += times_log(pairs[one * side + other]);
            as_left += pairs[one * side + other];
            as_right += pairs[other * side + one];
        }
        sum -= times_log(as_left) + times_log(as_right);
    }
    return sum;
}

static double features_fit(const ReferenceWords *words, const uint32_t *values, uint32_t own,
                           uint32_t class_id, const double *weights)
{
    enum { FIRST_SUFFIX = 7, LAST_SUFFIX = 10 };
    double fit = 0;
    for (uint32_t feature = 1; feature < REFERENCE_FEATURES; feature++) {
        if (values[feature] == ANY)
            continue;
        bool is_suffix = feature >= FIRST_SUFFIX && feature <= LAST_SUFFIX;
        uint32_t given = is_suffix && feature > FIRST_SUFFIX ? feature - 1 : 0;
        double smoothing = is_suffix ? 8 : 4;
        double anywhere = (double)reference_sharers(words, ANY, feature, values[feature], ANY) /
                          reference_sharers(words, ANY, given, values[given], ANY);
        double chance = (reference_sharers(words, class_id, feature, values[feature], own) +
                         smoothing * anywhere) /
                        (reference_sharers(words, class_id, given, values[given], own) + smoothing);
        fit += weights[feature] * log2(chance);
    }
    return fit;
}

double reference_spelling_fit(const ReferenceWords *words, uint32_t word, uint32_t class_id)
{
    static const double weights[REFERENCE_FEATURES] = {
        0, 3, 0.6, 0.25, 0.55, 0.25, 0.7, 0.75, 0.75, 0.75, 0.75, 0.22, 0.55, 0.55, 0.35, 0.3, 1.5};
    return features_fit(words, words->values + (size_t)word * REFERENCE_FEATURES, word, class_id,
                        weights);
}

double reference_size_fit(const ReferenceWords *words, uint32_t word, uint32_t class_id)
{
    double size = reference_sharers(words, class_id, 0, words->values[0], word);
    return 1.5 * log2((size + 1) / (size + 0.25 * words->word_count));
}

double reference_unseen_fit(const ReferenceWords *words, const uint32_t *values, uint32_t class_id)
{
    static const double weights[REFERENCE_FEATURES] = {0, 2.3,  0.4,  0.25, 0.45, 0,
                                                       0, 1.05, 1.05, 1.05, 1.05};
    return features_fit(words, values, ANY, class_id, weights) +
           1.25 * log2(reference_sharers(words, class_id, 0, values[0], ANY) + 1);
}

static uint32_t random_bits(uint32_t high, uint32_t low)
{
    uint64_t mixed = (uint64_t)high << 32 | low;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return (uint32_t)(mixed ^ mixed >> 31);
}

bool reference_is_admitted(uint32_t seed, uint32_t word, uint32_t size, uint32_t newcomers)
{
    return ldexp(random_bits(word, seed), -32) * newcomers < size + 2;
}

double reference_noise(uint32_t seed, uint32_t word, uint32_t class_id)
{
    uint32_t bits = (random_bits(seed, word) + class_id) * 0x9e3779b1;
    bits = (bits ^ bits >> 15) * 0x85ebca6b;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35;
    return -log2(-log2(((bits >> 10) + 0.5) / (1 << 22)));
}

enum { LEFT, RIGHT, SHAPES, PARTS };

typedef struct {
    double *parts[PARTS], totals[PARTS];
} Profile;

static Profile profile_of(const ReferenceWords *words, const uint32_t *groups, uint32_t group,
                          double *room, size_t width)
{
    Profile profile = {{room, room + width, room + 2 * width}, {0}};
    for (uint32_t word = 0; word < words->word_count; word++) {
        if (words->classes[word] >= words->class_count || groups[words->classes[word]] != group)
            continue;
        for (uint32_t other = 0; other <= words->word_count; other++) {
            for (int part = 0; part < PARTS; part++) {
                double weight = weight_beside(words, word, part == RIGHT, other);
                profile.parts[part][part == SHAPES ? words->shapes[word] : words->classes[other]] +=
                    weight;
                profile.totals[part] += weight;
            }
        }
    }
    return profile;
}

static double root_share(const Profile *profile, int part, size_t cell)
{
    return profile->totals[part] > 0 ? sqrt(profile->parts[part][cell] / profile->totals[part]) : 0;
}

static double mass_of(const Profile *profile, double exponent)
{
    return profile->totals[LEFT] > 0 ? pow(profile->totals[LEFT], exponent) : pow(2, -40);
}

double reference_merge_cost(const ReferenceWords *words, const uint32_t *groups, uint32_t one,
                            uint32_t other, double exponent)
{
    size_t width = MAX(words->class_count + 2, REFERENCE_SHAPES);
    g_autofree double *room = g_new0(double, width * 2 * PARTS);
    Profile first = profile_of(words, groups, one, room, width);
    Profile second = profile_of(words, groups, other, room + PARTS * width, width);
    double gaps[PARTS] = {0};
    for (int part = 0; part < PARTS; part++)
        for (size_t cell = 0; cell < width; cell++)
            gaps[part] += pow(root_share(&first, part, cell) - root_share(&second, part, cell), 2);
    double distance = 1.25 * fmin(gaps[LEFT], gaps[RIGHT]) + 0.75 * fmax(gaps[LEFT], gaps[RIGHT]) +
                      4 * gaps[SHAPES] + 1e-6;
    if (first.parts[SHAPES][0] > first.totals[SHAPES] / 2 &&
        second.parts[SHAPES][0] > second.totals[SHAPES] / 2)
        distance *= 0.15;
    return log2(distance / (1 / mass_of(&first, exponent) + 1 / mass_of(&second, exponent)));
}

double reference_vote_distance(const ReferenceWords *words, const uint32_t *votes,
                               uint32_t vote_count, uint32_t word, uint32_t class_id)
{
    size_t word_count = words->word_count, class_count = words->class_count;
    g_autofree double *sums = g_new0(double, vote_count *class_count);
    double class_weight = 0, distance = 0;
    for (uint32_t member = 0; member < word_count; member++) {
        for (uint32_t left = 0; words->classes[member] == class_id && left <= word_count; left++) {
            double weight = *reference_weight(words, left, member);
            class_weight += weight;
            for (size_t vote = 0; vote < vote_count; vote++)
                sums[vote * class_count + votes[vote * word_count + member]] += weight;
        }
    }
    if (class_weight == 0)
        return INFINITY;
    for (size_t vote = 0; vote < vote_count; vote++)
        for (size_t choice = 0; choice < class_count; choice++)
            distance += pow(sums[vote * class_count + choice] / class_weight -
                                (votes[vote * word_count + word] == choice),
                            2);
    return distance;
}
