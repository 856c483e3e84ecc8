/* Layouts that search, rules and sketches share with the host. */
#pragma once

#include "kernels/base/abi.h"

/* ---- Search. A pattern has one place for each word that it can span, and so fits a ulong. */

#define MOST_PATTERN_PLACES 64u

/* Hits sort in the order of the text. */
#define HIT(token, length) ((ulong)(token) << 8 | (length))
#define HIT_TOKEN(hit) ((uint)((hit) >> 8))
#define HIT_LENGTH(hit) ((uint)(hit)&0xffu)
#define HIT_BITS 40u

enum { ORDER_TEXT, ORDER_LEFT, ORDER_RIGHT, ORDER_MATCH, ORDER_RANDOM };

/* A phrase's slot in a pair table has its length in the key, and one of its places in the count. */
#define PHRASE_KEY(hash, length) ((hash) << 8 | (length))
#define PHRASE_LENGTH(key) ((uint)(key)&0xffu)
#define PHRASE_PLACE(token) ((ulong)(token) << 32)
#define PHRASE_TOKEN(count) ((uint)((count) >> 32))
#define PHRASE_COUNT(count) ((uint)(count))

/* ---- Trees. */

#define UNPARSED 0x7fff   /* a reach, in a sentence that is too long */
#define NO_RELATION 0xffu /* none was taught */

/* How a token hangs in its sentence's tree. */
typedef struct {
    short reach;     /* its head's place less its own; 0 for the root */
    ushort relation; /* a place in the annotator's relation names */
} Attachment;

/* ---- Rules. A fact is something that tokens of one class do, and its key has the class, the kind
 * and a detail: for a link, the other end's class and the relation; for a frame, a hash. */

enum {
    FACT_TOKEN,      /* it stands in a parsed sentence */
    FACT_TAKES_LEFT, /* one such dependent or more */
    FACT_TAKES_RIGHT,
    FACT_HEAD_LEFT,
    FACT_HEAD_RIGHT,
    FACT_ROOT,
    FACT_FRAME, /* the classes of all its dependents, in order */
    FACT_KINDS,
};

#define MOST_RULE_CLASSES ((1u << 20) - 1)
#define UNCLASSED MOST_RULE_CLASSES /* in a key, for NO_ID */
#define FACT_DETAIL_BITS 41u
#define FACT(class_id, kind, detail) \
    (((ulong)(class_id) << 3 | (kind)) << FACT_DETAIL_BITS | (detail))
#define FACT_CLASS(fact) ((uint)((fact) >> (FACT_DETAIL_BITS + 3)))
#define FACT_KIND(fact) ((uint)((fact) >> FACT_DETAIL_BITS) & 7u)
#define LINK_DETAIL(class_id, relation) ((ulong)(class_id) << 8 | (relation))
#define DETAIL_CLASS(fact) ((uint)((fact) >> 8) & MOST_RULE_CLASSES)
#define DETAIL_RELATION(fact) ((uint)(fact)&0xffu)

/* A token gives its class, its head, what its head takes, and its frame. */
#define FACTS_A_TOKEN 4u

typedef struct {
    ulong fact;
    uint count;
    uint example; /* a token: the dependent of a link, else the class's own */
} Rule;

/* ---- Sketches. A group is the collocates that stand to a word in one way. Its label is the
 * relation if those were taught, else the collocate's class. */

#define NO_GROUP_LABEL 0x3fffffffu
#define SKETCH_GROUP(label, is_head, is_right) \
    ((uint)(label) << 2 | (uint)(is_head) << 1 | (uint)(is_right))
#define GROUP_LABEL(group) ((group) >> 2)
#define GROUP_IS_HEAD(group) ((group) >> 1 & 1u)
#define GROUP_IS_RIGHT(group) ((group)&1u)
