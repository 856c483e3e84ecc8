/* What a valence model believes of links before it has seen any. `content_heads` is the bias toward
 * content words as heads. */
#pragma once

#include "daemon/learn/links/traits.h"

/* Factors on the model's links and roots, by their tags: VALENCE_SIZE of them (g_free it). */
double *prior_by_tags(const Traits *traits, bool content_heads);

/* What a link gains by where its words stand. */
PlacePrior prior_by_places(const Traits *traits, bool content_heads);
