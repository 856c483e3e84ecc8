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
    {.name = "examples",
     .type = FIELD_INTEGER,
     .fallback = "3",
     .minimum = 0,
     .maximum = 100,
     .summary = "the most sentences to show for each sense"},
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
     .summary = "Show a word's class, and its senses",
     .returns =
         "`word`, `known`; its commonest `class` and that one's `path`, both nil if a user's "
         "classes leave it out; `senses`, the commonest first: each has `class`, `share` of "
         "the word's tokens, and `examples` with `sentence`, `place`, `source`, `line` and `text`"},
    {.name = "senses",
     .kind = METHOD_QUERY,
     .fields = FIELDS(PAGE_FIELDS(50), GRAMMAR_FIELD),
     .summary = "List the words that have several senses, commonest first",
     .returns = "`total`, `next`, `words`: each has `word`, `count`, and `senses` with `class` and "
                "`share`"},
    {.name = "tag",
     .kind = METHOD_QUERY,
     .fields = FIELDS(TEXT_FIELDS, REPLY_FORM_FIELDS, GRAMMAR_FIELD,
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
