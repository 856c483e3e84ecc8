/* The features of a taught model. An atom is one fact about a token or a pair of tokens, and a
 * template names up to four atoms: a feature is a template with their values. A template that
 * stands twice learns faster. Stored weights depend on all of this file, so a change to it needs a
 * new format in annotator.c. */
#pragma once

#include "kernels/teach/abi.h"

#define TEMPLATE_ATOMS 4
#ifdef __OPENCL_VERSION__
#define TEMPLATES(name) static __constant uchar name[][TEMPLATE_ATOMS]
#else
#define TEMPLATES(name) static const uchar name[][TEMPLATE_ATOMS]
#endif
#define TEMPLATE_COUNT(templates) ((uint)(sizeof(templates) / TEMPLATE_ATOMS))

/* The templates of one table of weights have different numbers. The place is below 2^bits. */
static inline uint feature_place(uint number, uint first, uint second, uint third, uint fourth,
                                 uint bits)
{
    uint sum = (number + 1) * 0x9e3779b1u + first * 0x85ebca77u + second * 0xc2b2ae3du +
               third * 0x27d4eb2fu + fourth * 0x165667b1u;
    return (sum ^ sum >> 15) * 0x2c1b3c6du >> (32 - bits);
}

/* What tagging knows of a token, and then of its neighbours. Past the sentence's end, each is 0. */
enum {
    NOTHING,
    OWN_WORD,
    OWN_SUFFIX, /* and those of two, three and four characters */
    OWN_PREFIX = OWN_SUFFIX + AFFIX_LENGTHS,
    OWN_SHAPE = OWN_PREFIX + AFFIX_LENGTHS,
    OWN_LENGTH,
    OWN_CAPITALS,
    OWN_IS_FIRST,
    OWN_CLASS,
    OWN_GROUP, /* by each cut */
    NEIGHBOURS = OWN_GROUP + CUT_COUNT,
};
enum { NEAR_WORD, NEAR_ENDING, NEAR_CAPITALS, NEAR_FINE, NEAR_MIDDLE, NEAR_TAG, NEAR_ATOMS };
#define LEFT(atom) (NEIGHBOURS + NEAR_##atom)
#define RIGHT(atom) (LEFT(atom) + NEAR_ATOMS)
#define FAR_LEFT(atom) (LEFT(atom) + 2 * NEAR_ATOMS)
#define TAG_ATOMS (NEIGHBOURS + 3 * NEAR_ATOMS)

/* What parsing knows of a token, once it is tagged: a node. */
/* clang-format off */
#define NODE_ATOMS(END) \
    END##_TAG, \
    END##_SECOND,        /* the tag's rival, as in a Guess */ \
    END##_KIND,          /* the tag, with the nominal ones as one */ \
    END##_WORD, \
    END##_COMMON,        /* a common word, or else the tag */ \
    END##_CLASS, \
    END##_GROUP,         /* by the middle cut */ \
    END##_ENDING,        /* two characters */ \
    END##_LETTER,        /* the last one */ \
    END##_CAPITAL, \
    END##_TAG_BEFORE, END##_TAG_AFTER, END##_COMMON_BEFORE, END##_COMMON_AFTER, \
    END##_MARKER         /* the tag before its modifiers, if that opens a phrase; else 0 */
/* clang-format on */
enum { NODE_ATOMS(NODE), NODE_SIZE };

/* What it knows of two tokens. For a relation, FROM is the head. */
enum {
    EITHER_SIDE = 1, /* the other templates are also of the side that TO is on */
    NODE_ATOMS(FROM),
    NODE_ATOMS(TO),
    DISTANCE,  /* in nine bands */
    REACH,     /* in four */
    SAMENESS,  /* of class and of tag */
    AGREEMENT, /* of the last characters */
    /* Of a part only: the fit by UD's guidelines, and how many of the words between... */
    FIT,
    RIVALS,     /* fit as well */
    FROM_ALIKE, /* have the tag of FROM */
    VERBS,
    PUNCTS,
    NOMINALS,
    CCONJS,
    ADPS,
    BREAKS, /* whether there is a verb, punctuation and a conjunction */
    /* Of a relation only: the tree around it. */
    CASE_WORD,   /* the dependent's first adposition, particle or subordinator: its COMMON */
    JOINER,      /* whether it has a conjunction, and whether punctuation, before it */
    CHILD_KINDS, /* its dependents' kinds, as a set */
    FIRST_CHILD, /* their tags */
    LAST_CHILD,
    HEAD_KINDS,  /* the kinds of function words and nominals under the head, but for this one */
    NEARER_KIN,  /* the head's dependents of this kind between the two, up to two */
    FARTHER_KIN, /* and beyond this one */
    OTHER_KIN,   /* and on the other side */
    GRANDPARENT, /* its tag */
    PAIR_ATOMS,
};

