/* What a change does when its pairs do not fit the memory budget. */
#pragma once

#include "daemon/engine/call.h"

/* Makes room for `more` new pairs, when all else is reserved. If the table cannot grow it prunes,
 * and packs `pruned_pairs` and `pruned_below`; or it fails, and names the setting that would. */
void call_reserve_pairs(Call *call, uint64_t more);
