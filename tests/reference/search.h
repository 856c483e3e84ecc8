/* Matching a pattern by trying every way, on spellings. */
#pragma once

#include <stdint.h>

typedef struct {
    const char *word;       /* for fnmatch; NULL ends a pattern */
    const char *class_name; /* NULL for any */
    uint32_t least, most;
} ReferenceItem;

/* The length of the shortest match that starts at the first of `count` words; -1 for none. */
int reference_match(const ReferenceItem *items, const char *const *words,
                    const char *const *classes, uint32_t count);
