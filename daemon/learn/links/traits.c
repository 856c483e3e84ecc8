/* Reads each tag's traits from a survey, and turns them into a prior over links. README.md gives
 * the reasoning behind each. */
#include "daemon/learn/links/traits.h"

#include <math.h>

/* Words that take fewer bits than this to name are function words. */
static const double FUNCTION_BITS = 9.5;
/* Tags whose neighbours overlap this much (Bhattacharyya) are one kind of word. */
static const double SAME_KIND = 0.96;
/* How much better than most a modifier's neighbours fit together without it, in nats. */
static const double MODIFIER_FIT = 0.6;
/* The exponent on opens / closes, in the odds that a light word's head is to its right. */
static const double LEAN = 1.5;
/* What the language's custom adds to how often a function word opens or closes a phrase. */
static const double CUSTOM = 0.3;

/* What a head gains or pays, in nats. */
static const double FUNCTION_HEAD = -7;
static const double MODIFIER_HEADS_FUNCTION = -3, MODIFIER_HEADS_CONTENT = -0.5;
static const double PREDICATE_HEAD = 0.5;
static const double HEAD_ENDS_PHRASE = 0.2;

enum { SIDE = MAX_TAGS + 1 };

/* Neighbouring tags, the edge included. */
typedef struct {
    double pairs[SIDE][SIDE];
    double as_left[SIDE], as_right[SIDE], total;
} Bigrams;

static double logistic(double log_odds)
{
    return 1 / (1 + exp(-log_odds));
}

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

static void read_edges(const Bigrams *bigrams, Traits *traits)
{
    uint32_t edge = traits->tag_count;
    traits->word_count = bigrams->total - bigrams->as_left[edge];
    double usual = bigrams->as_left[edge] / traits->word_count;
    for (uint32_t tag = 0; tag < edge; tag++) {
        Trait *trait = &traits->of[tag];
        double count = bigrams->as_left[tag];
        trait->share = count / traits->word_count;
        /* The floor keeps a handful of stray cases from deciding a ratio of the two. */
        trait->opens = (bigrams->pairs[edge][tag] / usual + 2) / (count + 2) + 0.05;
        trait->closes = (bigrams->pairs[tag][edge] / usual + 2) / (count + 2) + 0.05;
    }
}

static bool are_alike(const Bigrams *bigrams, uint32_t edge, uint32_t one, uint32_t other)
{
    double overlap = 0;
    for (uint32_t beside = 0; beside <= edge; beside++)
        overlap += sqrt(bigrams->pairs[one][beside] * bigrams->pairs[other][beside]) +
                   sqrt(bigrams->pairs[beside][one] * bigrams->pairs[beside][other]);
    return overlap > 2 * SAME_KIND * sqrt(bigrams->as_left[one] * bigrams->as_left[other]);
}

static void read_function_words(const Survey *survey, const Bigrams *bigrams, const uint32_t *homes,
                                Traits *traits)
{
    double bits[MAX_TAGS] = {0}, mean_bits = 0;
    for (uint32_t tag = 0; tag < traits->tag_count; tag++) {
        double count = fmax(traits->of[tag].share * traits->word_count, 1);
        bits[tag] = log2(traits->word_count) - (double)survey->log_counts[tag] / 65536 / count;
        mean_bits += traits->of[tag].share * bits[tag];
    }
    /* In a small text every word is common, so only the commoner ones can count. */
    double limit = fmin(FUNCTION_BITS, mean_bits);
    for (uint32_t tag = 0; tag < traits->tag_count; tag++) {
        /* The commonest noun is still a noun: no tag is lighter than its kind as a whole. */
        double kind_bits = 0, kind_share = 1e-9;
        for (uint32_t other = 0; other < traits->tag_count; other++) {
            if (homes[other] != homes[tag] && !are_alike(bigrams, traits->tag_count, tag, other))
                continue;
            kind_bits += traits->of[other].share * bits[other];
            kind_share += traits->of[other].share;
        }
        traits->of[tag].function = logistic(2 * (limit - fmax(bits[tag], kind_bits / kind_share)));
    }
}

/* The log odds that the head of a function word or modifier is to its right. */
static double lean_of(const Trait *trait)
{
    return LEAN * log(trait->opens / trait->closes);
}

static void read_head_order(Traits *traits)
{
    double leftward = 0, share = 1e-9;
    for (uint32_t tag = 0; tag < traits->tag_count; tag++) {
        const Trait *trait = &traits->of[tag];
        leftward += trait->share * trait->function * logistic(-lean_of(trait));
        share += trait->share * trait->function;
    }
    /* Languages whose function words precede their heads put content words on both sides. The
     * further a language is from that, the more surely its heads come last. */
    traits->head_last = 4 * fmax(leftward / share - 0.25, 0);

    /* A function word that is seen at neither end of a phrase leans as the others do. */
    double rightward = 1 - 2 * leftward / share;
    for (Trait *trait = traits->of; trait < traits->of + traits->tag_count; trait++)
        *(rightward > 0 ? &trait->opens : &trait->closes) +=
            CUSTOM * fabs(rightward) * trait->function;
}

