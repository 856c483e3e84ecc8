/* Scores of predicted links and classes against a treebank's. */
#pragma once

#include "client/input/treebank.h"
#include "proto/wire/pack.h"

typedef struct Scores Scores;

Scores *scores_new(void);
void scores_free(Scores *scores);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scores, scores_free)

/* The two sentences have as many words. Nothing is kept of them. */
void scores_add(Scores *scores, const TreebankSentence *gold, const TreebankSentence *predicted);

/* Packs `sentences`, `tokens` and `unparsed`; the link scores if there were gold links; the class
 * scores if there were both tags and classes; and each of `upos`, `uas` and `las` whose column
 * both sides fill in. */
void scores_pack(const Scores *scores, Packer *packer);
