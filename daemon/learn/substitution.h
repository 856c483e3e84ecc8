/* Substitution is a projection: the words' pools stay as they are, and class pools with the same
 * totals are made beside them. The classes cover the vocabulary. */
#pragma once

#include "daemon/learn/model.h"

PairPool *substitute_pairs(Task *task, const Counts *counts, const Classes *classes);
SectionPool *substitute_sections(Task *task, const SectionPool *sections, const Classes *classes);

/* Each token's symbol, from classes_tag's result. */
Buffer *substitute_tokens(Task *task, const Passage *passage, const Buffer *tags);

/* How many words left most of their old classmates or, if that is more, joined a class of mostly
 * others. Class numbers mean nothing from one clustering to the next, so company is what is
 * compared. `before` may be NULL. */
uint64_t classes_words_moved(const Classes *before, const Classes *after);
