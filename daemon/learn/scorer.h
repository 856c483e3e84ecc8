/* Parsing by a linker: of a client's text, or of the whole corpus into sections. */
#pragma once

#include "daemon/learn/model.h"

/* A linker made ready for today's counts. It borrows both. */
typedef struct Scorer Scorer;

Scorer *scorer_new(Task *task, const Counts *counts, const Linker *linker);
void scorer_free(Scorer *scorer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scorer, scorer_free)

/* The scorer of the model's grammar. The model owns it. */
const Scorer *model_scorer(Task *task, Model *model);

Parses *scorer_parse(Task *task, const Scorer *scorer, const Passage *passage, Parser parser);

/* Parses the corpus and counts its sections. Parses that came with the text are taken as given.
 * The shards' samples stand in for their text until section shards do. */
void scorer_count_sections(Task *task, const Scorer *scorer, SectionCounter *counter,
                           bool with_samples);
