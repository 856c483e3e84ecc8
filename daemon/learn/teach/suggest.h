/* Choosing the corpus sentences that are most worth annotating. */
#pragma once

#include "daemon/learn/model.h"

/* Their places in the corpus, as uint32_t, best first: `most_sentences` of them, or fewer if they
 * reach `most_words` or the corpus has no others. None is in the lesson. It calls task_step. */
GArray *suggest_sentences(Task *task, Model *model, uint32_t most_sentences, uint32_t most_words);
