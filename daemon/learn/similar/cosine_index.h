/* Some vectors, arranged for the cosine between every two of them, over all dimensions.
 *
 * Connectors that many of the vectors hold form a dense matrix, which is multiplied by itself; each
 * of the others has a list of its holders. The sums are exact, so the split changes only the speed.
 * A vector's place is its position among the chosen symbols. */
#pragma once

#include "daemon/learn/similar/product.h"
#include "daemon/learn/similar/vectors.h"
#include "kernels/similar/cosine.h"

typedef struct {
    const ConnectorVectors *vectors; /* borrowed */
    uint32_t count, tiles;
    uint32_t column_count, list_count;
    uint64_t list_products; /* what the lists multiply for all pairs */
    Buffer *symbols;        /* uint a place */
    Buffer *inverse_norms;  /* float a row of the matrix */
    Buffer *roles;          /* see kernels/similar/index.cl */
    PackedMatrix *matrix;
    Buffer *list_starts, *lists; /* NULL if there are no lists */
} CosineIndex;

/* The share of the vectors that must hold a connector for a dense column to pay on this device. */
double cosine_dense_share(Task *task);

CosineIndex *cosine_index_new(Task *task, const ConnectorVectors *vectors, const uint32_t *symbols,
                              uint32_t count, double dense_share);
void cosine_index_free(CosineIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CosineIndex, cosine_index_free)

/* Room for the cosines of some places with all places. */
typedef struct {
    uint32_t room;         /* in rows */
    uint32_t rows;         /* how many places it holds now */
    uint32_t skipped_rows; /* of `cosines`, before the first of them */
    uint32_t rows_a_launch;
    Buffer *cosines; /* rows of matrix->rows millionths; 0 for a place with itself */
    Buffer *peaks;   /* see kernels/similar/select.h */
} CosineBlock;

/* As large as `wanted_rows` need and memory allows. */
CosineBlock *cosine_block_new(Task *task, const CosineIndex *index, uint32_t wanted_rows);
void cosine_block_free(CosineBlock *block);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CosineBlock, cosine_block_free)

/* Computes as many of the places from `first` up to `end` as fit: at least one. */
void cosine_block_fill(Task *task, CosineBlock *block, const CosineIndex *index, uint32_t first,
                       uint32_t end);

/* As vectors_cosine_matrix. */
Buffer *cosine_index_matrix(Task *task, const CosineIndex *index);

/* The vectors as a matrix alone: `columns` is a result of vectors_columns. */
PackedMatrix *vectors_pack(Task *task, const ConnectorVectors *vectors, const uint32_t *symbols,
                           uint32_t count, const Buffer *columns, uint32_t column_count);
