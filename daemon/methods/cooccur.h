/* The handlers of the similarity topic that count documents. */
#pragma once

#include "daemon/engine/call.h"

void handle_cooccur(Call *call);
void handle_cooccur_partners(Call *call);
void handle_cooccur_matrix(Call *call);

/* Packs `total` and `next` for a page that holds `count` rows from `first`. */
void pack_short_page(Call *call, uint64_t total, uint64_t first, uint64_t count);
