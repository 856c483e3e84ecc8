/* The rules of a Link Grammar dictionary: for each symbol, its disjuncts and their costs. */
#pragma once

#include "client/output/export/disjuncts.h"

/* A symbol in capitals, which are all that a link's type may hold. */
typedef struct {
    char text[8];
} Code;

Code link_code(uint32_t symbol_count, uint32_t symbol);

/* Writes the left wall's rule, and one named RULE_PREFIX CODE ">" for each symbol that has a
 * disjunct. The class_id of the Entries is a symbol. Returns which symbols have a rule. */
bool *link_rules_write(FILE *file, const GPtrArray *names, const Disjuncts *disjuncts,
                       const GArray *entries);
