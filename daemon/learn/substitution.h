/* Substitution is a projection: the words' pools stay as they are, and class pools with the same
 * totals are made beside them. The classes cover the vocabulary. */
#pragma once

#include "daemon/learn/model.h"

PairPool *substitute_pairs(Task *task, const Counts *counts, const Classes *classes);
/* The counter's base is the number of words. */
SectionCounter *substitute_sections(Task *task, const SectionPool *sections,
                                    const Classes *classes);

/* Each token's symbol, from model_tag's result, where the classes follow `word_count` words. */
Buffer *substitute_tokens(Task *task, const Passage *passage, const Buffer *tags,
                          uint32_t word_count);

/* How many words left most of their old classmates or, if that is more, joined a class of mostly
 * others. Class numbers mean nothing from one clustering to the next, so company is what is
 * compared. `before` may be NULL. */
uint64_t classes_words_moved(const Classes *before, const Classes *after);
