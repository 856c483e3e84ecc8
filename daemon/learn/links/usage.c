/* Measures each tag's usage from a survey. Every measure is a ratio of what was seen to what chance
 * would give. A few imagined cases are added to both, so that a rare tag looks average. */
#include "daemon/learn/links/usage.h"

#include <math.h>

/* The imagined cases of each measure. */
static const double EDGE_CASES = 2, FIT_CASES = 1, SHUNNING_CASES = 3, JOINING_CASES = 5;
static const double FORESIGHT_CASES = 10, USUAL_FORESIGHT = 0.6;

enum { SIDE = MAX_TAGS + 1 };

/* Neighbouring tags, the edge included. */
typedef struct {
    double pairs[SIDE][SIDE];
    double as_left[SIDE], as_right[SIDE], total;
} Bigrams;

static void bigrams_add(Bigrams *bigrams, uint32_t left, uint32_t right, double count)
{
    bigrams->pairs[left][right] += count;
    bigrams->as_left[left] += count;
    bigrams->as_right[right] += count;
    bigrams->total += count;
}

static Bigrams *bigrams_of(const Survey *survey)
{
    uint32_t edge = survey->tag_count;
    Bigrams *bigrams = g_new0(Bigrams, 1);
    for (uint32_t tag = 0; tag < edge; tag++) {
        for (uint32_t after = 0; after <= edge; after++) {
            double count = 0;
            for (uint32_t before = 0; before <= edge; before++)
                count += *survey_context(survey, tag, before, after);
            bigrams_add(bigrams, tag, after, count);
            bigrams_add(bigrams, edge, tag, *survey_context(survey, tag, edge, after));
        }
    }
    return bigrams;
}

/* `seen` of a tag's `count` words stand at an edge, where the share `usual` of all words do. */
static double edge_rate(double seen, double count, double usual)
{
    return (seen / usual + EDGE_CASES) / (count + EDGE_CASES);
}

static void measure_edges(const Survey *survey, const Bigrams *bigrams, Usage *usage)
{
    uint32_t edge = survey->tag_count;
    double phrases = bigrams->as_left[edge] / usage->word_count, sentences = 0;
    for (uint32_t tag = 0; tag < edge; tag++)
        sentences += survey->ends.first[tag] / usage->word_count;
    for (uint32_t tag = 0; tag < edge; tag++) {
        TagUsage *use = &usage->of[tag];
        use->opens = edge_rate(bigrams->pairs[edge][tag], use->count, phrases);
        use->closes = edge_rate(bigrams->pairs[tag][edge], use->count, phrases);
        use->starts = edge_rate(survey->ends.first[tag], use->count, sentences);
        use->ends = edge_rate(survey->ends.last[tag], use->count, sentences);
    }
}

static void measure_fits(const Survey *survey, const Bigrams *bigrams, Usage *usage)
{
    uint32_t edge = survey->tag_count;
    for (uint32_t before = 0; before <= edge; before++) {
        for (uint32_t after = 0; after <= edge; after++) {
            if (before == edge && after == edge)
                continue;
            double by_chance = bigrams->as_left[before] * bigrams->as_right[after] / bigrams->total;
            double fit = log((bigrams->pairs[before][after] + FIT_CASES) / (by_chance + FIT_CASES));
            for (uint32_t tag = 0; tag < edge; tag++)
                usage->of[tag].fit += fit * *survey_context(survey, tag, before, after);
        }
    }
}

static double shunning_of(const Survey *survey, uint32_t tag)
{
    uint32_t count = survey->tag_count;
    double as_left = 0, as_right = 0, total = 0;
    for (uint32_t i = 0; i < count * count; i++) {
        as_left += i / count == tag ? survey->near_pairs[i] : 0;
        as_right += i % count == tag ? survey->near_pairs[i] : 0;
        total += survey->near_pairs[i];
    }
    return log((as_left * as_right / fmax(total, 1) + SHUNNING_CASES) /
               (survey->near_pairs[tag * count + tag] + SHUNNING_CASES));
}

static double joining_of(const Survey *survey, const Bigrams *bigrams, uint32_t tag)
{
    double seen = 0, by_chance = 0;
    for (uint32_t beside = 0; beside < survey->tag_count; beside++) {
        seen += *survey_context(survey, tag, beside, beside);
        by_chance += bigrams->pairs[beside][tag] * bigrams->pairs[tag][beside];
    }
    by_chance /= fmax(bigrams->as_left[tag], 1);
    return log((seen + JOINING_CASES) / (by_chance + JOINING_CASES));
}

static double foresight_of(const Bigrams *bigrams, const Usage *usage, uint32_t tag)
{
    uint32_t edge = usage->tag_count;
    double count = bigrams->as_left[tag] - bigrams->pairs[tag][edge], nats = 0;
    for (uint32_t next = 0; next < edge; next++) {
        double seen = bigrams->pairs[tag][next];
        double by_chance = count * bigrams->as_left[next] / usage->word_count;
        /* Chance alone gives about half a nat for each tag that is seen. */
        nats += seen > 0 ? seen * log(seen / by_chance) - 0.5 : 0;
    }
    return (nats + FORESIGHT_CASES * USUAL_FORESIGHT) / (count + FORESIGHT_CASES);
}

static double likeness_of(const Bigrams *bigrams, uint32_t edge, uint32_t one, uint32_t other)
{
    double overlap = 0;
    for (uint32_t beside = 0; beside <= edge; beside++)
        overlap += sqrt(bigrams->pairs[one][beside] * bigrams->pairs[other][beside]) +
                   sqrt(bigrams->pairs[beside][one] * bigrams->pairs[beside][other]);
    return overlap / 2 / fmax(sqrt(bigrams->as_left[one] * bigrams->as_left[other]), 1);
}

Usage *usage_measure(const Survey *whole, const View *view)
{
    g_autoptr(Survey) survey = survey_through(whole, view);
    g_autofree Bigrams *bigrams = bigrams_of(survey);
    Usage *usage = g_new0(Usage, 1);
    uint32_t edge = usage->tag_count = survey->tag_count;
    usage->word_count = bigrams->total - bigrams->as_left[edge];
    for (uint32_t tag = 0; tag < edge; tag++) {
        TagUsage *use = &usage->of[tag];
        use->count = bigrams->as_left[tag];
        use->share = use->count / usage->word_count;
        use->bits = log2(usage->word_count) -
                    (double)survey->log_counts[tag] / LOG2_ONE / fmax(use->count, 1);
        use->shunning = shunning_of(survey, tag);
        use->foresight = foresight_of(bigrams, usage, tag);
        use->joining = joining_of(survey, bigrams, tag);
        for (uint32_t other = 0; other < edge; other++) {
            usage->pairs[tag][other] = bigrams->pairs[tag][other];
            usage->likeness[tag][other] = likeness_of(bigrams, edge, tag, other);
        }
    }
    measure_edges(survey, bigrams, usage);
    measure_fits(survey, bigrams, usage);
    return usage;
}
