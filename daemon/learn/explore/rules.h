/* The grammar as rules: what the tokens of each class do in the corpus's trees, and how often.
 * kernels/explore/abi.h has the kinds of fact. */
#pragma once

#include "daemon/learn/explore/analysed.h"

/* A rule holds for at least one in so many of its class's tokens. */
enum { RAREST_RULE = 1000 };

/* Rule, by class, then by kind, then the commonest first. So a class that has any opens with its
 * FACT_TOKEN. It is derived data. */
const GArray *model_rules(Task *task, Model *model);
