/* Scores the parts that a tree can have, and learns their weights.
 *
 * A work-item takes one token as `to`, and walks `from` outward on each side, counting the tags
 * that it passes. In training there are two charts: the first of all trees, and the second of those
 * that agree best with the gold heads. The gradient is the difference of their parts' chances, so
 * heads that are not annotated, and crossing arcs that no tree here can have, need no special care.
 */
#include "kernels/teach/nodes.h"

/* A launch takes `count` sentences from `first`. */
#define PART_PARAMETERS                                                                        \
    __global const TeachToken *tokens, uint token_count, __global const uint *node_atoms,      \
        uint first, uint count, __global const uint *starts, __global const uint *cell_starts, \
        __global const uchar *fits, uint bits
#define START_WALK(walk) \
    start_walk(walk, tokens, token_count, node_atoms, first, count, starts, cell_starts, fits)

/* What an arc starts with: by its fit, and less a bit each time that its length doubles. */
static __constant int FIT_SCORES[FIT_LEVELS] = {-9 * SCORE_ONE / 2, -3 * SCORE_ONE / 2, 0,
                                                SCORE_ONE};
/* Gold arcs are held back by this among all trees, so that they must win clearly. */
#define MARGIN (5 * SCORE_ONE / 2)

enum {
    ARC_NUMBER = 0,
    SIBLING_NUMBER = ARC_NUMBER + TEMPLATE_COUNT(ARC_TEMPLATES),
    EDGE_NUMBER = SIBLING_NUMBER + TEMPLATE_COUNT(SIBLING_TEMPLATES),
    ROOT_NUMBER = EDGE_NUMBER + TEMPLATE_COUNT(EDGE_TEMPLATES),
};

typedef struct {
    Nodes nodes;
    __global const uchar *fits;
    uint start, length, to;
    uint offset, chart_size; /* in cells */
    ulong passed;            /* two bits a tag: how many words with it lie between, up to 3 */
    uint rivals;             /* a byte for each fit: how many of them have that or a better one */
} Walk;

/* Returns whether this work-item has a token to walk from. */
static inline bool start_walk(Walk *walk, __global const TeachToken *tokens, uint token_count,
                              __global const uint *node_atoms, uint first, uint count,
                              __global const uint *starts, __global const uint *cell_starts,
                              __global const uchar *fits)
{
    uint token = starts[first] + get_global_id(0);
    if (token >= starts[first + count])
        return false;
    uint sentence = tokens[token].sentence;
    walk->nodes.atoms = node_atoms;
    walk->nodes.count = token_count;
    walk->fits = fits;
    walk->start = starts[sentence];
    walk->length = starts[sentence + 1] - walk->start;
    walk->to = token - walk->start;
    walk->offset = cell_starts[sentence] - cell_starts[first];
    walk->chart_size = cell_starts[first + count] - cell_starts[first];
    return cell_starts[sentence + 1] != cell_starts[sentence];
}

/* The word at a step: the token itself, those on its left, and then those on its right. */
static inline uint step_to(Walk *walk, uint step)
{
    uint from = step <= walk->to ? walk->to - step : step;
    if (abs_diff(from, walk->to) <= 1) {
        walk->passed = walk->rivals = 0;
        return from;
    }
    uint last = from < walk->to ? from + 1 : from - 1;
    uint tag = node_atom(walk->nodes, NODE_TAG, walk->start + last);
    uint fit = walk->fits[TAG_PAIR(node_atom(walk->nodes, NODE_TAG, walk->start + walk->to), tag)];
    walk->passed += (ulong)((walk->passed >> 2 * tag & 3) < 3) << 2 * tag;
    walk->rivals += (fit >= 1) * 0x101u + (fit >= 2) * 0x10000u + (fit >= 3) * 0x1000000u;
    return from;
}

static inline uint passed(const Walk *walk, uint tag, uint most)
{
    return min((uint)(walk->passed >> 2 * tag & 3), most);
}

/* With the node of `to` loaded. */
static inline void describe_pair(const Walk *walk, uint from, uint *atoms)
{
    load_node(walk->nodes, walk->start + from, atoms + FROM_TAG);
    compare_ends(atoms, abs_diff(from, walk->to));
    atoms[FIT] =
        walk->fits[TAG_PAIR(atoms[TO_TAG], from == walk->to ? UPOS_NONE : atoms[FROM_TAG])];
    atoms[RIVALS] = min(walk->rivals >> 8 * atoms[FIT] & 0xff, 3u);
    atoms[FROM_ALIKE] = passed(walk, atoms[FROM_TAG], 2);
    atoms[VERBS] = passed(walk, UPOS_VERB, 2);
    atoms[PUNCTS] = passed(walk, UPOS_PUNCT, 2);
    atoms[NOMINALS] = min(
        passed(walk, UPOS_NOUN, 3) + passed(walk, UPOS_PROPN, 3) + passed(walk, UPOS_PRON, 3), 3u);
    atoms[CCONJS] = passed(walk, UPOS_CCONJ, 1);
    atoms[ADPS] = passed(walk, UPOS_ADP, 2);
    atoms[BREAKS] = (atoms[VERBS] > 0) + 2 * (atoms[PUNCTS] > 0) + 4 * atoms[CCONJS];
}

