/* Turns traits into a prior over links. Expectation maximisation alone finds little more than a
 * chain of neighbours, so the prior stays a factor on every link through all the passes, and
 * decides most of what is learned. Gains are in nats. A tag that is partly a function word gets
 * that part of the one gain, and the rest of the other. */
#include "daemon/learn/links/prior.h"

#include <math.h>

/* What a head gains by its own traits, and by those of its dependent. */
static const double FUNCTION_HEAD = -7;
static const double MODIFIER_HEADS_FUNCTION = -3, MODIFIER_HEADS_CONTENT = -0.5;
static const double PREDICATE_HEADS_FUNCTION = 0.4, PREDICATE_HEADS_CONTENT = 0.7;
static const double PREDICATE_ROOT = 1.5;
/* Where predicates come last, a detached word passes over its neighbours to reach one. */
static const double LAST_PREDICATE_HEADS_DETACHED = 3;
/* For a unit of likeness: names, compounds and conjuncts link to their own kind. */
static const double LIKE_HEADS_CONTENT = 0.9;
/* A function word stands at one end of a phrase, and looks for a word that can be the other. This
 * is the exponent on how often the head is. */
static const double HEAD_ENDS_PHRASE = 0.2;

/* A link's weight falls with its length to this power. */
static const double DISTANCE_POWER = 0.7;
/* A small text shows little of the traits, and so stays closer to a chain of neighbours: the power
 * rises by up to this much, and by half of it at THIN_TEXT_WORDS. */
static const double THIN_TEXT_POWER = 0.8, THIN_TEXT_WORDS = 5000;
/* Sure traits can be trusted to reach further, and take this off the power. */
static const double SURE_TRAITS_POWER = 0.2;

/* PlacePrior explains these. */
static const float PAST_BREAK = -3, PREDICATE_PAST_BREAK = 0.6F;
static const float PAST_PREDICATE = -0.5F, PAST_HEADS_MARKER = -0.6F;
/* Where nouns surely come before their modifiers, the first two vanish and the third doubles. */
static const double RUN_END_HEADS_FUNCTION = 0.8, RUN_END_HEADS_CONTENT = 0.5;
static const double RUN_START_HEADS_CONTENT = 0.3;
/* Where modifiers come first, an article reaches past the first nouns of a compound: this is added
 * to RUN_END_HEADS_FUNCTION. */
static const double RUN_END_BY_MODIFIERS = 1.3;
/* Where heads come last, so do those of compounds: this is added to RUN_END_HEADS_CONTENT for each
 * unit of those log odds, up to SURELY_HEAD_LAST. */
static const double RUN_END_BY_ORDER = 0.45, SURELY_HEAD_LAST = 2;

static double by_dependent(const Trait *dependent, double if_function, double if_content)
{
    return dependent->function * if_function + (1 - dependent->function) * if_content;
}

/* The factor on a link when content words are to be heads. */
static double content_head_bias(const Traits *traits, const Trait *head, bool is_right,
                                const Trait *dependent)
{
    double function = dependent->function;
    double head_on_right =
        (function + dependent->modifier) * dependent->lean + (1 - function) * traits->head_last;
    double gain =
        head->function * FUNCTION_HEAD +
        head->modifier * by_dependent(dependent, MODIFIER_HEADS_FUNCTION, MODIFIER_HEADS_CONTENT) +
        HEAD_ENDS_PHRASE * function * (1 - head->function) *
            log(is_right ? head->opens : head->closes);
    return exp(gain) * 2 * logistic(is_right ? -head_on_right : head_on_right);
}

static double link_factor(const Traits *traits, uint32_t head_tag, bool is_right,
                          uint32_t dependent_tag, bool content_heads)
{
    const Trait *head = &traits->of[head_tag], *dependent = &traits->of[dependent_tag];
    double likeness = traits->usage->likeness[head_tag][dependent_tag];
    double gain = head->predicate *
                      by_dependent(dependent, PREDICATE_HEADS_FUNCTION, PREDICATE_HEADS_CONTENT) +
                  likeness * by_dependent(dependent, 0, LIKE_HEADS_CONTENT);
    if (!is_right)
        gain += LAST_PREDICATE_HEADS_DETACHED * traits->predicates_last * dependent->detached *
                fmax(head->predicate, 0);
    return exp(gain) * (content_heads ? content_head_bias(traits, head, is_right, dependent) : 1);
}

double *prior_by_tags(const Traits *traits, bool content_heads)
{
    uint32_t count = traits->usage->tag_count;
    double *prior = g_new0(double, VALENCE_SIZE(count));
    for (uint32_t head = 0; head < count; head++) {
        const Trait *trait = &traits->of[head];
        prior[VALENCE_ROOT(count, head)] =
            exp(trait->predicate * PREDICATE_ROOT +
                (content_heads ? trait->function * FUNCTION_HEAD : 0));
        for (uint32_t side = 0; side < 2; side++)
            for (uint32_t dependent = 0; dependent < count; dependent++)
                prior[VALENCE_LINK(count, head, side, dependent)] =
                    link_factor(traits, head, side, dependent, content_heads);
    }
    return prior;
}

static void weigh_runs(const Traits *traits, PlacePrior *prior)
{
    /* Where predicates come last a run may end in the verb, whichever side its modifiers take. */
    double trust = 1 - traits->predicates_last;
    double nouns_first = trust * fmax(1 - 2 * traits->modifiers_first, 0);
    double by_modifiers = RUN_END_BY_MODIFIERS * trust * traits->modifiers_first;
    double by_order = RUN_END_BY_ORDER * fmin(traits->head_last, SURELY_HEAD_LAST);
    prior->run_end_heads_function =
        (float)((1 - nouns_first) * RUN_END_HEADS_FUNCTION + by_modifiers);
    prior->run_end_heads_content = (float)((1 - nouns_first) * RUN_END_HEADS_CONTENT + by_order);
    prior->run_start_heads_content = (float)((1 + nouns_first) * RUN_START_HEADS_CONTENT);
}

PlacePrior prior_by_places(const Traits *traits, bool content_heads)
{
    double thinness = 1 / (1 + traits->usage->word_count / THIN_TEXT_WORDS);
    double power = DISTANCE_POWER + THIN_TEXT_POWER * thinness -
                   (traits->are_sure && content_heads ? SURE_TRAITS_POWER : 0);
    PlacePrior prior = {.distance_power = (float)power,
                        .past_break = PAST_BREAK,
                        .predicate_past_break = PREDICATE_PAST_BREAK,
                        .past_predicate = PAST_PREDICATE};
    for (uint32_t tag = 0; tag < traits->usage->tag_count; tag++) {
        const Trait *trait = &traits->of[tag];
        prior.kinds[tag] =
            (TagKind){.function = (float)trait->function,
                      .leans_right = (float)(trait->function * logistic(trait->lean)),
                      .predicate = (float)fmax(trait->predicate, 0)};
    }
    if (content_heads) {
        prior.past_heads_marker = PAST_HEADS_MARKER;
        weigh_runs(traits, &prior);
    }
    return prior;
}
