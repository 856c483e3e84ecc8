#include "tests/reference/search.h"

#include <fnmatch.h>
#include <string.h>

int reference_match(const ReferenceItem *items, const char *const *words,
                    const char *const *classes, uint32_t count)
{
    if (!items->word)
        return 0;
    int shortest = -1;
    for (uint32_t taken = 0; taken <= items->most; taken++) {
        int rest = taken < items->least
                       ? -1
                       : reference_match(items + 1, words + taken, classes + taken, count - taken);
        if (rest >= 0 && (shortest < 0 || (int)taken + rest < shortest))
            shortest = (int)taken + rest;
        if (taken == count || fnmatch(items->word, words[taken], 0) != 0 ||
            (items->class_name && strcmp(items->class_name, classes[taken]) != 0))
            break;
    }
    return shortest;
}
