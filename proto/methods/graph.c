/* The method that draws one graph over the vocabulary. */
#include "proto/methods/methods.h"

static const Field graph_fields[] = {
    {.name = "size",
     .type = FIELD_INTEGER,
     .fallback = "200",
     .minimum = 1,
     .maximum = 50000,
     .summary = "how many of the commonest words or classes to take"},
    {.name = "nodes",
     .type = FIELD_STRING,
     .fallback = "words",
     .choices = "words|classes",
     .summary = "what the nodes are"},
    {.name = "weight",
     .type = FIELD_STRING,
     .fallback = "mi",
     .choices = "mi|cosine",
     .summary = "mi joins nodes that occur together, cosine those that are used alike"},
    GRAMMAR_FIELD,
    {0},
};

const Method graph_methods[] = {
    {.name = "graph",
     .kind = METHOD_QUERY,
     .summary = "join the commonest words, or the classes, in one planar graph (a TMFG)",
     .fields = graph_fields,
     .returns = "`weight`, as asked; `nodes`, commonest first: each one's `name`, `count` and, for "
                "a word that has one, `class`; `edges`: each one's `source` and `target` (places "
                "in `nodes`, from 0) and `weight` (nil for the MI of a pair never seen)"},
    {0},
};
