/* The part of a link's weight that comes from where its words stand: how far apart they are, what
 * lies between them, and whether the head is at the end of a run of content words. PlacePrior
 * (abi.h) has the gains. */
#pragma once

#include "kernels/base/common.h"
#include "kernels/links/abi.h"
#include "kernels/links/exact.h"

/* A span's words. */
typedef struct {
    uint tags[MAX_SPAN_WORDS], phrases[MAX_SPAN_WORDS];
} SpanWords;

/* What lies between a dependent and a head. */
typedef struct {
    float predicates, markers; /* a marker is a function word that leans toward the head */
} Between;

static inline void pass_word(Between *between, __global const TagKind *kind, bool is_head_left)
{
    between->predicates += kind->predicate;
    between->markers += is_head_left ? kind->function - kind->leans_right : kind->leans_right;
}

/* 0 to 1: whether the head's run of content words stops at its far side from the dependent. Any
 * function word ends a run, but only one that leans right starts one. */
static inline float bounds_run(__local const SpanWords *words, int length, int head,
                               bool is_head_left, __global const PlacePrior *prior)
{
    int beyond = is_head_left ? head - 1 : head + 1;
    if (beyond < 0 || beyond == length || words->phrases[beyond] != words->phrases[head])
        return 1;
    __global const TagKind *kind = &prior->kinds[words->tags[beyond]];
    return is_head_left ? kind->leans_right : kind->function;
}

static inline float place_weight(__local const SpanWords *words, int length, int head,
                                 int dependent, Between between, __global const PlacePrior *prior)
{
    float function = prior->kinds[words->tags[dependent]].function, content = 1 - function;
    float nats =
        content * (fmin(between.predicates, MOST_PREDICATES_PASSED) * prior->past_predicate +
                   fmin(between.markers, 1) * prior->past_heads_marker);
    if (words->phrases[head] != words->phrases[dependent])
        nats += prior->past_break +
                prior->kinds[words->tags[head]].predicate * prior->predicate_past_break;
    float at_run_bound = head < dependent ? content * prior->run_start_heads_content
                                          : function * prior->run_end_heads_function +
                                                content * prior->run_end_heads_content;
    nats += at_run_bound * bounds_run(words, length, head, head < dependent, prior);
    float distance_bits = log2_fixed(abs(head - dependent)) * (1.0f / LOG2_ONE);
    return exact_exp2(nats * M_LOG2E_F - distance_bits * prior->distance_power);
}
