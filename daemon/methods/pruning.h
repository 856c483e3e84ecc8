/* What a change does when its pairs do not fit the memory budget. */
#pragma once

#include "daemon/engine/call.h"

/* Reserves memory for the model's increase. If only the pairs do not fit it prunes, and packs
 * `pruned_pairs` and `pruned_below`; or it fails, and names the setting that would. */
void call_reserve(Call *call, Increase increase);
