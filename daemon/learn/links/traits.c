/* Reads each tag's traits from its usage. Function words come first, since they are the surest.
 * Which way they lean gives the order of heads, and the other words are then sorted into modifiers
 * and predicates. No tag's trait is all or nothing: each is a logistic curve over some evidence, so
 * a doubtful tag gets half of its effect. tests/quality/README.md says how constants were chosen.
 */
#include "daemon/learn/links/traits.h"

#include <math.h>

/* A soft threshold: evidence at `middle` gives a half, and each unit adds `slope` in log odds. */
typedef struct {
    double middle, slope;
} Threshold;

/* Function words take fewer bits than this to name, and fewer than the text's average word. */
static const double FUNCTION_BITS = 9.5;
/* In a small text every word is common, so they must stay this many bits under the average. */
static const double SMALL_TEXT_MARGIN = 0.8;
static const double SMALL_TEXT_WORDS = 20000; /* where half of that margin is left */
static const Threshold FUNCTION = {0, 2};     /* on the bits under the limit */
/* Tags whose likeness passes this are one kind of word. */
static const double SAME_KIND = 0.96;
/* Further signs of a function word, in bits for each nat: it opens phrases, it does not close them,
 * and it shuns its own kind. */
static const double OPENING_BITS = 0.4, CLOSING_BITS = -0.25, SHUNNING_BITS = 0.35;
/* A common word that closes phrases is a head, as light verbs are, if its neighbours fit together
 * worse than most by more than this many nats. Each further nat counts as a bit. */
static const double NEEDED_MISFIT = 0.4;
/* Added to an edge rate that is one sign among several, lest "never" outweigh the rest. */
static const double MILD_FLOOR = 0.3;
/* Imagined words of average fit in each tag. */
static const double AVERAGE_FITS = 10;

/* On the nats by which sentences' last words differ from content words at large. Where predicates
 * come last this is 0.8 or more, and elsewhere 0.2 or less. */
static const Threshold PREDICATES_LAST = {0.55, 8};
/* There, nothing else closes a phrase, so failing to do so loses this share of its weight. */
static const double CLOSING_DISCOUNT = 0.6;
/* The exponent on opens / closes, in the odds that a light word's head is to its right. */
static const double LEAN = 2;
/* Added to both, so that a handful of stray cases cannot decide their ratio. */
static const double EDGE_FLOOR = 0.05;
/* What the language's custom adds to how often a function word opens or closes a phrase. */
static const double CUSTOM = 0.3;
/* A function word that joins words of one tag is a conjunction. It goes with what follows it, by
 * these log odds, even where the other function words go with what they follow. */
static const Threshold CONJUNCTION = {0.35, 8};
static const double CONJUNCTION_LEAN = 4;

/* Up to this share of function words lean left in a language whose heads are on both sides. */
static const double USUAL_LEFTWARD = 0.25;
/* The log odds of a head to the right rise by this much for each unit of the share beyond that. */
static const double HEAD_LAST_SLOPE = 4.4;
/* A language with a smaller share of function words does part of their work with affixes. Those are
 * mostly suffixes, which lean left, and so add up to AFFIX_HEAD_LAST to the same log odds. */
static const double FULL_FUNCTION_SHARE = 0.3, AFFIX_HEAD_LAST = 1;

/* On how much better than most a content word's neighbours fit together without it, in nats. */
static const Threshold MODIFIER = {0.67, 5};
/* A verb's neighbours may fit too, so each nat of shunning takes this much off. */
static const double MODIFIER_SHUNNING = 1.5;
/* A predicate seldom starts a sentence: that log rate's weight beside shunning, and its floor. */
static const double PREDICATE_STARTING = -0.2, STARTING_FLOOR = 0.2;
static const double LAST_PREDICATE_STARTING = -0.4; /* further weight, where predicates come last */
static const double LEAST_PREDICATE = -0.8;         /* names and numbers, which come in runs */

/* A detached word tells fewer nats than this of the next tag. Its log rate of starting sentences
 * adds to the log odds. */
static const Threshold DETACHED = {0.35, -8};
/* On a tag's share of the text. One this large tells little because it mixes all the rare words. */
static const Threshold MIXTURE = {0.12, 50};

