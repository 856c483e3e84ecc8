/* Counts in messages, at either end: counted(1, "class") is "1 class", and counted(2, "class") is
 * "2 classes". The text lasts until the end of the statement. */
#pragma once

#include <stdint.h>

typedef struct {
    char text[64];
} CountedNoun;

/* `noun` is singular, and has a regular plural. */
CountedNoun count_noun(uint64_t count, const char *noun);

#define counted(count, noun) (count_noun(count, noun).text)
