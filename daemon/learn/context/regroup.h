/* Merges many fine classes into fewer, by their tokens' contexts and their words. */
#pragma once

#include "daemon/learn/context/training.h"

/* A class below `class_count` for each word. The fine classes are complete and cover the
 * vocabulary. The caller frees the result. */
uint32_t *context_regroup(Task *task, const ContextModel *model, const TaggedText *text,
                          const Classes *fine, uint32_t class_count);