/* Unrolled, so that the atoms stay in registers. */
#define DEFINE_SCORE(name, KIND)                                                                  \
    static inline __attribute__((always_inline)) int name(                                        \
        const uint *atoms, bool is_right, __global const short *weights, uint bits)               \
    {                                                                                             \
        int sum = 0;                                                                              \
        _Pragma("unroll") for (uint i = 0; i < TEMPLATE_COUNT(KIND##_TEMPLATES); i++) sum +=      \
            weights[pair_feature(KIND##_TEMPLATES[i], KIND##_NUMBER + i, atoms, is_right, bits)]; \
        return clamp(sum, -MAX_PART_SCORE, MAX_PART_SCORE);                                       \
    }
DEFINE_SCORE(arc_score, ARC)
DEFINE_SCORE(sibling_score, SIBLING)
DEFINE_SCORE(edge_score, EDGE)
DEFINE_SCORE(root_score, ROOT)

/* With `gold`, a head for each token, it fills both charts. */
KERNEL(TEACH_GROUP)
score(PART_PARAMETERS, __global const short *weights, __global const ushort *gold,
      __global int *scores)
{
    Walk walk;
    if (!START_WALK(&walk))
        return;
    uint atoms[PAIR_ATOMS] = {0}, to = walk.to, head = gold ? gold[walk.start + to] : NO_HEAD;
    load_node(walk.nodes, walk.start + to, atoms + TO_TAG);
    for (uint step = 0; step < walk.length; step++) {
        uint from = step_to(&walk, step);
        describe_pair(&walk, from, atoms);
        int parts[PART_COUNT];
        parts[PART_EDGE] = edge_score(atoms, to >= from, weights, bits);
        if (from == to) {
            parts[PART_ARC] = root_score(atoms, false, weights, bits);
            parts[PART_SIBLING] = edge_score(atoms, false, weights, bits);
        } else {
            parts[PART_ARC] = arc_score(atoms, to > from, weights, bits) -
                              log2_fixed(abs_diff(from, to)) / (65536 / SCORE_ONE);
            parts[PART_SIBLING] = sibling_score(atoms, to > from, weights, bits);
        }
        parts[PART_ARC] += FIT_SCORES[atoms[FIT]];

        bool is_gold = head == (from == to ? 0 : from + 1), is_wrong = !is_gold && head != NO_HEAD;
        for (uint part = 0; part < PART_COUNT; part++) {
            uint cell = walk.offset + PART_CELL(walk.length, part, from, to);
            scores[cell] = parts[part] - (part == PART_ARC && is_gold ? MARGIN : 0);
            if (gold)
                scores[walk.chart_size + cell] =
                    parts[part] - (part == PART_ARC && is_wrong ? MAX_PART_SCORE : 0);
        }
    }
}

typedef struct {
    const uint *atoms;
    uint bits;
    __global int *gradients;
    __global uint *touched;
} Pupil;

static inline void add_gradients(const Pupil *pupil, __constant uchar *templates, uint count,
                                 uint number, bool is_right, int gradient)
{
    for (uint i = 0; i < count && abs(gradient) >= LEAST_GRADIENT; i++)
        add_gradient(pupil->gradients, pupil->touched,
                     pair_feature(templates + i * TEMPLATE_ATOMS, number + i, pupil->atoms,
                                  is_right, pupil->bits),
                     gradient);
}

#define ADD_GRADIENTS(KIND, is_right, gradient)                                                 \
    add_gradients(&pupil, KIND##_TEMPLATES[0], TEMPLATE_COUNT(KIND##_TEMPLATES), KIND##_NUMBER, \
                  is_right, gradient)

KERNEL(TEACH_GROUP)
learn(PART_PARAMETERS, __global const int *chances, __global int *gradients, __global uint *touched)
{
    Walk walk;
    if (!START_WALK(&walk))
        return;
    uint atoms[PAIR_ATOMS] = {0}, to = walk.to;
    Pupil pupil = {atoms, bits, gradients, touched};
    load_node(walk.nodes, walk.start + to, atoms + TO_TAG);
    for (uint step = 0; step < walk.length; step++) {
        uint from = step_to(&walk, step);
        int errors[PART_COUNT];
        for (uint part = 0; part < PART_COUNT; part++) {
            uint cell = walk.offset + PART_CELL(walk.length, part, from, to);
            errors[part] =
                (chances[walk.chart_size + cell] - chances[cell]) / (CERTAIN / WHOLE_SHARE);
        }
        describe_pair(&walk, from, atoms);
        ADD_GRADIENTS(EDGE, to >= from, errors[PART_EDGE]);
        if (from == to) {
            ADD_GRADIENTS(ROOT, false, errors[PART_ARC]);
            ADD_GRADIENTS(EDGE, false, errors[PART_SIBLING]);
        } else {
            ADD_GRADIENTS(ARC, to > from, errors[PART_ARC]);
            ADD_GRADIENTS(SIBLING, to > from, errors[PART_SIBLING]);
        }
    }
}
