/* What Universal Dependencies says of every language: its tags and relations, which tag can head
 * which, and the usual relation between them. None of it is counted from a treebank. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "kernels/teach/abi.h"

const char *upos_name(uint8_t tag);
/* In any letter case, and by the older names that some tools write. NO_LABEL if there is none. */
uint8_t upos_named(const char *name);

/* Whether the name, up to any colon, is one of UD's relations. */
bool relation_is_universal(const char *name);

/* Both fill in TAG_PAIRS bytes: each pair's fit; and the place among `names` of its usual
 * relation, or NO_LABEL. */
void guideline_fits(uint8_t *fits);
void guideline_relations(const char *const *names, uint8_t *relations);
