#include "tests/reference/digest.h"

#include <string.h>
#include <xxhash.h>

/* SplitMix64's output function, made odd. */
static uint64_t scramble(uint64_t value)
{
    value ^= value >> 30;
    value *= UINT64_C(13787848793156543929);
    value ^= value >> 27;
    value *= UINT64_C(10723151780598845931);
    value ^= value >> 31;
    return value | 1;
}

uint64_t reference_word_term(const char *word)
{
    return scramble(XXH3_64bits(word, strlen(word)));
}

uint64_t reference_pair_term(const char *left, const char *right)
{
    return scramble(XXH3_64bits(left, strlen(left)) * UINT64_C(11400714819323198485) +
                    XXH3_64bits(right, strlen(right)));
}
