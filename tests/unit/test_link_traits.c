/* The traits that are read from surveys of made-up languages. */
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "daemon/learn/links/prior.h"
#include "daemon/learn/links/valence.h"

/* A letter a tag: adposition, conjunction, adjective, noun, verb. */
static const char LETTERS[] = "pcanv";
enum { ADPOSITION, CONJUNCTION, ADJECTIVE, NOUN, VERB, TAGS, COPIES = 1000 };

static uint32_t tag_at(const char *sentence, size_t place)
{
    return place < strlen(sentence) ? (uint32_t)(strchr(LETTERS, sentence[place]) - LETTERS) : TAGS;
}

static void survey_sentence(Survey *survey, const char *sentence)
{
    size_t length = strlen(sentence);
    survey->ends.first[tag_at(sentence, 0)] += COPIES;
    survey->ends.last[tag_at(sentence, length - 1)] += COPIES;
    for (size_t i = 0; i < length; i++) {
        uint32_t tag = tag_at(sentence, i);
        *survey_context(survey, tag, tag_at(sentence, i - 1), tag_at(sentence, i + 1)) += COPIES;
        /* Each function word is seen 2^11 times, and each other word twice. */
        survey->log_counts[tag] += (tag <= CONJUNCTION ? 11UL : 1UL) * LOG2_ONE * COPIES;
        for (size_t near = i + 1; i > 0 && near < length && near <= i + NEAR_WORDS; near++)
            survey->near_pairs[tag * TAGS + tag_at(sentence, near)] += COPIES;
    }
}

static Traits *traits_of(const char *text)
{
    uint32_t contexts[TAGS * (TAGS + 1) * (TAGS + 1)] = {0}, near_pairs[TAGS * TAGS] = {0};
    Survey survey = {.tag_count = TAGS, .contexts = contexts, .near_pairs = near_pairs};
    g_auto(GStrv) sentences = g_strsplit(text, " ", 0);
    for (char **sentence = sentences; *sentence; sentence++)
        survey_sentence(&survey, *sentence);
    View view = {TAGS, {0, 1, 2, 3, 4}, {0, 1, 2, 3, 4}};
    return traits_read(&survey, &view);
}

Test(link_traits, postpositions_lean_left_though_only_verbs_end_a_sentence)
{
    g_autoptr(Traits) traits = traits_of("npnpv anpnpv npanpv ncnpnpv npv npncnpv npnpnpv");
    cr_expect_gt(traits->predicates_last, 0.9);
    cr_expect_gt(traits->of[ADPOSITION].function, 0.9);
    cr_expect_lt(traits->of[NOUN].function, 0.1);
    cr_expect_lt(traits->of[ADPOSITION].lean, -2);
    cr_expect_gt(traits->head_last, 2);
}

Test(link_traits, prepositions_lean_right_in_either_order_of_verbs)
{
    g_autoptr(Traits) verb_last = traits_of("pnnv npnv pnpnv nnv npnnv");
    g_autoptr(Traits) verb_second = traits_of("pnvn nvpn pnvpn nvn nvnpn nv");
    cr_expect_gt(verb_last->predicates_last, 0.9);
    cr_expect_lt(verb_second->predicates_last, 0.1);
    cr_expect_gt(verb_last->of[ADPOSITION].lean, 2);
    cr_expect_gt(verb_second->of[ADPOSITION].lean, 2);
}

Test(link_traits, the_side_of_modifiers_decides_which_noun_takes_a_preposition)
{
    g_autoptr(Traits) before = traits_of("nvpn nvpan nvpaan nvpanpan nvpnpn pnv nv");
    g_autoptr(Traits) after = traits_of("nvpn nvpna nvpnaa nvpnapna nvpnpn pnv nv");
    cr_expect_gt(before->modifiers_first, 0.9);
    cr_expect_lt(after->modifiers_first, 0.1);
    cr_expect_gt(prior_by_places(before, true).run_end_heads_function,
                 prior_by_places(after, true).run_end_heads_function + 1);
}

Test(link_traits, they_are_sure_in_an_ample_text_unless_predicates_come_last)
{
    g_autoptr(Traits) small = traits_of("pnvn nvpn pnvpn nvn nvnpn nv");
    g_autoptr(Traits) ample =
        traits_of("pnvn nvpn pnvpn nvn nvnpn nv pnvn nvpn pnvpn nvn nvnpn nv pnvn nvpn");
    g_autoptr(Traits) verb_last =
        traits_of("pnnv npnv pnpnv nnv npnnv pnnv npnv pnpnv nnv npnnv pnnv npnv pnpnv");
    cr_expect_not(small->are_sure);
    cr_expect(ample->are_sure);
    cr_expect_geq(verb_last->usage->word_count, ample->usage->word_count);
    cr_expect_not(verb_last->are_sure);
    cr_expect_lt(prior_by_places(ample, true).distance_power,
                 prior_by_places(verb_last, true).distance_power - 0.1);
}

Test(link_traits, sure_ones_get_fewer_passes_if_content_words_are_heads)
{
    Traits traits = {.usage = &(Usage){.word_count = 100000}, .are_sure = true};
    cr_expect_eq(valence_passes(&traits, true), 2);
    traits.usage->word_count = 500000;
    cr_expect_eq(valence_passes(&traits, true), 1);
    cr_expect_eq(valence_passes(&traits, false), 4);
    traits.are_sure = false;
    cr_expect_eq(valence_passes(&traits, true), 4);
}

/* Here `c` is followed by any tag, and `p` by nouns alone. */
Test(link_traits, a_tag_that_any_other_may_follow_has_little_foresight)
{
    g_autoptr(Traits) traits = traits_of("cpnnv canv cnpnv cv cnv pnanv");
    cr_expect_lt(traits->usage->of[CONJUNCTION].foresight, 0.35);
    cr_expect_float_eq(traits->usage->of[ADPOSITION].foresight, log(24.0 / 8), 0.01);
}

Test(link_traits, a_detached_word_seeks_only_a_predicate_that_comes_last)
{
    g_autoptr(Traits) traits = traits_of("npnpv anpnpv npanpv ncnpnpv npv npncnpv npnpnpv");
    traits->of[VERB].predicate = 1;
    traits->of[ADJECTIVE].detached = 0;
    g_autofree double *plain = prior_by_tags(traits, true);
    traits->of[ADJECTIVE].detached = 1;
    g_autofree double *detached = prior_by_tags(traits, true);
    uint32_t before = VALENCE_LINK(TAGS, VERB, 0, ADJECTIVE),
             after = VALENCE_LINK(TAGS, VERB, 1, ADJECTIVE);
    cr_expect_gt(detached[before], 10 * plain[before]);
    cr_expect_eq(detached[after], plain[after]);
}

Test(link_traits, tags_that_a_text_lacks_get_a_finite_prior)
{
    const char *const texts[] = {"n", "p", "pp c"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Traits) traits = traits_of(texts[i]);
        g_autofree double *prior = prior_by_tags(traits, true);
        for (uint32_t j = 0; j < VALENCE_SIDE(TAGS, 0, 0); j++)
            cr_assert(isnormal(prior[j]), "text %zu, factor %u", i, j);
    }
}
