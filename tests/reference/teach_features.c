/* Each atom straight from its definition, by looking over the sentence again. */
#include <glib.h>
#include <math.h>
#include <stdlib.h>

#include "tests/reference/teach.h"

typedef const ReferenceSentence *Sentence;
typedef const uchar (*Templates)[TEMPLATE_ATOMS];

static bool is_inside(Sentence sentence, int place)
{
    return place >= 0 && place < sentence->length;
}

static const TeachWord *word_at(Sentence sentence, int place)
{
    return &sentence->words[sentence->tokens[place].word];
}

static uint32_t capitals_at(Sentence sentence, int place)
{
    return sentence->tokens[place].marks & (MARK_CAPITALISED | MARK_ALL_CAPITALS);
}

static uint32_t place_of(const uchar *names, uint32_t number, const uint32_t *atoms, uint32_t bits)
{
    return feature_place(number, atoms[names[0]], atoms[names[1]], atoms[names[2]], atoms[names[3]],
                         bits);
}

static void fill_neighbour(Sentence sentence, int place, uint32_t *atoms)
{
    if (!is_inside(sentence, place))
        return;
    atoms[NEAR_WORD] = word_at(sentence, place)->hash;
    atoms[NEAR_ENDING] = word_at(sentence, place)->suffixes[1];
    atoms[NEAR_CAPITALS] = capitals_at(sentence, place);
    atoms[NEAR_FINE] = 1 + sentence->tokens[place].groups[CUT_FINE];
    atoms[NEAR_MIDDLE] = 1 + sentence->tokens[place].groups[CUT_MIDDLE];
    atoms[NEAR_TAG] = 1 + word_at(sentence, place)->usual_tag;
}

void reference_tag_features(Sentence sentence, int place, uint32_t bits, uint32_t *features)
{
    const TeachWord *word = word_at(sentence, place);
    const TeachToken *token = &sentence->tokens[place];
    uint32_t atoms[TAG_ATOMS] = {
        [OWN_WORD] = word->hash,     [OWN_SHAPE] = word->shape,
        [OWN_LENGTH] = word->length, [OWN_CAPITALS] = capitals_at(sentence, place),
        [OWN_IS_FIRST] = place == 0, [OWN_CLASS] = token->class_id};
    for (unsigned i = 0; i < AFFIX_LENGTHS; i++) {
        atoms[OWN_PREFIX + i] = word->prefixes[i];
        atoms[OWN_SUFFIX + i] = word->suffixes[i];
    }
    for (int cut = 0; cut < CUT_COUNT; cut++)
        atoms[OWN_GROUP + cut] = token->groups[cut];
    fill_neighbour(sentence, place - 1, &atoms[LEFT(WORD)]);
    fill_neighbour(sentence, place + 1, &atoms[RIGHT(WORD)]);
    fill_neighbour(sentence, place - 2, &atoms[FAR_LEFT(WORD)]);
    for (uint32_t i = 0; i < TEMPLATE_COUNT(TAG_TEMPLATES); i++)
        features[i] = place_of(TAG_TEMPLATES[i], i, atoms, bits) / LABEL_LANES * LABEL_LANES;
}

static uint32_t tag_at(Sentence sentence, int place)
{
    return is_inside(sentence, place) ? sentence->tags[place].best : UPOS_NONE;
}

/* Whether the tag at `place` is one of those that follow. */
#define IS(place, ...) is_one_of(tag_at(sentence, place), (const int[]){__VA_ARGS__, -1})

static bool is_one_of(int tag, const int *tags)
{
    while (*tags >= 0 && *tags != tag)
        tags++;
    return *tags == tag;
}

static uint32_t kind_at(Sentence sentence, int place)
{
    if (IS(place, UPOS_PRON, UPOS_PROPN, UPOS_X))
        return UPOS_NOUN;
    return IS(place, UPOS_SYM) ? UPOS_INTJ : tag_at(sentence, place);
}

static uint32_t common_at(Sentence sentence, int place)
{
    bool is_common = is_inside(sentence, place) && word_at(sentence, place)->is_common;
    return is_common ? word_at(sentence, place)->hash : tag_at(sentence, place);
}