/* clang-format off */
TEMPLATES(TAG_TEMPLATES) = {
    {NOTHING}, {OWN_WORD}, {OWN_WORD}, {OWN_SUFFIX}, {OWN_SUFFIX}, {OWN_SUFFIX + 1},
    {OWN_SUFFIX + 2}, {OWN_PREFIX}, {OWN_PREFIX + 2}, {OWN_PREFIX + 3}, {OWN_SHAPE}, {OWN_SHAPE},
    {OWN_LENGTH}, {OWN_CAPITALS, OWN_IS_FIRST}, {OWN_CAPITALS, LEFT(CAPITALS), RIGHT(CAPITALS)},
    {OWN_CLASS}, {OWN_GROUP + CUT_FINE}, {OWN_GROUP + CUT_MIDDLE}, {OWN_GROUP + CUT_COARSE},
    {OWN_GROUP, OWN_SUFFIX}, {OWN_GROUP + CUT_MIDDLE, OWN_SUFFIX}, {OWN_GROUP, RIGHT(FINE)},
    {OWN_GROUP, RIGHT(TAG)}, {OWN_WORD, LEFT(TAG)}, {OWN_WORD, RIGHT(TAG)},
    {OWN_WORD, LEFT(MIDDLE)}, {OWN_WORD, RIGHT(MIDDLE)}, {LEFT(TAG), RIGHT(TAG)},
    {LEFT(WORD)}, {LEFT(ENDING)}, {LEFT(FINE)}, {LEFT(TAG)}, {FAR_LEFT(FINE)},
    {RIGHT(WORD)}, {RIGHT(ENDING)}, {RIGHT(FINE)}, {RIGHT(TAG)},
};

TEMPLATES(ARC_TEMPLATES) = {
    {DISTANCE}, {FIT, RIVALS}, {TO_TAG}, {TO_TAG, DISTANCE}, {FROM_TAG, DISTANCE},
    {FROM_TAG, TO_TAG}, {EITHER_SIDE, FROM_TAG, TO_TAG}, {TO_KIND, FROM_KIND, PUNCTS},
    {TO_KIND, FROM_KIND, NOMINALS}, {TO_TAG, RIVALS}, {FROM_TAG, TO_TAG, FROM_TAG_AFTER},
    {FROM_TAG, TO_TAG, FROM_TAG_AFTER, TO_TAG_BEFORE},
    {FROM_TAG, TO_TAG, FROM_TAG_BEFORE, TO_TAG_AFTER}, {FROM_WORD, TO_TAG}, {TO_WORD, FROM_TAG},
    {TO_WORD, REACH}, {FROM_CLASS, TO_TAG}, {TO_CLASS, FROM_TAG}, {TO_CLASS, REACH},
    {FROM_CLASS, TO_CLASS}, {FROM_ENDING, TO_TAG}, {TO_ENDING, FROM_TAG},
    {FROM_KIND, TO_KIND, TO_MARKER}, {SAMENESS, TO_MARKER}, {FROM_KIND, TO_KIND, TO_COMMON_BEFORE},
    {FROM_KIND, TO_KIND, TO_COMMON_AFTER}, {VERBS}, {PUNCTS}, {NOMINALS}, {BREAKS},
    {TO_KIND, VERBS}, {TO_KIND, PUNCTS}, {FROM_KIND, FROM_ALIKE}, {FROM_KIND, TO_TAG_BEFORE},
    {FROM_KIND, TO_TAG_AFTER}, {TO_KIND, FROM_TAG_BEFORE}, {TO_KIND, FROM_TAG_AFTER},
    {TO_LETTER, FROM_KIND}, {FROM_LETTER, TO_KIND}, {FROM_GROUP, TO_GROUP, REACH},
    {FROM_CLASS, REACH}, {FROM_ENDING, REACH}, {TO_ENDING, REACH}, {TO_CLASS, VERBS},
    {FROM_KIND, TO_KIND, ADPS}, {FROM_KIND, TO_KIND, CCONJS}, {SAMENESS, BREAKS},
    {TO_COMMON, FROM_KIND, REACH}, {TO_KIND, FROM_COMMON_BEFORE}, {TO_SECOND, REACH},
};

