/* Keeps a round within the share of tokens that a small step of text may rename. */
#pragma once

#include "daemon/learn/model.h"

typedef struct Steadier Steadier;

/* `standing` is a snapshot under the grammar that the run goes on from, whose classes are complete.
 * NULL if the text has no sentence to measure by. */
Steadier *steadier_new(Task *task, const Model *standing, double allowance);
void steadier_free(Steadier *steadier); /* takes NULL */

/* Replaces the round's classes and senses if they rename too many tokens. Takes NULL. */
void steadier_hold_back(Task *task, const Steadier *steadier, Classes **classes, Senses **senses);
