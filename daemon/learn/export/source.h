/* What the tables of one snapshot are made from. Only this folder includes it. */
#pragma once

#include "daemon/learn/export/snapshot.h"

/* A symbol's place is its number in the tables: classes first, then words by rank. */
typedef struct {
    Task *task;
    Model *model;
    SnapshotOptions options;
    const Vocabulary *vocabulary;
    const Ranking *ranking;
    uint32_t place_count;
    uint32_t *symbols;       /* place -> the pools' symbol */
    uint32_t *places;        /* and back; NO_ID for a word that its class stands for */
    uint64_t *symbol_counts; /* by place */
    Buffer *device_places;
    uint32_t *form_places; /* by form; only for the tables of forms */
} Source;

/* Each form's place: by word, then by falling count, then by spelling. */
uint32_t *place_forms(const Source *source);

/* Each makes the table of its name, or NULL after failing the task. */
GBytes *table_word_names(const Source *source);
GBytes *table_word_counts(const Source *source);
GBytes *table_word_classes(const Source *source);
GBytes *table_senses(const Source *source);
GBytes *table_form_names(const Source *source);
GBytes *table_forms(const Source *source);
GBytes *table_class_names(const Source *source);
GBytes *table_class_paths(const Source *source);
GBytes *table_symbol_names(const Source *source);
GBytes *table_symbol_counts(const Source *source);

GBytes *table_pairs(const Source *source);
GBytes *table_left_totals(const Source *source);
GBytes *table_right_totals(const Source *source);
GBytes *table_sections(const Source *source);
GBytes *table_vector_columns(const Source *source);
GBytes *table_vectors(const Source *source);
