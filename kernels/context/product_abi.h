/* What the host and the kernels agree on about products of float matrices. */
#pragma once

/* Every side of every matrix is a multiple of this. */
#define SIDE_MULTIPLE 32u

/* The side of the square that a work-item takes in `by_vectors`, and a group in the others. */
#define VECTOR_TILE 32u
#define GROUP_TILE 128u

/* What happens to a sum before it is stored. */
#define FINISH_PLAIN 0u
#define FINISH_RECTIFY 1u /* a negative one becomes 0 */
#define FINISH_GATE 2u    /* it becomes 0 where the gate's cell is 0 */
