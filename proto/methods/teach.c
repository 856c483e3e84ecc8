/* Teaching a model tags, heads and relations from annotated sentences. */
#include "proto/methods/methods.h"

static const Field teach_fields[] = {
    TEXT_FIELDS,
    {.name = "upos",
     .type = FIELD_STRINGS,
     .summary = "for each sentence, its words' tags separated by spaces; `_` where one is unknown"},
    {.name = "heads", .type = FIELD_STRINGS, .summary = "likewise, from 1, with 0 for the root"},
    {.name = "relations", .type = FIELD_STRINGS, .summary = "likewise"},
    {.name = "places",
     .type = FIELD_STRINGS,
     .summary = "where each sentence comes from, for error messages"},
    {.name = "replace",
     .type = FIELD_BOOL,
     .summary = "drop what was taught before; otherwise the sentences are added to it, each in "
                "place of any with the same words"},
    {0},
};

static const Field suggest_fields[] = {
    {.name = "sentences",
     .type = FIELD_INTEGER,
     .minimum = 1,
     .maximum = 1000,
     .summary = "how many sentences; 20 unless `words` is given"},
    {.name = "words",
     .type = FIELD_INTEGER,
     .minimum = 1,
     .maximum = 20000,
     .summary = "stop once the sentences have this many words"},
    {0},
};

const Method teach_methods[] = {
    {.name = "teach",
     .kind = METHOD_JOB,
     .fields = teach_fields,
     .takes_text = true,
     .summary = "Learn tags, heads and relations from annotated sentences, on top of the classes",
     .returns = "the whole lesson's `sentences` and `tokens`, and of those the `tagged`, the "
                "`attached` and the `related`; `added` and `replaced` (sentences), `notes`"},
    {.name = "unteach",
     .kind = METHOD_JOB,
     .summary = "Drop all that was taught; `undo` brings it back",
     .returns = "`sentences`: how many the lesson had"},
    {.name = "suggest",
     .kind = METHOD_QUERY,
     .fields = suggest_fields,
     .summary = "List the corpus sentences that are most worth annotating next",
     .returns = "`sentences`, best first: each has `words` and, as far as the model was taught "
                "them, its guesses for `upos`, `heads` and `relations`"},
    {0},
};
