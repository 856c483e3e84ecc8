/* Describes tagged tokens for the parser, and the arcs of its trees for the relations' classifier.
 * A sentence that is too long to parse gets neither. */
#include "kernels/teach/nodes.h"

#define TAG_SET(tag) (1u << UPOS_##tag)
#define MODIFIERS (TAG_SET(ADJ) | TAG_SET(ADV) | TAG_SET(DET) | TAG_SET(NUM))
#define CASE_WORDS (TAG_SET(ADP) | TAG_SET(PART) | TAG_SET(SCONJ))
#define MARKERS (CASE_WORDS | TAG_SET(CCONJ) | TAG_SET(PUNCT))
#define CLAUSE_KINDS (TAG_SET(ADP) | TAG_SET(AUX) | TAG_SET(DET) | TAG_SET(NOUN))

/* What the guidelines' usual relation starts with. */
#define USUAL_RELATION_BIAS (2 * SCORE_ONE)

/* The tags that the parser trains on. Half the sentences get their gold ones. In the others, each
 * is drawn by `shares`, so that the parser learns how far the tagger can be trusted. */
KERNEL(TEACH_GROUP)
draw_tags(__global const TeachToken *tokens, uint count, __global const short *shares,
          __global const Guess *guesses, __global const uchar *gold, uint epoch,
          __global Guess *drawn)
{
    size_t token = get_global_id(0);
    if (token >= count)
        return;
    Guess guess = guesses[token];
    uint tag = 0;
    int left = mix64((ulong)epoch << 32 | token) % WHOLE_SHARE;
    while (tag < UPOS_COUNT && (left -= shares[token * UPOS_COUNT + tag]) >= 0)
        tag++;
    tag = tag == UPOS_COUNT ? guess.best : tag;
    if ((tokens[token].sentence + epoch) % 2 && gold[token] != NO_LABEL)
        tag = gold[token];
    drawn[token].best = tag;
    drawn[token].second = tag == guess.best ? guess.second : guess.best;
}

static inline uint kind_of(uint tag)
{
    if (tag == UPOS_PRON || tag == UPOS_PROPN || tag == UPOS_X)
        return UPOS_NOUN;
    return tag == UPOS_SYM ? UPOS_INTJ : tag;
}

typedef struct {
    __global const TeachToken *tokens;
    __global const TeachWord *words;
    __global const Guess *tags;
    uint length;
} Sentence;

static inline uint tag_at(const Sentence *sentence, uint place)
{
    return place < sentence->length ? sentence->tags[place].best : UPOS_NONE;
}

static inline uint common_at(const Sentence *sentence, uint place)
{
    if (place >= sentence->length)
        return UPOS_NONE;
    __global const TeachWord *word = sentence->words + sentence->tokens[place].word;
    return word->is_common ? word->hash : tag_at(sentence, place);
}

static inline void describe_surroundings(const Sentence *sentence, uint place, uint *atoms)
{
    uint opener = place - 1;
    while (MODIFIERS >> tag_at(sentence, opener) & 1)
        opener--;
    uint tag = tag_at(sentence, opener);
    atoms[NODE_TAG_BEFORE] = tag_at(sentence, place - 1);
    atoms[NODE_TAG_AFTER] = tag_at(sentence, place + 1);
    atoms[NODE_COMMON_BEFORE] = common_at(sentence, place - 1);
    atoms[NODE_COMMON_AFTER] = common_at(sentence, place + 1);
    atoms[NODE_MARKER] = tag == UPOS_NONE || MARKERS >> tag & 1 ? tag : 0;
}

KERNEL(TEACH_GROUP)
describe_nodes(__global const TeachToken *tokens, uint count, __global const TeachWord *words,
               __global const uint *starts, __global const Guess *tags, __global uint *nodes)
{
    uint token = get_global_id(0);
    if (token >= count)
        return;
    uint start = starts[tokens[token].sentence], atoms[NODE_SIZE];
    Sentence sentence = {tokens + start, words, tags + start,
                         starts[tokens[token].sentence + 1] - start};
    if (sentence.length > MAX_PARSE_WORDS)
        return;
    __global const TeachWord *word = words + tokens[token].word;
    atoms[NODE_TAG] = tags[token].best;
    atoms[NODE_SECOND] = tags[token].second;
    atoms[NODE_KIND] = kind_of(tags[token].best);
    atoms[NODE_WORD] = word->hash;
    atoms[NODE_COMMON] = common_at(&sentence, token - start);
    atoms[NODE_CLASS] = tokens[token].class_id;
    atoms[NODE_GROUP] = tokens[token].groups[CUT_MIDDLE];
    atoms[NODE_ENDING] = word->suffixes[1];
    atoms[NODE_LETTER] = word->suffixes[0];
    atoms[NODE_CAPITAL] = (tokens[token].marks & MARK_CAPITALISED) != 0;
    describe_surroundings(&sentence, token - start, atoms);
    for (uint atom = 0; atom < NODE_SIZE; atom++)
        nodes[(size_t)atom * count + token] = atoms[atom];
}

