/* A model's grammars, by id. The store keeps the last few. Those that clients pin stay in memory
 * while they are in use, so a long command ends by the grammar that it began with, even one that
 * the store has let go meanwhile. All of these need the model's and the device's lock. */
#pragma once

#include "daemon/engine/named_model.h"

/* A new reference to the grammar with that id, or NULL after ERROR_UNKNOWN_NAME. `model` is the one
 * that stands behind the name. */
Grammar *named_model_pin(Task *task, NamedModel *named, const Model *model, const char *id);

/* The same, but only of the grammars that the store keeps. */
Grammar *named_model_kept(Task *task, NamedModel *named, const Model *model, const char *id);

void grammar_give_id(Grammar *draft);
/* Nil for nothing learned, and for NULL. */
void pack_grammar_id(Packer *packer, const char *key, const char *id);

/* What `grammars` shows of one: what made it, and how it differs from the one before. */
GBytes *grammar_summary(const Grammar *grammar, const Grammar *before, const Counts *counts,
                        const char *method, bool is_background);
