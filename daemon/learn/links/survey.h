/* How each tag behaves in the training text, in host memory. */
#pragma once

#include "daemon/learn/links/spans.h"

typedef struct {
    uint32_t tag_count;   /* which is also the edge's tag */
    uint32_t *contexts;   /* words by [tag][tag before][tag after]; use survey_context */
    uint32_t *near_pairs; /* by [left][right]: within NEAR_WORDS in a phrase, left not first */
    uint64_t log_counts[MAX_TAGS]; /* the sum of log2(the word's count), in LOG2_ONE */
    SentenceEnds ends;
} Survey;

/* Another way to tag the same words, with some tags merged. */
typedef struct {
    uint32_t tag_count;
    uint32_t tags[MAX_TAGS];  /* for each of the TagSet's */
    uint32_t homes[MAX_TAGS]; /* for each of its own: a common word's group, or the tag itself */
} View;

Survey *survey_take(Task *task, const Spans *spans, uint32_t tag_count, uint32_t vocabulary_size);
/* The survey that the view's tags would have given. */
Survey *survey_through(const Survey *survey, const View *view);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

static inline uint32_t *survey_context(const Survey *survey, uint32_t tag, uint32_t before,
                                       uint32_t after)
{
    size_t side = survey->tag_count + 1;
    return &survey->contexts[(tag * side + before) * side + after];
}
