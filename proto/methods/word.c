/* Reading the vocabulary, collocations and examples. */
#include "proto/methods/methods.h"

static const Field vocab_fields[] = {
    {.name = "class", .type = FIELD_STRING, .summary = "only this class's words"},
    {.name = "prefix", .type = FIELD_STRING, .summary = "only words that start with this"},
    {.name = "min_count",
     .type = FIELD_INTEGER,
     .fallback = "1",
     .minimum = 1,
     .maximum = 1e15,
     .summary = "only words seen this often"},
    PAGE_FIELDS(50),
    {0},
};

static const Field colloc_fields[] = {
    {.name = "word", .type = FIELD_STRING, .summary = "the word; without one, the whole corpus"},
    {.name = "measure",
     .type = FIELD_STRING,
     .fallback = "logdice",
     .choices = "mi|log-likelihood|logdice",
     .summary = "what to rank by"},
    {.name = "side",
     .type = FIELD_STRING,
     .fallback = "both",
     .choices = "left|right|both",
     .summary = "where the word's partners stand"},
    {.name = "min_count",
     .type = FIELD_INTEGER,
     .fallback = "1",
     .minimum = 1,
     .maximum = 1e15,
     .summary = "only pairs seen this often"},
    {.name = "attracted",
     .type = FIELD_BOOL,
     .summary = "only pairs seen more often than chance (log-likelihood has no sign)"},
    {.name = "span",
     .type = FIELD_INTEGER,
     .minimum = 1,
     .maximum = 32,
     .summary = "count the pairs up to this many words apart, and rank them by their words' "
                "frequencies, as other tools do"},
    {.name = "words_only", .type = FIELD_BOOL, .summary = "leave out punctuation and numbers"},
    PAGE_FIELDS(20),
    {0},
};

static const Field pairs_fields[] = {
    {.name = "left",
     .type = FIELD_STRINGS,
     .required = true,
     .summary = "each pair's earlier word"},
    {.name = "right", .type = FIELD_STRINGS, .required = true, .summary = "each pair's later word"},
    {0},
};

static const Field examples_fields[] = {
    {.name = "word", .type = FIELD_STRING, .summary = "the word; without one, any sentence"},
    {.name = "right", .type = FIELD_STRING, .summary = "a word that follows it within the window"},
    {.name = "min_words",
     .type = FIELD_INTEGER,
     .fallback = "1",
     .minimum = 1,
     .maximum = 4e9,
     .summary = "only sentences this long"},
    {.name = "max_words",
     .type = FIELD_INTEGER,
     .minimum = 1,
     .maximum = 4e9,
     .summary = "only sentences this short"},
    PAGE_FIELDS(10),
    {0},
};

const Method word_methods[] = {
    {.name = "vocab",
     .kind = METHOD_QUERY,
     .fields = vocab_fields,
     .summary = "List the words, commonest first",
     .returns = "`total`, `next`, `words`: each has `word` (its usual spelling), `folded`, `count` "
                "and `class`"},
    {.name = "colloc",
     .kind = METHOD_QUERY,
     .fields = colloc_fields,
     .summary = "List a word's collocations, or the whole corpus's",
     .returns =
         "`total`, `next`, `measure`, `collocations`: each has `left`, `right`, `count`, "
         "`score` (what it is ranked by); `mi`, `log_likelihood` and `logdice`, by the margins "
         "of the model's pair table; `left_count`, `right_count`; and `word_mi`, "
         "`word_log_likelihood` and `word_logdice`, by those. `span`, if it was given"},
    {.name = "pairs",
     .kind = METHOD_QUERY,
     .fields = pairs_fields,
     .summary = "Look up many pairs' counts and mutual information at once",
     .returns = "`pairs`, in order: each has `left`, `right`, `count`, `mi`, and `known` (false if "
                "either word is not in the model)"},
    {.name = "examples",
     .kind = METHOD_QUERY,
     .fields = examples_fields,
     .summary = "List corpus sentences that show a word or a pair",
     .returns =
         "`total`, `next`, `examples`: each has `sentence` (its number in the corpus), "
         "`source` and `line` (as in `search`), "
         "`text`, `words`, and `matches` (places from 1). A sentence of over 1,000 words is cut to "
         "those around its first match, and also has `sentence_words` and `first_word`"},
    {0},
};
