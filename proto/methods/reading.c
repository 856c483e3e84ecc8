/* Reading the corpus through its grammar: concordances, rules and word sketches. */
#include "proto/methods/methods.h"

static const Field search_fields[] = {
    {.name = "pattern",
     .type = FIELD_STRING,
     .required = true,
     .minimum = 1,
     .maximum = 1000,
     .summary = "words in any case; * for any word, or letters as in `walk*`; ? for one letter; "
                "`a|an`; `[CLASS]`; `run[CLASS]`; gaps as `{0,3}` or `...`; a backslash escapes"},
    {.name = "sort",
     .type = FIELD_STRING,
     .fallback = "text",
     .choices = "text|left|right|match|random",
     .summary = "the corpus's order; by the words before, after or from the match's start; or "
                "shuffled"},
    {.name = "sample",
     .type = FIELD_INTEGER,
     .minimum = 1,
     .maximum = 1000000,
     .summary = "list only so many hits, drawn at random"},
    {.name = "seed",
     .type = FIELD_INTEGER,
     .fallback = "0",
     .minimum = 0,
     .maximum = 4294967295.0,
     .summary = "one seed gives the same sample, or shuffle, of one corpus"},
    {.name = "count",
     .type = FIELD_BOOL,
     .summary = "list each distinct match once, with its count, the commonest first"},
    {.name = "context",
     .type = FIELD_INTEGER,
     .fallback = "8",
     .minimum = 0,
     .maximum = 256,
     .summary = "words of the sentence to show on each side"},
    PAGE_FIELDS(20),
    GRAMMAR_FIELD,
    {0},
};

static const Field rules_fields[] = {
    {.name = "class",
     .type = FIELD_STRING,
     .summary = "a class, or a word of it; without one, all classes, the commonest first"},
    {.name = "top",
     .type = FIELD_INTEGER,
     .minimum = 1,
     .maximum = 1000,
     .summary = "the most rules of each kind for a class (default: 3, or 8 for one class)"},
    {.name = "min_share",
     .type = FIELD_NUMBER,
     .fallback = "0.02",
     .minimum = 0.001,
     .maximum = 1,
     .summary = "only rules that hold for this share of a class's tokens"},
    PAGE_FIELDS(2048),
    GRAMMAR_FIELD,
    {0},
};

static const Field sketch_fields[] = {
    {.name = "word", .type = FIELD_STRING, .required = true, .summary = "the word"},
    {.name = "top",
     .type = FIELD_INTEGER,
     .fallback = "6",
     .minimum = 1,
     .maximum = 100000,
     .summary = "the most collocates in a group"},
    {.name = "sort",
     .type = FIELD_STRING,
     .fallback = "logdice",
     .choices = "logdice|count",
     .summary = "what to rank a group's collocates by"},
    {.name = "min_count",
     .type = FIELD_INTEGER,
     .fallback = "1",
     .minimum = 1,
     .maximum = 1e15,
     .summary = "only collocates linked this often"},
    PAGE_FIELDS(12),
    GRAMMAR_FIELD,
    {0},
};

const Method reading_methods[] = {
    {.name = "search",
     .kind = METHOD_QUERY,
     .fields = search_fields,
     .summary = "Show a concordance of words, wildcards, classes and gaps",
     .returns = "`count` (all hits), `total`, `next`, `notes`, `hits`: each has `source`, `line` "
                "(where its sentence starts; both nil if unknown), `sentence`, `place` (from 1), "
                "`left`, `match` and `right`. With `count`, `matches` instead: each has `match`, "
                "`count` and `share`"},
    {.name = "rules",
     .kind = METHOD_QUERY,
     .fields = rules_fields,
     .summary = "Show what each class takes and attaches to, with shares and examples",
     .returns =
         "`total`, `next`, `classes`: each has `class`, `count` (parsed tokens) and `words`; and "
         "their `rules`: each has `class`, `kind` (`takes`, `attaches`, `root` or `frame`), "
         "`side`, `other` (the class on that side), `relation` (if taught), `frame`, `gloss` "
         "(`other` or `frame` in words), `count`, `share`, `example` (with its linked words in "
         "brackets), its `words` and `matches` (places from 1), `source` and `line`"},
    {.name = "sketch",
     .kind = METHOD_QUERY,
     .fields = sketch_fields,
     .summary = "List the words that a word links to, by link and direction",
     .returns = "`word`, `count`, `total` and `next` (in groups), `collocates`: each has `group` "
                "(from 1), `role` (`head` or `dependent`), `side`, `class` or, if taught, "
                "`relation`, `group_count`, `word`, `count` and `logdice`"},
    {0},
};
