/* Finds a pattern's hits in the corpus. A hit is the shortest match that starts at a token, and
 * lies in one sentence. */
#pragma once

#include "daemon/learn/explore/pattern.h"

typedef struct {
    const Pattern *pattern;
    uint32_t order;  /* ORDER_*; ties stand in the order of the text */
    uint32_t sample; /* how many hits to draw before ordering them; 0 for all */
    uint64_t seed;
    uint32_t offset, limit;
    uint32_t tokens_a_step;
} SearchQuery;

typedef struct {
    uint32_t token, length;
    uint32_t count; /* of a phrase: how many hits have these words */
} Hit;

typedef struct {
    uint32_t hit_count; /* in the corpus */
    uint32_t row_count; /* on all pages */
    GArray *page;       /* Hit; never NULL */
} SearchResult;

static inline void search_result_clear(SearchResult *result)
{
    g_array_unref(result->page);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SearchResult, search_result_clear)

/* Both call task_step. */
SearchResult search_hits(Task *task, Model *model, const SearchQuery *query);
/* One hit for each distinct phrase, the commonest first. It ignores the order and the sample. */
SearchResult search_phrases(Task *task, Model *model, const SearchQuery *query);
