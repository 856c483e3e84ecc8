/* The vocabulary's TMFG by its definition: every step tries every node in every face. */
#pragma once

#include "tests/reference/parsers.h"

/* The links in the order in which they are made, as uint32_t. */
GArray *reference_graph(Square square);
