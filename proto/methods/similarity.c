/* The methods that compare words: by their connectors, and by the documents that they share. */
#include "proto/methods/methods.h"

/* clang-format off */
#define WORD_FIELD(field_name, field_summary) \
    {.name = (field_name), .type = FIELD_STRING, .required = true, .summary = (field_summary)}
#define THRESHOLD_FIELD \
    {.name = "threshold", .type = FIELD_NUMBER, .fallback = "0", .minimum = 0, .maximum = 1, \
     .summary = "the least cosine of a neighbour"}
#define MIN_COUNT_FIELD(field_summary) \
    {.name = "min_count", .type = FIELD_INTEGER, .fallback = "1", .minimum = 1, \
     .maximum = 4294967295.0, .summary = (field_summary)}
#define WORD_LIST_FIELD(field_name, field_summary) \
    {.name = (field_name), .type = FIELD_STRINGS, .required = true, .minimum = 1, \
     .maximum = 1000000, .summary = (field_summary)}
/* clang-format on */

static const Field similar_fields[] = {
    WORD_FIELD("word", "the word whose neighbours are wanted"),
    THRESHOLD_FIELD,
    MIN_COUNT_FIELD("leave out words that occur less often"),
    PAGE_FIELDS(20),
    GRAMMAR_FIELD,
    {0},
};

static const Field neighbours_fields[] = {
    {.name = "top",
     .type = FIELD_INTEGER,
     .minimum = 1,
     .maximum = 1000000,
     .summary = "neighbours of each word; by default 10, or all that reach a threshold above 0"},
    THRESHOLD_FIELD,
    {.name = "size",
     .type = FIELD_INTEGER,
     .minimum = 1,
     .maximum = 4294967295.0,
     .summary = "compare only this many of the commonest words; by default all"},
    MIN_COUNT_FIELD("leave out words that occur less often"),
    PAGE_FIELDS(1000),
    GRAMMAR_FIELD,
    {0},
};

static const Field why_fields[] = {
    WORD_FIELD("word", "a word"),
    WORD_FIELD("other", "the word to compare it with"),
    PAGE_FIELDS(20),
    GRAMMAR_FIELD,
    {0},
};

static const Field cooccur_fields[] = {
    WORD_FIELD("word", "a word"),
    WORD_FIELD("other", "another word"),
    {0},
};

static const Field partners_fields[] = {
    WORD_FIELD("word", "the word whose partners are wanted"),
    {.name = "measure",
     .type = FIELD_STRING,
     .choices = "both|jaccard|phi",
     .fallback = "phi",
     .summary = "what ranks the partners"},
    MIN_COUNT_FIELD("the fewest documents that a partner shares"),
    PAGE_FIELDS(20),
    {0},
};

static const Field matrix_fields[] = {
    WORD_LIST_FIELD("rows", "a word for each row"),
    WORD_LIST_FIELD("columns", "a word for each column"),
    {.name = "measure",
     .type = FIELD_STRING,
     .choices = "both|jaccard|phi",
     .fallback = "both",
     .summary = "what the cells hold"},
    {.name = "allow_unknown",
     .type = FIELD_BOOL,
     .summary = "take an unknown word as one that is in no document, not as an error"},
    PAGE_FIELDS(100000),
    {0},
};

const Method similarity_methods[] = {
    {.name = "similar",
     .kind = METHOD_QUERY,
     .summary = "the words that link as a word does, by the cosine of their connector vectors",
     .fields = similar_fields,
     .returns = "`word`, `total`, `next`, and `similar`: `{word, cosine, count}`, nearest first"},
    {.name = "neighbours",
     .kind = METHOD_QUERY,
     .summary = "the similar words of every word, commonest first",
     .fields = neighbours_fields,
     .returns = "`total`, `next`, the model's `version`, and `words`: `{word, similar, cosines}`, "
                "the last two being parallel lists. A page ends early once it holds 1,000,000 "
                "neighbours"},
    {.name = "why",
     .kind = METHOD_QUERY,
     .summary = "the connectors and spelling features that two words share",
     .fields = why_fields,
     .returns = "`word`, `other`, `cosine`, `class` and `other_class` (nil without one), "
                "`features`, `total`, `next`, and `connectors`: `{connector, share}`, where the "
                "shares of the cosine add up to 1"},
    {.name = "cooccur",
     .kind = METHOD_QUERY,
     .summary = "how many documents hold two words",
     .fields = cooccur_fields,
     .returns = "`word`, `other`, `both`, `jaccard`, `phi` (nil if a word is in all documents or "
                "none), `word_documents`, `other_documents`, `documents`"},
    {.name = "cooccur_partners",
     .kind = METHOD_QUERY,
     .summary = "the words that share documents with a word",
     .fields = partners_fields,
     .returns = "`word`, `word_documents`, `documents`, `total`, `next`, and `partners`: "
                "`{word, both, jaccard, phi, documents}`, best first"},
    {.name = "cooccur_matrix",
     .kind = METHOD_QUERY,
     .summary = "the co-occurrence of every word of one list with every word of another",
     .fields = matrix_fields,
     .returns = "`documents`, `total`, `next`, the model's `version`, and `rows`: `{word, cells}`. "
                "A page holds at most 4,000,000 cells"},
    {0},
};
