/* Senses of the words that fill much of their class.
 *
 * Such a word always fits its class, since the class was made for it. So it is parted if the tokens
 * where another group could stand are just like that group's, and unlike the word's other tokens.
 * This finds the preposition in "to". Once the network has been trained on the parted tokens,
 * mixing finds that sense too.
 *
 * A network that has read much also knows where the word itself stands, as after "go", and leaves
 * the other group little share even where it could. So in a large text each further sense, from
 * either test, is offered several cuts. It takes the one that sets the word's tokens furthest
 * apart, if that widens it. */
#include "daemon/learn/context/sense_search.h"

/* A cut parts the tokens in which the other group has over this part of the own group's share. */
static const float FINDING_RATIO = 0.15F;
static const float WIDENING_RATIOS[] = {0.9F, 0.4F, 0.15F, 0.06F, 0.025F};

enum { FEWEST_TO_PART = 100 };
/* Parting is for words with this much of their group's tokens. */
static const double LEAST_PART_OF_GROUP = 0.15;
/* The parted tokens are between these shares of the word's. */
static const double LEAST_PARTED = 0.12, MOST_PARTED = 0.75;
/* The other group has this share in their contexts. */
static const double LEAST_PARTED_SHARE = 0.1;
/* Their profile's cosines, the word's own group left out: with that group's, and with the rest's.
 */
static const double LEAST_LIKENESS = 0.95;
static const double MOST_LIKENESS_TO_REST = 0.75;
/* A small text's profiles are so noisy that only the plainest partings can be trusted. */
static const uint32_t SMALL_TEXT_TOKENS = 150000;
static const double MOST_LIKENESS_IN_SMALL_TEXT = 0.4;
/* Widening is for a large text, and for cuts whose two sides are clearly unlike. */
static const uint32_t LARGE_TEXT_TOKENS = 1000000;
static const double MOST_LIKENESS_TO_WIDEN = 0.5;
/* A word with this much of its group may be the last of its class. It could not move to another
 * sense's, so its first sense must stay the commonest. */
static const double WHOLE_GROUP = 0.9, MOST_WIDENED_FROM_WHOLE_GROUP = 0.48;

typedef struct {
    double part;  /* of the word's tokens; 0 if they are no sense of that group */
    double share; /* the group's, in their contexts */
    double likeness_to_rest;
} Cut;

/* `partings` has the word's for each group. */
static Cut cut_of(const Search *search, const Parting *partings, uint32_t home, uint32_t group)
{
    double part = (double)partings[group].count / partings[home].count;
    if (!(part >= LEAST_PARTED && part <= MOST_PARTED))
        return (Cut){0};
    double parted[CONTEXT_GROUPS], rest[CONTEXT_GROUPS];
    for (uint32_t i = 0; i < CONTEXT_GROUPS; i++) {
        parted[i] = partings[group].roots[i];
        rest[i] = partings[home].roots[i] - parted[i];
    }
    double root = parted[group] / partings[group].count;
    if (root * root < LEAST_PARTED_SHARE ||
        profile_cosine(parted, search->groups[group].profile, home) < LEAST_LIKENESS)
        return (Cut){0};
    return (Cut){part, root * root, profile_cosine(parted, rest, home)};
}

/* With this weight, a sense takes just the cut's tokens from the first. */
static float weight_of_cut(const Search *search, const WordSenses *word, uint32_t group,
                           float ratio)
{
    return word->senses[0].weight / ratio *
           (float)(search->shares[group] / search->shares[word->senses[0].group]);
}

static void find_sense(const Search *search, WordSenses *word, const Parting *partings)
{
    bool is_small = search->text->passage->token_count < SMALL_TEXT_TOKENS;
    double most_likeness = is_small ? MOST_LIKENESS_IN_SMALL_TEXT : MOST_LIKENESS_TO_REST;
    uint64_t open = search_open_groups(search, word);
    uint32_t best = NO_ID;
    double best_worth = 0;
    for (uint32_t group = 0; group < CONTEXT_GROUPS; group++) {
        if (!(open >> group & 1))
            continue;
        Cut cut = cut_of(search, partings, word->senses[0].group, group);
        if (cut.likeness_to_rest <= most_likeness && cut.part * cut.share > best_worth) {
            best = group;
            best_worth = cut.part * cut.share;
        }
    }
    if (best != NO_ID)
        search_add_sense(search, word, best, weight_of_cut(search, word, best, FINDING_RATIO));
}

