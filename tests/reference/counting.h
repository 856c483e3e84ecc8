/* Counting the slow, obvious way: tables of strings. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A string -> a count, as GSIZE_TO_POINTER. */
GHashTable *tally_new(void);
void tally_add(GHashTable *tally, const char *key, size_t count);
size_t tally_of(GHashTable *tally, const char *key);
size_t tally_total(GHashTable *tally);
/* A key whose counts differ, or NULL. */
const char *tally_difference(GHashTable *one, GHashTable *other);

/* Adds "left right", "left *" and "* right" for the pairs of one sentence. */
void reference_count_pairs(GHashTable *pairs, GHashTable *marginals, const uint32_t *words,
                           uint32_t length, uint32_t window);

/* Adds "left right" for neighbours, and for the boundary at either end. */
void reference_count_bigrams(GHashTable *bigrams, const uint32_t *words, uint32_t length,
                             uint32_t boundary);

/* Adds "head: a- b+" for each word. `links` holds left << 16 | right. */
void reference_count_sections(GHashTable *sections, const uint32_t *words, uint32_t length,
                              const uint32_t *links, uint32_t link_count);
