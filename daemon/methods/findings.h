/* What `tag`, `parse` or `score` has found of a text's tokens. It is all in host memory, and refers
 * to no model, so that the reply is made after the call has let go of its locks. */
#pragma once

#include "daemon/engine/call.h"

/* One of some names for each token. */
typedef struct {
    GPtrArray *names;
    uint32_t *numbers; /* places in `names`, or NO_ID; NULL if the tokens have no such labels */
} Labels;

/* A part that the method does not give is NULL. */
typedef struct {
    const uint32_t *sentence_starts; /* borrowed from the batch */
    Labels classes, tags, relations;
    uint32_t *heads; /* for each token, as in a reply; 0 in a sentence too long to parse */
    /* Links that lgd found itself, as in Parses. The heads are then yet to be worked out. */
    uint32_t *roots, *link_starts;
    GArray *links;
    bool is_graph; /* there are more links than the heads tell */
    float *surprises;
} Findings;

/* Findings with no parts, which the call owns and will answer with. */
Findings *call_start_findings(Call *call);

/* Copies the names. The numbers start as NO_ID. */
Labels labels_new(const char *const *names, uint32_t name_count, uint32_t token_count);
