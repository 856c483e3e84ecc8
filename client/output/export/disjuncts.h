/* Turns class sections into the disjuncts of a Link Grammar dictionary.
 *
 * A link's type can name the classes at both its ends, or only the left or the right one. Naming
 * one merges sections that differ in the other, so the grammar covers more text. Every parse that
 * the sections came from stays possible. */
#pragma once

#include "client/output/export/export.h"

typedef enum { LINK_TYPES_BOTH, LINK_TYPES_RIGHT, LINK_TYPES_LEFT, LINK_TYPES_AUTO } LinkTypes;
extern const char *const link_types_names[LINK_TYPES_AUTO + 1];

typedef struct {
    LinkTypes link_types; /* never LINK_TYPES_AUTO */
    /* SectionRows by head, then falling count. A connector whose other end the link's type does not
     * name holds the head's own symbol. */
    GPtrArray *rows;
    uint64_t distinct;            /* before the cap */
    uint64_t tokens, tokens_kept; /* the counts' sum, before and after it */
} Disjuncts;

/* Reads the snapshot's sections. `cap` is the most disjuncts to keep, or 0 for all. */
Disjuncts *disjuncts_read(Snapshot *snapshot, LinkTypes link_types, uint64_t cap);
void disjuncts_free(Disjuncts *disjuncts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Disjuncts, disjuncts_free)
