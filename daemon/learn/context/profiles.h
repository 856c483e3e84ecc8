/* What a context model expects around tokens.
 *
 * A token's profile is the square root of each group's share in its context, so two tokens that
 * could stand for each other have profiles with a high cosine. A label is any number that sorts
 * tokens, such as a group or a class. */
#pragma once

#include "daemon/learn/context/training.h"

typedef struct {
    double tokens[CELL_CASES];      /* of each letter case */
    double profile[CONTEXT_GROUPS]; /* the tokens' mean, scaled to length 1; or all 0 */
} LabelProfile;

/* Picks about `most` places of each word that the text has at least `least` times. */
Buffer *sample_places(Task *task, const ContextModel *model, const TaggedText *text,
                      const Stream *stream, uint32_t least, uint32_t most, uint32_t *count);

/* `labels` has a uint below `label_count` for each token. The caller frees the result. */
LabelProfile *profiles_of_labels(Task *task, const ContextModel *model, const TaggedText *text,
                                 const Stream *stream, const Buffer *labels, uint32_t label_count);
/* Counts the groups that do stand beside each label's tokens. The caller frees the result. */
Neighbours *neighbours_of_labels(Task *task, const TaggedText *text, const Stream *stream,
                                 const Buffer *labels, uint32_t label_count);

static inline double label_tokens(const LabelProfile *label)
{
    return label->tokens[CELL_LOWER_CASE] + label->tokens[CELL_CAPITALISED] +
           label->tokens[CELL_FIRST];
}

/* The share of its tokens inside sentences that have a capital, a little smoothed. */
static inline double label_capitals(const LabelProfile *label)
{
    return (label->tokens[CELL_CAPITALISED] + 1) /
           (label->tokens[CELL_CAPITALISED] + label->tokens[CELL_LOWER_CASE] + 2);
}

/* Over all groups but `left_out`, which may be NO_ID. It is 0 if either has nothing there. */
double profile_cosine(const double *one, const double *other, uint32_t left_out);

/* Runs `count` of the places from `first` on, and writes their fits and their profiles, either of
 * which may be NULL. kernels/context/senses.cl explains fits and their factors. */
void measure_places(Task *task, Pass *pass, const Stream *stream, const Buffer *places,
                    uint32_t first, uint32_t count, const Buffer *factors, Buffer *fits,
                    Buffer *profiles);
