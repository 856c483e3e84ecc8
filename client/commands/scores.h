/* Scores of predicted links and classes against a treebank's. */
#pragma once

#include "client/input/treebank.h"
#include "proto/wire/pack.h"

typedef struct Scores Scores;

Scores *scores_new(void);
void scores_free(Scores *scores);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scores, scores_free)

/* `links` holds TreebankLinks, and is empty for a sentence that was not parsed. `classes` has a
 * name or NULL for each word, or is NULL. Nothing is kept of the arguments. */
void scores_add(Scores *scores, const TreebankSentence *gold, const GArray *links,
                const char *const *classes);

/* Packs `sentences`, `tokens` and `unparsed`; the link scores if there were gold links; and the
 * class scores if there were both tags and classes. */
void scores_pack(const Scores *scores, Packer *packer);