/* On how much more of a modifier the first of two nominal words is than the second, on average.
 * That is about 0.04 where adjectives come first, -0.1 where they follow, and 0 where no tag is
 * theirs. */
static const Threshold MODIFIERS_FIRST = {0, 50};

/* From so many words on the traits can be trusted further. Not so where predicates come last, since
 * they tell less there. */
static const double AMPLE_TEXT_WORDS = 50000;

static const double NEXT_TO_NONE = 1e-3; /* keeps a share from being zero */

double logistic(double log_odds)
{
    return 1 / (1 + exp(-log_odds));
}

static double degree_past(Threshold threshold, double evidence)
{
    return logistic(threshold.slope * (evidence - threshold.middle));
}

/* The mean fit of the words that are not known as function words. */
static double usual_fit(const Traits *traits)
{
    const Usage *usage = traits->usage;
    double fit = 0, count = NEXT_TO_NONE;
    for (uint32_t tag = 0; tag < usage->tag_count; tag++) {
        fit += (1 - traits->of[tag].function) * usage->of[tag].fit;
        count += (1 - traits->of[tag].function) * usage->of[tag].count;
    }
    return fit / count;
}

static double fit_beyond(const TagUsage *use, double usual)
{
    return (use->fit - use->count * usual) / (use->count + AVERAGE_FITS);
}

static double function_limit(const Usage *usage)
{
    double mean_bits = 0;
    for (uint32_t tag = 0; tag < usage->tag_count; tag++)
        mean_bits += usage->of[tag].share * usage->of[tag].bits;
    double margin = SMALL_TEXT_MARGIN / (1 + usage->word_count / SMALL_TEXT_WORDS);
    return fmin(FUNCTION_BITS, mean_bits - margin);
}

/* The commonest noun is still a noun: no tag takes fewer bits than its kind as a whole. */
static double bits_of_kind(const Usage *usage, const View *view, uint32_t tag)
{
    double bits = 0, count = 0;
    for (uint32_t other = 0; other < usage->tag_count; other++) {
        if (view->homes[other] == view->homes[tag] || usage->likeness[tag][other] > SAME_KIND) {
            bits += usage->of[other].count * usage->of[other].bits;
            count += usage->of[other].count;
        }
    }
    return fmax(usage->of[tag].bits, bits / fmax(count, 1));
}

/* Returns the function words' share of the text. */
static double read_function_words(const View *view, Traits *traits)
{
    const Usage *usage = traits->usage;
    double limit = function_limit(usage), usual = usual_fit(traits), share = 0;
    for (uint32_t tag = 0; tag < usage->tag_count; tag++) {
        const TagUsage *use = &usage->of[tag];
        double needed = fmax(-fit_beyond(use, usual) - NEEDED_MISFIT, 0) * fmin(use->closes, 1);
        double signs = OPENING_BITS * log(use->opens + MILD_FLOOR) +
                       CLOSING_BITS * log(use->closes + MILD_FLOOR) +
                       SHUNNING_BITS * CLAMP(use->shunning, -1, 1) - needed;
        traits->of[tag].function =
            degree_past(FUNCTION, limit - bits_of_kind(usage, view, tag) + signs);
        share += use->share * traits->of[tag].function;
    }
    return CLAMP(share, NEXT_TO_NONE, 1 - NEXT_TO_NONE);
}

/* Where the verb comes last, sentences end in a few tags. */
static double read_predicate_order(const Usage *usage, double function_share)
{
    double divergence = 0;
    for (const TagUsage *use = usage->of; use < usage->of + usage->tag_count; use++)
        divergence += use->share * use->ends * log(use->ends);
    /* Never ending in a function word accounts for this much, in any word order. */
    return degree_past(PREDICATES_LAST, divergence + log(1 - function_share));
}

/* Sets each tag's lean from its opens and closes. Returns the share of the text that is function
 * words leaning left. */
