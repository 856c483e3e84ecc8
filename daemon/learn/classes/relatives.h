/* Finds the words that each word seems to be made from. Safe on any thread. */
#pragma once

#include "daemon/learn/counts/counts.h"
#include "kernels/classes/abi.h"

/* RELATIVE_COUNT ranks or NO_IDs for each rank: the two commonest words with the same stem and
 * another ending, then the longest word that this one ends in. The caller frees them. */
uint32_t *find_relatives(const Vocabulary *vocabulary, const Ranking *ranking);
