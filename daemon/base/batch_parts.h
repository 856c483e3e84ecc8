/* Batches put together from others. Each part of a batch was one request's text, and keeps what
 * depends on that: its source, its documents' keys and its fingerprint. So a model is the same
 * whether it takes some batches one by one or joined. */
#pragma once

#include "daemon/base/batch.h"

/* All of a batch that has no parts as one, with `origin`'s source, name, place and bytes. */
BatchPart batch_as_part(const Batch *batch, BatchPart origin);
/* Gives the batch that part, unless it has no sentences. */
void batch_set_origin(Batch *batch, BatchPart origin);

/* The batches' parts in order, with their words in the order in which a model would meet them.
 * Either all have links or none has. */
Batch *batch_join(Batch *const *batches, size_t count);

/* Some of a batch's sentences, from `first` on, and the part that they are to be. */
typedef struct {
    uint32_t first;
    BatchPart part;
} Excerpt;

/* A batch of those sentences, which holds no other word. */
Batch *batch_select(const Batch *batch, const Excerpt *excerpts, size_t count);
