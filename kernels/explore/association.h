/* The choices of a collocation query, shared by the host and the kernels. */
#pragma once

#define MEASURE_MI 0u
#define MEASURE_LOG_LIKELIHOOD 1u
#define MEASURE_LOG_DICE 2u

#define SIDE_LEFT 1u
#define SIDE_RIGHT 2u
