/* `submit --replace`. The new text of each source that the model holds is staged, which counts
 * nothing, and one last request swaps it all in. A run that fails before then changes none of them.
 */
#pragma once

#include "client/cli/command.h"
#include "client/input/ledger.h"

typedef struct Replacement Replacement;

/* Asks which sources the model holds. A failure goes to the invocation's error. */
Replacement *replacement_begin(Invocation *invocation);
void replacement_free(Replacement *replacement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replacement, replacement_free)

/* Returns whether the input has old text, and so is to be staged. */
bool replacement_add(Replacement *replacement, unsigned input, const char *name);
/* Puts a piece of such an input on the stage. */
void replacement_stage(Replacement *replacement, Packer *params);

/* Swaps the text unless the invocation has failed, and corrects the ledger if it has. Returns the
 * daemon's result; NULL also if there was nothing to swap. */
Message *replacement_finish(Replacement *replacement, Invocation *invocation, Ledger *ledger);