static uint32_t marker_before(Sentence sentence, int place)
{
    if (IS(place - 1, UPOS_ADJ, UPOS_ADV, UPOS_DET, UPOS_NUM))
        return marker_before(sentence, place - 1);
    bool opens = IS(place - 1, UPOS_ADP, UPOS_CCONJ, UPOS_PART, UPOS_PUNCT, UPOS_SCONJ, UPOS_NONE);
    return opens ? tag_at(sentence, place - 1) : 0;
}

static void fill_node(Sentence sentence, int place, uint32_t *atoms)
{
    atoms[NODE_TAG] = tag_at(sentence, place);
    atoms[NODE_SECOND] = sentence->tags[place].second;
    atoms[NODE_KIND] = kind_at(sentence, place);
    atoms[NODE_WORD] = word_at(sentence, place)->hash;
    atoms[NODE_COMMON] = common_at(sentence, place);
    atoms[NODE_CLASS] = sentence->tokens[place].class_id;
    atoms[NODE_GROUP] = sentence->tokens[place].groups[CUT_MIDDLE];
    atoms[NODE_ENDING] = word_at(sentence, place)->suffixes[1];
    atoms[NODE_LETTER] = word_at(sentence, place)->suffixes[0];
    atoms[NODE_CAPITAL] = (capitals_at(sentence, place) & MARK_CAPITALISED) > 0;
    atoms[NODE_TAG_BEFORE] = tag_at(sentence, place - 1);
    atoms[NODE_TAG_AFTER] = tag_at(sentence, place + 1);
    atoms[NODE_COMMON_BEFORE] = common_at(sentence, place - 1);
    atoms[NODE_COMMON_AFTER] = common_at(sentence, place + 1);
    atoms[NODE_MARKER] = marker_before(sentence, place);
}

static void fill_ends(Sentence sentence, int from, int to, uint32_t *atoms)
{
    static const int DISTANCES[] = {1, 2, 3, 4, 5, 7, 11, 20}, REACHES[] = {1, 2, 5};
    fill_node(sentence, from, &atoms[FROM_TAG]);
    fill_node(sentence, to, &atoms[TO_TAG]);
    for (size_t band = 0; band < G_N_ELEMENTS(DISTANCES); band++)
        atoms[DISTANCE] += abs(from - to) >= DISTANCES[band];
    for (size_t band = 0; band < G_N_ELEMENTS(REACHES); band++)
        atoms[REACH] += abs(from - to) >= REACHES[band];
    atoms[SAMENESS] =
        (atoms[FROM_TAG] == atoms[TO_TAG]) * 2 + (atoms[FROM_CLASS] == atoms[TO_CLASS]);
    for (int i = 0; i < 2; i++)
        atoms[AGREEMENT] +=
            word_at(sentence, from)->suffixes[i] == word_at(sentence, to)->suffixes[i];
}

static void count_up(uint32_t *atom, bool counts, uint32_t most)
{
    *atom += counts && *atom < most;
}

static uint32_t fit_of(Sentence sentence, int from, int to)
{
    return sentence->fits[TAG_PAIR(tag_at(sentence, to), tag_at(sentence, from == to ? -1 : from))];
}

static void fill_between(Sentence sentence, int from, int to, uint32_t *atoms)
{
    atoms[FIT] = fit_of(sentence, from, to);
    for (int place = MIN(from, to) + 1; place < MAX(from, to); place++) {
        count_up(&atoms[RIVALS], fit_of(sentence, place, to) >= MAX(atoms[FIT], 1), 3);
        count_up(&atoms[FROM_ALIKE], tag_at(sentence, place) == atoms[FROM_TAG], 2);
        count_up(&atoms[VERBS], IS(place, UPOS_VERB), 2);
        count_up(&atoms[PUNCTS], IS(place, UPOS_PUNCT), 2);
        count_up(&atoms[NOMINALS], IS(place, UPOS_NOUN, UPOS_PRON, UPOS_PROPN), 3);
        count_up(&atoms[CCONJS], IS(place, UPOS_CCONJ), 1);
        count_up(&atoms[ADPS], IS(place, UPOS_ADP), 2);
        atoms[BREAKS] |=
            IS(place, UPOS_VERB) | IS(place, UPOS_PUNCT) << 1 | IS(place, UPOS_CCONJ) << 2;
    }
}

