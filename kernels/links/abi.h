/* Layouts shared by the link model's kernels and its host code. */
#pragma once

#include "kernels/base/abi.h"

/* A tag is what the link model knows of a word: its group of classes or, for the commonest words,
 * the word itself. The tag after the last one, the edge, stands for the end of a phrase. */
#define MAX_TAG_GROUPS 64u
#define MAX_TAG_WORDS 32u
#define MAX_TAGS (MAX_TAG_GROUPS + MAX_TAG_WORDS)

#define ROLE_CONTENT 1u    /* a word that heads a phrase of its own */
#define ROLE_TIES_LEFT 2u  /* punctuation that attaches to the token before */
#define ROLE_TIES_RIGHT 4u /* or to the one after */
#define ROLE_PUNCTUATION (ROLE_TIES_LEFT | ROLE_TIES_RIGHT)

/* A token in its sentence. Words are the tokens that are not punctuation; of punctuation, only the
 * role is set. A phrase is the words between two breaks. */
typedef struct __attribute__((aligned(8))) {
    unsigned char tag;
    unsigned char before, after; /* the tags of its neighbours in the phrase, or the edge */
    unsigned char role;
    unsigned char place;  /* words before it */
    unsigned char phrase; /* phrases before its own */
    unsigned char content_before, content_after;
} LinkToken;

/* Training reads spans: sentences, or pieces of long ones. */
#define MAX_SPAN_WORDS 32u
#define NEAR_WORDS 4u  /* how far apart two words of a phrase count as near */
#define LOG2_ONE 65536 /* one bit, as log2_fixed gives it */

/* How many sentences each tag starts and ends. */
typedef struct {
    unsigned int first[MAX_TAGS], last[MAX_TAGS];
} SentenceEnds;

/* How far a tag is each of these, from 0 to 1. What leans right is a function word. */
typedef struct {
    float function, leans_right, predicate;
} TagKind;

/* What a link gains, in nats, by where its words stand. A run is content words side by side. */
typedef struct {
    float distance_power;
    float past_break;           /* for a link between two phrases */
    float predicate_past_break; /* further, if its head is a predicate */
    /* For a content word that reaches past a predicate, or past a function word of its head's. */
    float past_predicate, past_heads_marker;
    /* For a head at the end of a run with its dependent before it, as in "the olive oil". */
    float run_end_heads_function, run_end_heads_content;
    float run_start_heads_content; /* and for one at the start, with its dependent after it */
    TagKind kinds[MAX_TAGS];
} PlacePrior;

#define MOST_PREDICATES_PASSED 2.0f /* further ones cost nothing more */

/* Expected counts and link probabilities are summed as integers, so in any order. */
#define CHANCE_ONE (1u << 20)

/* A valence model's parameters and its expected counts have the same first two parts: the links by
 * head, side and dependent, and the roots. After them, the parameters have two chances of stopping
 * (with no dependent yet, and with some) for each head and side, and the counts have one number:
 * how often the side has a dependent. The right side is 1. */
#define VALENCE_LINK(tags, head, side, dependent) (((head)*2 + (side)) * (tags) + (dependent))
#define VALENCE_ROOT(tags, tag) (2 * (tags) * (tags) + (tag))
#define VALENCE_SIDE(tags, head, side) (VALENCE_ROOT(tags, tags) + ((head)*2 + (side)) * 2)
#define VALENCE_SIZE(tags) VALENCE_SIDE(tags, tags, 0)

/* The score table is a list of planes of shorts, each indexed by two tags or by a tag and a small
 * number; features.h names them. A row holds every tag and the edge, and at least
 * MIN_TABLE_SIDE entries. */
#define TABLE_PLANES 69u
#define MIN_TABLE_SIDE 8u
#define TABLE_SIDE(tags) ((tags) < MIN_TABLE_SIDE ? MIN_TABLE_SIDE : (tags) + 1)
#define TABLE_SIZE(tags) (TABLE_PLANES * TABLE_SIDE(tags) * TABLE_SIDE(tags))
#define WEIGHT_ONE 1024 /* one bit */

/* A step of fitting sums each weight's slope and curvature in the halves of one ulong. With these
 * limits neither half can overflow. */
#define SLOPE_ONE 4096
#define MAX_STEP_SPANS 512u

#define SENTENCE_LANES 32u /* work-items that share a sentence or span's cells */