TEMPLATES(SIBLING_TEMPLATES) = {
    {FROM_TAG, TO_TAG}, {FROM_KIND, TO_KIND, REACH}, {FROM_COMMON, TO_TAG}, {FROM_TAG},
    {FROM_CLASS, TO_CLASS}, {SAMENESS, BREAKS},
};

TEMPLATES(EDGE_TEMPLATES) = {
    {FROM_TAG, TO_TAG}, {FROM_COMMON, REACH}, {FROM_CLASS, REACH}, {FROM_TAG, TO_TAG_AFTER},
    {FROM_TAG, TO_TAG_BEFORE}, {FROM_TAG, TO_COMMON}, {FROM_KIND, VERBS}, {FROM_KIND, PUNCTS},
    {TO_TAG_AFTER}, {TO_TAG, TO_TAG_AFTER}, {TO_TAG, TO_TAG_BEFORE}, {FROM_KIND, TO_COMMON_BEFORE},
    {FROM_CAPITAL, TO_CAPITAL, REACH}, {FROM_KIND, TO_CLASS},
};

TEMPLATES(ROOT_TEMPLATES) = {
    {FROM_TAG}, {FROM_CLASS}, {FROM_ENDING}, {FROM_WORD}, {FROM_TAG, FROM_TAG_BEFORE},
    {FROM_TAG, FROM_TAG_AFTER}, {FROM_TAG, FROM_MARKER}, {FIT}, {FROM_COMMON_AFTER},
    {FROM_COMMON_BEFORE},
};

TEMPLATES(RELATION_TEMPLATES) = {
    {EITHER_SIDE}, {REACH}, {EITHER_SIDE, TO_TAG}, {TO_TAG}, {FROM_TAG}, {TO_KIND, FROM_KIND},
    {EITHER_SIDE, TO_TAG, FROM_TAG}, {TO_TAG, FROM_TAG}, {TO_KIND, FROM_KIND, REACH},
    {TO_SECOND}, {EITHER_SIDE, TO_WORD}, {TO_WORD}, {TO_COMMON, FROM_KIND}, {FROM_WORD, TO_KIND},
    {EITHER_SIDE, TO_CLASS}, {TO_CLASS, FROM_KIND}, {TO_GROUP}, {FROM_CLASS, TO_KIND},
    {EITHER_SIDE, TO_ENDING}, {TO_LETTER, FROM_KIND}, {FROM_ENDING, TO_KIND},
    {FROM_LETTER, TO_KIND}, {TO_CAPITAL, FROM_CAPITAL}, {SAMENESS, AGREEMENT},
    {TO_TAG_BEFORE, TO_KIND}, {TO_TAG_AFTER, TO_KIND}, {TO_COMMON_BEFORE}, {TO_COMMON_AFTER},
    {EITHER_SIDE, CASE_WORD}, {CASE_WORD, TO_KIND, FROM_KIND}, {JOINER}, {JOINER, SAMENESS},
    {CHILD_KINDS, TO_KIND}, {FIRST_CHILD, FROM_KIND}, {LAST_CHILD, FROM_KIND},
    {HEAD_KINDS, TO_KIND}, {NEARER_KIN, TO_KIND, FROM_KIND}, {FARTHER_KIN, OTHER_KIN, TO_KIND},
    {GRANDPARENT, TO_KIND, FROM_KIND},
};
/* clang-format on */
