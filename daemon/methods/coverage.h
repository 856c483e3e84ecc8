/* A merged model has the counts of all its text, but not all the text. */
#pragma once

#include "daemon/engine/call.h"

/* After a query's handler: packs `notes` if the answer rests on only part of the text. */
void note_partial_text(Call *call, const char *method);
