/* The digest's terms, from the hashes of the words' spellings. They are part of the interface:
 * users compare digests between releases. */
#pragma once

#include "kernels/base/abi.h"

static inline ulong word_term(ulong hash)
{
    return mix64(hash) | 1;
}

static inline ulong pair_term(ulong left_hash, ulong right_hash)
{
    return mix64(left_hash * 0x9e3779b97f4a7c15ul + right_hash) | 1;
}
