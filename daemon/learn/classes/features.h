/* Numbers the values of the spelling features: each gets a row of the feature table. */
#pragma once

#include "daemon/learn/classes/spelling.h"

typedef struct FeatureIndex FeatureIndex;

/* A value gets a row if two or more of the words have it. Where those rows would outgrow the
 * table for `class_count` classes, only the commoner values do. `keys` are spelling_keys' for each
 * word; `rows` receives FEATURE_COUNT for each, with NO_ID for the relatives. */
FeatureIndex *feature_index_new(const uint64_t *keys, uint32_t word_count, uint32_t class_count,
                                uint32_t *rows);
void feature_index_free(FeatureIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FeatureIndex, feature_index_free)

uint32_t feature_index_row_count(const FeatureIndex *index);

/* The FEATURE_COUNT rows of one more word. */
void feature_index_find(const FeatureIndex *index, const uint64_t *keys, uint32_t *rows);
