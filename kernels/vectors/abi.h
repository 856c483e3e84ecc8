/* What the host and the kernels agree on about dense word vectors. */
#pragma once

/* A work-item of the sparse product sums this many neighbouring columns. */
#define CHUNK_FLOATS 16u