static double part_of_group(const Search *search, const WordSenses *word)
{
    return (double)search->model->words->list[word->symbol].count /
           (double)search->text->counts->token_count / search->shares[word->senses[0].group];
}

/* The word's partings for one ratio are `stride` after those for the ratio before. */
static void widen_sense(const Search *search, const WordSenses *word, Sense *sense,
                        const Parting *partings, size_t stride)
{
    double most = part_of_group(search, word) < WHOLE_GROUP ? 1 : MOST_WIDENED_FROM_WHOLE_GROUP;
    double best_spread = 0;
    float weight = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(WIDENING_RATIOS); i++) {
        Cut cut = cut_of(search, partings + i * stride, word->senses[0].group, sense->group);
        double spread = cut.part * (1 - cut.part) * (1 - cut.likeness_to_rest);
        if (cut.part <= most && cut.likeness_to_rest <= MOST_LIKENESS_TO_WIDEN &&
            spread > best_spread) {
            best_spread = spread;
            weight = weight_of_cut(search, word, sense->group, WIDENING_RATIOS[i]);
        }
    }
    sense->weight = MAX(sense->weight, weight);
}

static bool may_part(const Search *search, const Block *block, uint32_t i)
{
    return block->starts[i + 1] - block->starts[i] >= FEWEST_TO_PART &&
           part_of_group(search, &block->words[i]) >= LEAST_PART_OF_GROUP;
}

/* For each ratio, each chosen word and each group. The caller frees them. */
static Parting *measure_partings(Task *task, const Block *block, const GArray *chosen,
                                 const float *ratios, size_t ratio_count)
{
    size_t cells = (size_t)chosen->len * CONTEXT_GROUPS;
    g_autoptr(Buffer) indices = buffer_from(task, chosen->data, chosen->len * sizeof(uint32_t));
    g_autoptr(Buffer) found = buffer_new(task, cells * sizeof(Parting));
    Parting *partings = g_new(Parting, ratio_count * cells);
    for (size_t i = 0; i < ratio_count; i++) {
        launch(task, "context/senses.try_partings", cells, block->device_words, indices,
               chosen->len, block->device_starts, block->profiles, ratios[i], found);
        buffer_read(task, found, 0, cells * sizeof(Parting), partings + i * cells);
    }
    return partings;
}

static void widen_senses(const Search *search, const Block *block, const GArray *chosen)
{
    g_autofree Parting *partings = measure_partings(search->task, block, chosen, WIDENING_RATIOS,
                                                    G_N_ELEMENTS(WIDENING_RATIOS));
    for (size_t i = 0; i < chosen->len; i++) {
        WordSenses *word = &block->words[g_array_index(chosen, uint32_t, i)];
        for (uint32_t sense = 1; sense < sense_count(word); sense++)
            widen_sense(search, word, &word->senses[sense], partings + i * CONTEXT_GROUPS,
                        (size_t)chosen->len * CONTEXT_GROUPS);
    }
}

void search_part_words(const Search *search, const Block *block)
{
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < block->count; i++)
        if (may_part(search, block, i))
            g_array_append_val(chosen, i);
    if (chosen->len == 0)
        return;
    g_autofree Parting *partings = measure_partings(search->task, block, chosen, &FINDING_RATIO, 1);
    for (size_t i = 0; i < chosen->len; i++)
        find_sense(search, &block->words[g_array_index(chosen, uint32_t, i)],
                   partings + i * CONTEXT_GROUPS);
    if (search->text->passage->token_count >= LARGE_TEXT_TOKENS)
        widen_senses(search, block, chosen);
}
