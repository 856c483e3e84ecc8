/* What the context model makes of sentences. */
#include <stdint.h>

#include "proto/methods/methods.h"

static const Field score_fields[] = {
    TEXT_FIELDS,
    REPLY_FORM_FIELDS,
    {.name = "sides",
     .type = FIELD_STRING,
     .fallback = "both",
     .choices = "both|left",
     .summary = "judge a word by its neighbours on both sides, which tells good sentences from bad "
                "ones best; or by those on its left alone, which gives a true probability"},
    GRAMMAR_FIELD,
    {0},
};

static const Field generate_fields[] = {
    {.name = "count",
     .type = FIELD_INTEGER,
     .fallback = "10",
     .minimum = 1,
     .maximum = 10000,
     .summary = "how many sentences to draw"},
    {.name = "seed",
     .type = FIELD_INTEGER,
     .fallback = "0",
     .minimum = 0,
     .maximum = UINT32_MAX,
     .summary = "one seed gives the same sentences from one grammar"},
    {.name = "max_words",
     .type = FIELD_INTEGER,
     .fallback = "30",
     .minimum = 1,
     .maximum = 256,
     .summary = "leave longer sentences out"},
    {.name = "temperature",
     .type = FIELD_NUMBER,
     .fallback = "0.8",
     .minimum = 0.1,
     .maximum = 2,
     .summary = "1 draws words by their probabilities; less favours the likelier ones"},
    GRAMMAR_FIELD,
    {0},
};

const Method context_methods[] = {
    {.name = "score",
     .kind = METHOD_QUERY,
     .fields = score_fields,
     .takes_text = true,
     .summary = "Tell how well-formed each sentence is, in bits: lower is likelier",
     .returns = "`cut_sentences`, `sentences`: each has `line`, `words`, `offsets`, `bits`, and "
                "`surprises`, which sum to them: one a word, and the last includes the ending's"},
    {.name = "generate",
     .kind = METHOD_QUERY,
     .fields = generate_fields,
     .summary = "Draw new sentences from the grammar",
     .returns = "`notes`, `sentences`: each has `words` and `text`"},
    {0},
};
