#include "proto/wire/counted.h"

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>

CountedNoun count_noun(uint64_t count, const char *noun)
{
    bool hisses = g_str_has_suffix(noun, "s") || g_str_has_suffix(noun, "ch");
    CountedNoun phrase;
    g_snprintf(phrase.text, sizeof phrase.text, "%" PRIu64 " %s%s", count, noun,
               count == 1 ? ""
               : hisses   ? "es"
                          : "s");
    return phrase;
}
