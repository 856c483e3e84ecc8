/* The atoms of a pair of tagged tokens, and the features that templates make of them. */
#pragma once

#include "kernels/teach/math.h"
#include "kernels/teach/templates.h"

/* Nodes lie by atom, so that neighbouring lanes read neighbouring uints. */
typedef struct {
    __global const uint *atoms;
    uint count;
} Nodes;

static inline uint node_atom(Nodes nodes, uint atom, uint token)
{
    return nodes.atoms[(size_t)atom * nodes.count + token];
}

static inline void load_node(Nodes nodes, uint token, uint *atoms)
{
#pragma unroll
    for (uint atom = 0; atom < NODE_SIZE; atom++)
        atoms[atom] = node_atom(nodes, atom, token);
}

/* With both nodes loaded. */
static inline void compare_ends(uint *atoms, uint distance)
{
    atoms[DISTANCE] = min(distance, 5u) + (distance >= 7) + (distance >= 11) + (distance >= 20);
    atoms[REACH] = min(distance, 2u) + (distance >= 5);
    atoms[SAMENESS] =
        (atoms[FROM_CLASS] == atoms[TO_CLASS]) + 2 * (atoms[FROM_TAG] == atoms[TO_TAG]);
    atoms[AGREEMENT] =
        (atoms[FROM_LETTER] == atoms[TO_LETTER]) + (atoms[FROM_ENDING] == atoms[TO_ENDING]);
}

static inline uint pair_feature(__constant uchar *names, uint number, const uint *atoms,
                                bool is_right, uint bits)
{
    return feature_place(2 * number + (is_right && names[0] != EITHER_SIDE), atoms[names[0]],
                         atoms[names[1]], atoms[names[2]], atoms[names[3]], bits);
}
