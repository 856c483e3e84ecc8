/* Reading the word classes. */
#include "proto/methods/methods.h"

static const Field classes_fields[] = {
    {.name = "words",
     .type = FIELD_INTEGER,
     .fallback = "10",
     .minimum = 0,
     .maximum = 100000,
     .summary = "how many of each class's commonest words to show"},
    {.name = "groups",
     .type = FIELD_INTEGER,
     .minimum = 1,
     .maximum = 1000000,
     .summary = "merge the classes along their tree into this many coarser ones"},
    PAGE_FIELDS(2048),
    GRAMMAR_FIELD,
    {0},
};

static const Field class_fields[] = {
    {.name = "word", .type = FIELD_STRING, .required = true, .summary = "the word"},
    {.name = "guess",
     .type = FIELD_BOOL,
     .summary = "class an unknown word by its spelling, where it would be an error"},
    GRAMMAR_FIELD,
    {0},
};

const Method class_methods[] = {
    {.name = "classes",
     .kind = METHOD_QUERY,
     .fields = classes_fields,
     .summary = "List the word classes",
     .returns = "`total`, `next`, `classes`: each has `class`, `size` (words), `count` (tokens), "
                "`path` (in the merge tree) and its commonest `words`"},
    {.name = "class",
     .kind = METHOD_QUERY,
     .fields = class_fields,
     .summary = "Show a word's class",
     .returns = "`word`, `known`, `class` and `path`; both nil if a user's classes leave it out"},
    {.name = "tag",
     .kind = METHOD_QUERY,
     .fields = FIELDS(TEXT_FIELDS, NO_OFFSETS_FIELD, GRAMMAR_FIELD,
                      {.name = "untaught",
                       .type = FIELD_BOOL,
                       .summary = "give only the classes, and not the tags that were taught"}),
     .takes_text = true,
     .summary = "Give each word of a text its class, and its tag if the model was taught",
     .returns = "`cut_sentences`, as in `submit`, and `sentences`: each has its `line` (from 1), "
                "`words`, their `offsets` (start and end in `text`, in characters from 0), "
                "`classes` and, after `teach`, `upos`"},
    {0},
};
