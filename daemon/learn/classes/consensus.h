/* Joins several clusterings of the same words into one that depends less on chance than each. */
#pragma once

#include "daemon/learn/classes/word_facts.h"

/* `votes` is `vote_count` maps by rank, one after another, with classes below `class_count`. The
 * result is another such map, which starts as the first and is refined in `passes` steps of
 * k-means. The caller frees it. */
uint32_t *consensus_find(Task *task, const WordFacts *facts, const uint32_t *votes,
                         uint32_t vote_count, uint32_t class_count, uint32_t passes);
