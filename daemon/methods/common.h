/* Steps that many handlers share. */
#pragma once

#include "daemon/engine/call.h"

/* The id of a word as a user spelled it. NO_ID after failing with ERROR_UNKNOWN_NAME. */
uint32_t call_word(Call *call, const char *spelling);
/* What that failure says. The caller frees it. */
char *unknown_word_message(const Model *model, const char *spelling);

/* The symbol of the class of that name, or else of that word after substitution. */
uint32_t call_class_symbol(Call *call, const char *name);

typedef struct {
    uint32_t first, count;
} Page;

/* The rows of `total` that the PAGE_FIELDS ask for. Packs `total` and `next`. */
Page call_page(Call *call, uint64_t total);

/* Adds the `source` and `line` of a corpus sentence to the open map: nil where unknown. */
void call_pack_origin(Call *call, uint32_t sentence);

/* Fails with ERROR_NOT_READY unless the model has text. Returns task_ok. */
bool call_needs_text(Call *call);

/* Adds a sentence of the call's batch to the open map: its `line`, its `words` and, if the method
 * has NO_OFFSETS_FIELD and that is not given, their `offsets`. */
void call_pack_sentence(Call *call, uint32_t sentence);