static uint32_t pair_place(const uchar *names, uint32_t number, bool is_right,
                           const uint32_t *atoms, uint32_t bits)
{
    return place_of(names, 2 * number + (names[0] == EITHER_SIDE ? 0 : is_right), atoms, bits);
}

int reference_part_features(Sentence sentence, int part, int from, int to, uint32_t bits,
                            uint32_t *features)
{
    enum { ARC, SIBLING, EDGE, ROOT };
    const Templates tables[] = {ARC_TEMPLATES, SIBLING_TEMPLATES, EDGE_TEMPLATES, ROOT_TEMPLATES};
    const int counts[] = {TEMPLATE_COUNT(ARC_TEMPLATES), TEMPLATE_COUNT(SIBLING_TEMPLATES),
                          TEMPLATE_COUNT(EDGE_TEMPLATES), TEMPLATE_COUNT(ROOT_TEMPLATES)};
    int table = part == PART_SIBLING && from != to ? SIBLING : EDGE, number = 0;
    if (part == PART_ARC)
        table = from == to ? ROOT : ARC;
    for (int earlier = 0; earlier < table; earlier++)
        number += counts[earlier];
    uint32_t atoms[PAIR_ATOMS] = {0};
    fill_ends(sentence, from, to, atoms);
    fill_between(sentence, from, to, atoms);
    bool is_right = from == to ? part == PART_EDGE : to > from;
    for (int i = 0; i < counts[table]; i++)
        features[i] = pair_place(tables[table][i], number + i, is_right, atoms, bits);
    return counts[table];
}

double reference_arc_prior(Sentence sentence, int from, int to)
{
    static const double BITS[FIT_LEVELS] = {-4.5, -1.5, 0, 1};
    return BITS[fit_of(sentence, from, to)] - log2(MAX(abs(from - to), 1));
}

static void fill_children(Sentence sentence, const uint16_t *heads, int place, uint32_t *atoms)
{
    for (int child = sentence->length - 1; child >= 0; child--) {
        if (heads[child] != place + 1)
            continue;
        if (IS(child, UPOS_ADP, UPOS_PART, UPOS_SCONJ))
            atoms[CASE_WORD] = common_at(sentence, child);
        if (child < place)
            atoms[JOINER] |= IS(child, UPOS_CCONJ) | IS(child, UPOS_PUNCT) << 1;
        if (IS(child, UPOS_PUNCT))
            continue;
        atoms[CHILD_KINDS] |= 1 << kind_at(sentence, child);
        atoms[FIRST_CHILD] = 1 + tag_at(sentence, child);
        if (!atoms[LAST_CHILD])
            atoms[LAST_CHILD] = atoms[FIRST_CHILD];
    }
}

static void fill_siblings(Sentence sentence, const uint16_t *heads, int place, uint32_t *atoms)
{
    int head = heads[place] - 1;
    for (int other = 0; other < sentence->length; other++) {
        if (other == place || heads[other] != heads[place])
            continue;
        uint32_t kind = kind_at(sentence, other);
        if (kind == UPOS_NOUN || IS(other, UPOS_ADP, UPOS_AUX, UPOS_DET))
            atoms[HEAD_KINDS] |= 1 << kind;
        double reach = (double)(other - head) / (place - head);
        int atom = reach < 0 ? OTHER_KIN : reach < 1 ? NEARER_KIN : FARTHER_KIN;
        count_up(&atoms[atom], kind == atoms[TO_KIND], 2);
    }
}

void reference_relation_features(Sentence sentence, const uint16_t *heads, int place, uint32_t bits,
                                 uint32_t *features)
{
    int head = heads[place] - 1;
    uint32_t atoms[PAIR_ATOMS] = {[GRANDPARENT] = tag_at(sentence, heads[head] - 1)};
    fill_ends(sentence, head, place, atoms);
    fill_children(sentence, heads, place, atoms);
    fill_siblings(sentence, heads, place, atoms);
    for (uint32_t i = 0; i < TEMPLATE_COUNT(RELATION_TEMPLATES); i++)
        features[i] = pair_place(RELATION_TEMPLATES[i], i, place > head, atoms, bits) /
                      LABEL_LANES * LABEL_LANES;
}
