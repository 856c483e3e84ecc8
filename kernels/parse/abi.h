/* What the parsers' kernels and their launcher agree on. */
#pragma once

#define PARSE_GROUP 128u
#define SCORER_LANES 32u
#define MOST_TEAMS 32u

/* The ints of working memory for a sentence. */
#define MST_TABLE(length) ((length) + 3)
#define PLANAR_TABLE(length) ((length) * ((length) + 1))
#define TMFG_TABLE(length) ((length) * ((length) + 4) + 4)
