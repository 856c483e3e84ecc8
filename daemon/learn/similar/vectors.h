/* Connector vectors: what a word or class links to. A dimension is a connector, such as `the-`.
 *
 * A weight is the square root of the connector's count, scaled for each vector and rounded to 8
 * bits. So every dot product is exact, and a cosine is the same on every device, whatever the ids
 * and the order of the sections. Vectors never change once made. */
#pragma once

#include "daemon/learn/model.h"

/* Sparse rows, one a symbol. A row's entries stand in no particular order, and may be none. */
typedef struct {
    uint32_t symbol_count, entry_count; /* connectors are below 2 * symbol_count */
    uint32_t *host_starts;              /* symbol_count + 1 offsets into the entries */
    Buffer *starts;                     /* the same */
    Buffer *connectors;                 /* uint an entry: CONNECTOR(symbol, is_right) */
    Buffer *weights;                    /* uchar an entry */
    float *host_inverse_norms;          /* one a symbol: it scales the row to length 1; or 0 */
    Buffer *inverse_norms;              /* the same */
} ConnectorVectors;

/* The vectors of the sections' heads. `substitutes`, a uint for each symbol of the pool, replaces
 * the symbols in connectors (not the heads), and may be NULL. All are below `symbol_count`. */
ConnectorVectors *vectors_new(Task *task, const SectionPool *sections, uint32_t symbol_count,
                              const Buffer *substitutes);
/* The same from distinct PAIR_KEY(head, connector)s with counts above 0. */
ConnectorVectors *vectors_from_counts(Task *task, const PairList *list, uint32_t symbol_count);
/* One head's vector as row 0. The pool's symbols are below `symbol_count`. */
ConnectorVectors *vector_of_head(Task *task, const SectionPool *sections, uint32_t head,
                                 uint32_t symbol_count);
ConnectorVectors *vectors_ref(const ConnectorVectors *vectors);
/* Gives up one reference. */
void vectors_free(ConnectorVectors *vectors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ConnectorVectors, vectors_free)

/* Of model_sections and model_class_sections, with their symbols. The model owns them. */
const ConnectorVectors *model_word_vectors(Task *task, Model *model);
const ConnectorVectors *model_class_vectors(Task *task, Model *model);

/* The cosine between every two of `count` symbols, over all dimensions: count x count floats by
 * rows, exactly symmetric, from 0 to 1. An empty vector has cosine 0, even with itself. */
Buffer *vectors_cosine_matrix(Task *task, const ConnectorVectors *vectors, const uint32_t *symbols,
                              uint32_t count);

/* At most `wanted` connectors (uint32_t): those in the most vectors first, then by the rank of
 * their word, the left one first. */
GArray *vectors_commonest_connectors(Task *task, const ConnectorVectors *vectors,
                                     const Counts *counts, uint32_t wanted);

/* The symbols' vectors of length 1, cut to the given distinct connectors and not scaled again:
 * count x connectors->len floats by rows, in host memory. The caller frees them. */
float *vectors_dense_rows(Task *task, const ConnectorVectors *vectors, const uint32_t *symbols,
                          uint32_t count, const GArray *connectors);

/* A uint for each connector: its place among the given ones, or NO_ID. */
Buffer *vectors_columns(Task *task, const ConnectorVectors *vectors, const GArray *connectors);

/* 1 / sqrt of each uint, or 0 for 0; on the host, since devices round these differently. The caller
 * frees them. */
float *inverse_norms_of(Task *task, const Buffer *squared_norms, uint32_t count);
