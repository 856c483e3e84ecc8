/* The tagger's features, and what it reads from the raw text: a survey of each word's tags, and
 * the weights that turn a word's profile into its leanings. */
#include "kernels/teach/math.h"
#include "kernels/teach/templates.h"

#define CAPITALS (MARK_CAPITALISED | MARK_ALL_CAPITALS)
/* In training, one token in this many goes without its profile, as a new word will. */
#define UNKNOWN_SHARE 8

static inline bool is_beside(__global const TeachToken *tokens, uint count, uint place, int offset)
{
    uint other = place + offset;
    return other < count && tokens[other].sentence == tokens[place].sentence;
}

static inline void describe_own(__global const TeachToken *token, __global const TeachWord *word,
                                uint *atoms)
{
    atoms[OWN_WORD] = word->hash;
    for (uint i = 0; i < AFFIX_LENGTHS; i++) {
        atoms[OWN_SUFFIX + i] = word->suffixes[i];
        atoms[OWN_PREFIX + i] = word->prefixes[i];
    }
    atoms[OWN_SHAPE] = word->shape;
    atoms[OWN_LENGTH] = word->length;
    atoms[OWN_CAPITALS] = token->marks & CAPITALS;
    atoms[OWN_IS_FIRST] = token->marks & MARK_FIRST;
    atoms[OWN_CLASS] = token->class_id;
    for (uint cut = 0; cut < CUT_COUNT; cut++)
        atoms[OWN_GROUP + cut] = token->groups[cut];
}

static inline void describe_neighbour(__global const TeachToken *token,
                                      __global const TeachWord *word, uint *atoms)
{
    atoms[NEAR_WORD] = word->hash;
    atoms[NEAR_ENDING] = word->suffixes[1];
    atoms[NEAR_CAPITALS] = token->marks & CAPITALS;
    atoms[NEAR_FINE] = token->groups[CUT_FINE] + 1;
    atoms[NEAR_MIDDLE] = token->groups[CUT_MIDDLE] + 1;
    atoms[NEAR_TAG] = word->usual_tag + 1;
}

/* The examples of `count` tokens from `first`. Without `leanings`, the biases are 0. */
KERNEL(TEACH_GROUP)
describe(__global const TeachToken *tokens, uint token_count, __global const TeachWord *words,
         uint first, uint count, __global const short *leanings, uint bits, __global uint *features,
         __global short *biases)
{
    size_t example = get_global_id(0);
    if (example >= count)
        return;
    uint place = first + example, atoms[TAG_ATOMS] = {0};
    __global const TeachWord *word = words + tokens[place].word;
    describe_own(tokens + place, word, atoms);
#pragma unroll
    for (int i = 0; i < 3; i++) {
        int offset = (i / 2 + 1) * (i % 2 ? 1 : -1);
        if (is_beside(tokens, token_count, place, offset))
            describe_neighbour(tokens + place + offset, words + tokens[place + offset].word,
                               atoms + NEIGHBOURS + i * NEAR_ATOMS);
    }
#pragma unroll
    for (uint i = 0; i < TEMPLATE_COUNT(TAG_TEMPLATES); i++) {
        __constant uchar *names = TAG_TEMPLATES[i];
        features[example * TEMPLATE_COUNT(TAG_TEMPLATES) + i] =
            feature_place(i, atoms[names[0]], atoms[names[1]], atoms[names[2]], atoms[names[3]],
                          bits) &
            -LABEL_LANES;
    }
    for (uint tag = 0; tag < TAG_STRIDE; tag++)
        biases[example * TAG_STRIDE + tag] =
            leanings && word->entry != NO_ID ? leanings[(size_t)word->entry * TAG_STRIDE + tag] : 0;
}

static inline void add_shares(__global uint *sums, __global const short *shares)
{
    for (uint tag = 0; tag < UPOS_COUNT; tag++)
        if (shares[tag])
            atomic_add(sums + tag, shares[tag]);
}

/* Adds each token to its word's row. A word has under 2^22 tokens. */
KERNEL(TEACH_GROUP)
survey(__global const TeachToken *tokens, uint count, __global const short *shares,
       __global uint *rows)
{
    size_t place = get_global_id(0);
    if (place >= count)
        return;
    __global uint *row = rows + (size_t)tokens[place].word * SURVEY_WIDTH;
    add_shares(row + SURVEY_OWN, shares + place * UPOS_COUNT);
    for (int offset = -1; offset <= 1; offset += 2) {
        __global uint *side = row + (offset < 0 ? SURVEY_LEFT : SURVEY_RIGHT);
        if (is_beside(tokens, count, place, offset))
            add_shares(side, shares + (place + offset) * UPOS_COUNT);
        else
            atomic_add(side + UPOS_NONE, WHOLE_SHARE);
    }
}

/* The examples first, first + step, ... below `end` have the profiles that `entries` name, or
 * their own if that is NULL. Profiles' weights are rows of TAG_STRIDE, from `offset` on. */
#define PROFILE_PARAMETERS                                                                        \
    uint first, uint step, uint end, __global const uint *entries, __global const char *profiles, \
        uint seed, uint offset

static inline uint shown_entry(__global const uint *entries, uint example, uint seed)
{
    if (seed && mix64((ulong)example << 32 | seed) % UNKNOWN_SHARE == 0)
        return NO_ID;
    return entries ? entries[example] : example;
}

KERNEL(TEACH_GROUP)
weigh_profiles(PROFILE_PARAMETERS, __global const short *weights, __global short *biases)
{
    size_t example = first + get_global_id(0) * step;
    if (example >= end)
        return;
    size_t entry = shown_entry(entries, example, seed);
    for (uint tag = 0; tag < TAG_STRIDE; tag += LABEL_LANES) {
        int8 sum = 0;
        for (uint i = 0; entry != NO_ID && i < PROFILE_LENGTH; i++)
            sum +=
                profiles[entry * PROFILE_LENGTH + i] *
                convert_int8(*(__global const short8 *)(weights + offset + i * TAG_STRIDE + tag));
        vstore8(convert_short8_sat(sum / PROFILE_ONE), 0, biases + example * TAG_STRIDE + tag);
    }
}

/* A work-item takes one place of the profiles. */
KERNEL(TEACH_GROUP)
learn_profiles(PROFILE_PARAMETERS, __global const short *errors, __global int *gradients,
               __global uint *touched)
{
    uint place = get_global_id(0);
    int sums[UPOS_COUNT] = {0};
    for (size_t example = first; example < end; example += step) {
        size_t entry = shown_entry(entries, example, seed);
        int value = entry == NO_ID ? 0 : profiles[entry * PROFILE_LENGTH + place];
        for (uint tag = 0; tag < UPOS_COUNT; tag++)
            sums[tag] += value * errors[example * TAG_STRIDE + tag];
    }
    for (uint tag = 0; tag < UPOS_COUNT; tag++)
        if (abs(sums[tag]) >= LEAST_GRADIENT * PROFILE_ONE)
            add_gradient(gradients, touched, offset + place * TAG_STRIDE + tag,
                         sums[tag] / PROFILE_ONE);
}
