/* What other handlers say about a user's edits. */
#pragma once

#include "daemon/engine/call.h"

/* Notes the edits that the step from `before` to `after` has dropped. */
void call_note_lost_edits(Call *call, const Grammar *before, const Grammar *after);
/* Notes it if the edits have needed more than the classes that were asked for. */
void call_note_kept_classes(Call *call, const Grammar *grammar, uint32_t asked);
/* Notes a new name that some output or pattern cannot take as it is. `before` may be NULL. */
void call_note_awkward_names(Call *call, const Classes *before, const Classes *after);