/* The log of how much rarer than by chance a tag's words stand near each other. */
static double repulsion(const Survey *survey, uint32_t tag)
{
    uint32_t count = survey->tag_count;
    double as_left = 0, as_right = 0, total = 1e-9;
    for (uint32_t i = 0; i < count * count; i++) {
        as_left += i / count == tag ? survey->near_pairs[i] : 0;
        as_right += i % count == tag ? survey->near_pairs[i] : 0;
        total += survey->near_pairs[i];
    }
    return log((as_left * as_right / total + 3) / (survey->near_pairs[tag * count + tag] + 3));
}

/* For each tag, the sum over its words of the MI between the tags on either side. */
static void sum_fits(const Survey *survey, const Bigrams *bigrams, double *fits)
{
    uint32_t edge = survey->tag_count;
    for (uint32_t before = 0; before <= edge; before++) {
        for (uint32_t after = 0; after <= edge; after++) {
            if (before == edge && after == edge)
                continue;
            double by_chance = bigrams->as_left[before] * bigrams->as_right[after] / bigrams->total;
            double fit = log((bigrams->pairs[before][after] + 1) / (by_chance + 1));
            for (uint32_t tag = 0; tag < edge; tag++)
                fits[tag] += fit * *survey_context(survey, tag, before, after);
        }
    }
}

static void read_content_words(const Survey *survey, const Bigrams *bigrams, Traits *traits)
{
    double fits[MAX_TAGS] = {0}, content_fit = 0, content_count = 1e-9;
    sum_fits(survey, bigrams, fits);
    for (uint32_t tag = 0; tag < traits->tag_count; tag++) {
        content_fit += (1 - traits->of[tag].function) * fits[tag];
        content_count += (1 - traits->of[tag].function) * bigrams->as_left[tag];
    }
    for (uint32_t tag = 0; tag < traits->tag_count; tag++) {
        Trait *trait = &traits->of[tag];
        double count = bigrams->as_left[tag], shunning = repulsion(survey, tag);
        double fit = (fits[tag] - count * content_fit / content_count) / (count + 10);
        trait->predicate = (1 - trait->function) * CLAMP(shunning, -0.5, 1);
        trait->modifier =
            (1 - trait->function) * logistic(5 * (fit - 1.5 * fmax(shunning, 0) - MODIFIER_FIT));
    }
}

void traits_read(const Survey *whole, const View *view, Traits *traits)
{
    g_autoptr(Survey) survey = survey_through(whole, view);
    g_autofree Bigrams *bigrams = bigrams_of(survey);
    *traits = (Traits){.tag_count = survey->tag_count};
    read_edges(bigrams, traits);
    read_function_words(survey, bigrams, view->homes, traits);
    read_head_order(traits);
    read_content_words(survey, bigrams, traits);
}

/* The factor on a link when content words are to be heads. */
static double content_head_bias(const Traits *traits, const Trait *head, bool is_right,
                                const Trait *dependent)
{
    double function = dependent->function;
    double head_on_right =
        (function + dependent->modifier) * lean_of(dependent) + (1 - function) * traits->head_last;
    double gain =
        head->function * FUNCTION_HEAD + head->modifier * (function * MODIFIER_HEADS_FUNCTION +
                                                           (1 - function) * MODIFIER_HEADS_CONTENT);
    /* A function word stands at one end of a phrase, and looks for a word that can be the other. */
    gain += HEAD_ENDS_PHRASE * function * (1 - head->function) *
            log(is_right ? head->opens : head->closes);
    return exp(gain) * 2 * logistic(is_right ? -head_on_right : head_on_right);
}

double *traits_prior(const Traits *traits, bool content_heads)
{
    uint32_t count = traits->tag_count;
    double *prior = g_new0(double, VALENCE_SIZE(count));
    for (uint32_t tag = 0; tag < count; tag++) {
        const Trait *head = &traits->of[tag];
        prior[VALENCE_ROOT(count, tag)] = content_heads ? exp(head->function * FUNCTION_HEAD) : 1;
        for (uint32_t side = 0; side < 2; side++) {
            for (uint32_t other = 0; other < count; other++) {
                double bias =
                    content_heads ? content_head_bias(traits, head, side, &traits->of[other]) : 1;
                prior[VALENCE_LINK(count, tag, side, other)] =
                    bias * exp(PREDICATE_HEAD * head->predicate);
            }
        }
    }
    return prior;
}