static inline void add_child(Nodes nodes, uint child, bool is_before, uint *atoms)
{
    uint tag = node_atom(nodes, NODE_TAG, child);
    if (!atoms[CASE_WORD] && CASE_WORDS >> tag & 1)
        atoms[CASE_WORD] = node_atom(nodes, NODE_COMMON, child);
    if (is_before)
        atoms[JOINER] |= (tag == UPOS_CCONJ) + 2 * (tag == UPOS_PUNCT);
    if (tag == UPOS_PUNCT)
        return;
    atoms[CHILD_KINDS] |= 1u << kind_of(tag);
    atoms[FIRST_CHILD] = atoms[FIRST_CHILD] ? atoms[FIRST_CHILD] : tag + 1;
    atoms[LAST_CHILD] = tag + 1;
}

static inline void add_sibling(Nodes nodes, uint sibling, uint token, uint head, uint *atoms)
{
    uint kind = node_atom(nodes, NODE_KIND, sibling), is_kin = kind == atoms[TO_KIND];
    bool is_same_side = (sibling < head) == (token < head);
    bool is_nearer = abs_diff(sibling, head) < abs_diff(token, head);
    atoms[HEAD_KINDS] |= 1u << kind & CLAUSE_KINDS;
    atoms[NEARER_KIN] = min(atoms[NEARER_KIN] + (is_kin && is_same_side && is_nearer), 2u);
    atoms[FARTHER_KIN] = min(atoms[FARTHER_KIN] + (is_kin && is_same_side && !is_nearer), 2u);
    atoms[OTHER_KIN] = min(atoms[OTHER_KIN] + (is_kin && !is_same_side), 2u);
}

static inline void describe_arc(Nodes nodes, __global const ushort *heads, uint start, uint end,
                                uint token, uint *atoms)
{
    uint head = start + heads[token] - 1, above = heads[head];
    load_node(nodes, head, atoms + FROM_TAG);
    load_node(nodes, token, atoms + TO_TAG);
    compare_ends(atoms, abs_diff(head, token));
    atoms[GRANDPARENT] =
        above == 0 || above == NO_HEAD ? UPOS_NONE : node_atom(nodes, NODE_TAG, start + above - 1);
    for (uint other = start; other < end; other++) {
        if (heads[other] == token - start + 1)
            add_child(nodes, other, other < token, atoms);
        if (heads[other] == heads[token] && other != token)
            add_sibling(nodes, other, token, head, atoms);
    }
}

/* The examples of `count` tokens from `first`; that of a token without an arc means nothing.
 * `usual` has a label for each TAG_PAIR. */
KERNEL(TEACH_GROUP)
describe_arcs(__global const TeachToken *tokens, uint token_count, __global const uint *starts,
              __global const uint *node_atoms, __global const ushort *heads, uint first, uint count,
              __global const uchar *usual, uint label_count, uint bits, __global uint *features,
              __global short *biases)
{
    size_t example = get_global_id(0);
    if (example >= count)
        return;
    uint token = first + example, sentence = tokens[token].sentence, atoms[PAIR_ATOMS] = {0};
    Nodes nodes = {node_atoms, token_count};
    if (heads[token] != 0 && heads[token] != NO_HEAD)
        describe_arc(nodes, heads, starts[sentence], starts[sentence + 1], token, atoms);
    bool is_right = token - starts[sentence] >= heads[token];
#pragma unroll
    for (uint i = 0; i < TEMPLATE_COUNT(RELATION_TEMPLATES); i++)
        features[example * TEMPLATE_COUNT(RELATION_TEMPLATES) + i] =
            pair_feature(RELATION_TEMPLATES[i], i, atoms, is_right, bits) & -LABEL_LANES;
    uint stride = LABEL_STRIDE(label_count),
         favoured = usual[TAG_PAIR(atoms[TO_TAG], atoms[FROM_TAG])];
    for (uint label = 0; label < stride; label++)
        biases[example * stride + label] = label == favoured ? USUAL_RELATION_BIAS : 0;
}