static double read_leans(Traits *traits)
{
    double leftward = 0;
    for (uint32_t tag = 0; tag < traits->usage->tag_count; tag++) {
        const TagUsage *use = &traits->usage->of[tag];
        Trait *trait = &traits->of[tag];
        double closing_weight =
            trait->closes < 1 ? 1 - CLOSING_DISCOUNT * traits->predicates_last : 1;
        trait->lean = LEAN * (log(trait->opens) - closing_weight * log(trait->closes)) +
                      CONJUNCTION_LEAN * trait->function * degree_past(CONJUNCTION, use->joining);
        leftward += use->share * trait->function * logistic(-trait->lean);
    }
    return leftward;
}

static void read_head_order(Traits *traits, double function_share)
{
    const Usage *usage = traits->usage;
    for (uint32_t tag = 0; tag < usage->tag_count; tag++) {
        traits->of[tag].opens = usage->of[tag].opens + EDGE_FLOOR;
        traits->of[tag].closes = usage->of[tag].closes + EDGE_FLOOR;
    }
    traits->predicates_last = read_predicate_order(usage, function_share);
    double leftward = read_leans(traits) / function_share;
    traits->head_last = HEAD_LAST_SLOPE * fmax(leftward - USUAL_LEFTWARD, 0) +
                        AFFIX_HEAD_LAST * fmax(1 - function_share / FULL_FUNCTION_SHARE, 0);

    /* A function word that is seen at neither end of a phrase leans as the others do. */
    double rightward = 1 - 2 * leftward;
    for (Trait *trait = traits->of; trait < traits->of + usage->tag_count; trait++)
        *(rightward > 0 ? &trait->opens : &trait->closes) +=
            CUSTOM * fabs(rightward) * trait->function;
    read_leans(traits);
}

static double detachment(const TagUsage *use)
{
    double log_odds =
        DETACHED.slope * (use->foresight - DETACHED.middle) + log(use->starts + STARTING_FLOOR);
    return logistic(log_odds) * (1 - degree_past(MIXTURE, use->share));
}

static void read_content_words(Traits *traits)
{
    double usual = usual_fit(traits);
    double starting_weight = PREDICATE_STARTING + LAST_PREDICATE_STARTING * traits->predicates_last;
    for (uint32_t tag = 0; tag < traits->usage->tag_count; tag++) {
        const TagUsage *use = &traits->usage->of[tag];
        Trait *trait = &traits->of[tag];
        double verbal = use->shunning + starting_weight * log(use->starts + STARTING_FLOOR);
        double optional = fit_beyond(use, usual) - MODIFIER_SHUNNING * fmax(use->shunning, 0);
        trait->predicate = (1 - trait->function) * CLAMP(verbal, LEAST_PREDICATE, 1);
        trait->modifier = (1 - trait->function) * degree_past(MODIFIER, optional);
        trait->detached = (1 - trait->function) * detachment(use);
    }
}

/* 0 to 1: neither a function word nor a predicate. */
static double nominal(const Trait *trait)
{
    return (1 - trait->function) * (1 - fmax(trait->predicate, 0));
}

static double read_modifier_order(const Traits *traits)
{
    double lead = 0, count = NEXT_TO_NONE;
    for (uint32_t left = 0; left < traits->usage->tag_count; left++) {
        for (uint32_t right = 0; right < traits->usage->tag_count; right++) {
            const Trait *first = &traits->of[left], *second = &traits->of[right];
            double pairs = traits->usage->pairs[left][right] * nominal(first) * nominal(second);
            lead += pairs * (first->modifier - second->modifier);
            count += pairs;
        }
    }
    return degree_past(MODIFIERS_FIRST, lead / count);
}

Traits *traits_read(const Survey *whole, const View *view)
{
    Traits *traits = g_new0(Traits, 1);
    traits->usage = usage_measure(whole, view);
    read_head_order(traits, read_function_words(view, traits));
    read_content_words(traits);
    traits->modifiers_first = read_modifier_order(traits);
    traits->are_sure =
        traits->usage->word_count >= AMPLE_TEXT_WORDS && traits->predicates_last < 0.5;
    return traits;
}

void traits_free(Traits *traits)
{
    if (!traits)
        return;
    g_free(traits->usage);
    g_free(traits);
}
