/* The model's text rules as lgctl needs them: to set them from flags, and to cut prose only where
 * they end a sentence. */
#pragma once

#include "client/cli/command.h"
#include "proto/prose.h"

/* If the command has any of TEXT_RULES_FIELDS, gives them to the model, making it if need be. */
bool model_rules_set(Invocation *invocation);

/* Says so if `count` sentences of the file, or of all text if that is NULL, were cut into pieces.
 */
void warn_of_cut_sentences(const char *file, uint64_t count);

/* Starts as {invocation}, or as {0} for no settings. The daemon is asked only once a cut depends on
 * its answer. */
typedef struct {
    Invocation *invocation;
    Message *reply;
    ProseSettings settings;
} ModelRules;

void model_rules_clear(ModelRules *rules);

/* prose_sentence_starts by the model's settings. A failure to learn them is the invocation's. */
bool model_rules_sentence_starts(ModelRules *rules, const char *text, size_t size, size_t position);
