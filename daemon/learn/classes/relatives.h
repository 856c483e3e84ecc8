/* Finds the words that each word seems to be made from. Safe on any thread. */
#pragma once

#include "daemon/learn/counts/counts.h"
#include "kernels/classes/abi.h"

/* RELATIVE_COUNT ranks or NO_IDs for each rank. Of siblings with equally sure stems, the commoner
 * comes first. `alphabet` is vocabulary_alphabet's. The caller frees them. */
uint32_t *find_relatives(const Vocabulary *vocabulary, const Ranking *ranking,
                         const uint32_t *alphabet);
