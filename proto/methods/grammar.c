/* Learning, and reading the pairs, sections and parses that come of it. */
#include <stdint.h>

#include "proto/methods/methods.h"

/* clang-format off */
#define CLUSTER_FIELDS \
    {.name = "classes", .type = FIELD_INTEGER, .fallback = "50", .minimum = 2, .maximum = 2048, \
     .summary = "the most classes to make"}, \
    {.name = "recipe", .type = FIELD_STRING, .fallback = "context", \
     .choices = "context|exchange|cosine", \
     .summary = "classes, links, a context model and senses; the quick one, with classes and " \
                "links alone; or the plain cosine-and-MI loop"}, \
    {.name = "parser", .type = FIELD_STRING, .fallback = "planar", .choices = "planar|mst|tmfg", \
     .summary = "the parser whose links make the sections"}, \
    {.name = "distance_weight", .type = FIELD_NUMBER, .fallback = "4", .minimum = 0, .maximum = 32, \
     .summary = "bits of MI that a link loses as its length doubles (cosine recipe)"}, \
    {.name = "fresh", .type = FIELD_BOOL, \
     .summary = "do not go on from the classes that stand, nor keep their names"}, \
    {.name = "seed", .type = FIELD_INTEGER, .fallback = "0", .minimum = 0, .maximum = UINT32_MAX, \
     .summary = "for the random choices; each seed gives somewhat different classes"}

#define CLASSES_FIELD \
    {.name = "classes", .type = FIELD_BOOL, \
     .summary = "after substitution: a name is a class, and a word stands for its class"}
/* clang-format on */

static const Field learn_fields[] = {
    CLUSTER_FIELDS,
    {.name = "rounds",
     .type = FIELD_INTEGER,
     .fallback = "10",
     .minimum = 1,
     .maximum = 1000,
     .summary = "the most rounds to run"},
    {.name = "effort",
     .type = FIELD_STRING,
     .fallback = "auto",
     .choices = "auto|full",
     .summary = "auto is full on a GPU, and bounds the context model's work on a CPU"},
    {.name = "no_head_bias", .type = FIELD_BOOL, .summary = "do not prefer content words as heads"},
    {.name = "keep_classes",
     .type = FIELD_BOOL,
     .summary = "learn only the links, for the classes that the model has"},
    {0},
};

static const Field substitute_fields[] = {
    {.name = "words",
     .type = FIELD_STRINGS,
     .summary = "the words to replace; without them, the proposed classes are applied"},
    {.name = "names", .type = FIELD_STRINGS, .summary = "each word's class"},
    {.name = "complete",
     .type = FIELD_BOOL,
     .summary = "give the words that are not listed the class that fits them best"},
    {0},
};

static const Field pair_fields[] = {
    {.name = "left", .type = FIELD_STRING, .required = true, .summary = "the earlier word"},
    {.name = "right", .type = FIELD_STRING, .required = true, .summary = "the later word"},
    CLASSES_FIELD,
    GRAMMAR_FIELD,
    {0},
};

static const Field sections_fields[] = {
    {.name = "word", .type = FIELD_STRING, .required = true, .summary = "the sections' head"},
    CLASSES_FIELD,
    PAGE_FIELDS(20),
    GRAMMAR_FIELD,
    {0},
};

static const Field parse_fields[] = {
    TEXT_FIELDS,
    REPLY_FORM_FIELDS,
    {.name = "parser",
     .type = FIELD_STRING,
     .fallback = "planar",
     .choices = "planar|mst|tmfg",
     .summary = "a tree without crossing links, any tree, or a triangulated graph"},
    {.name = "distance_weight",
     .type = FIELD_NUMBER,
     .minimum = 0,
     .maximum = 32,
     .summary = "score links by the words' MI, less this many bits as their length doubles, and "
                "not by what was learned"},
    {.name = "untaught",
     .type = FIELD_BOOL,
     .summary = "give the links that lgd found itself, and nothing that was taught"},
    GRAMMAR_FIELD,
    {0},
};

const Method grammar_methods[] = {
    {.name = "learn",
     .kind = METHOD_JOB,
     .fields = learn_fields,
     .summary = "Learn classes, links and sections, in rounds, while they pay",
     .returns = "`rounds` (as `rounds` gives them; each is also an event), `classes`, `sections`, "
                "`class_sections`, `entropy`, `long_sentences` (left unparsed), `stopped` (why), "
                "`notes`"},
    {.name = "rounds",
     .kind = METHOD_QUERY,
     .fields = FIELDS(GRAMMAR_FIELD),
     .summary = "Show the rounds of the last `learn`",
     .returns = "`rounds`: each has `round`, `classes`, `words_moved`, `class_sections`, `entropy` "
                "(bits a token), `seconds`, `words_with_senses` and `surprise` (the context "
                "model's bits a held-out word; nil if the round did not measure it)"},
    {.name = "cluster",
     .kind = METHOD_JOB,
     .fields = FIELDS(CLUSTER_FIELDS),
     .summary = "Run one clustering round, and propose classes",
     .returns = "`classes`, `words_moved`, `notes`, `proposal`: each has `class`, `size`, `count`, "
                "`path` and its commonest `words`"},
    {.name = "substitute",
     .kind = METHOD_JOB,
     .fields = substitute_fields,
     .summary = "Substitute the proposed classes, or given ones, into the pairs and sections",
     .returns = "`classes`, `words_changed`, `pairs_before`, `pairs_after`, `pairs_merged`, "
                "`pair_total`, `sections_before`, `sections_after`, `sections_merged`, "
                "`section_total`; for given classes also `unknown_words`, `unknown` (the first 20) "
                "and `notes`"},
    {.name = "undo",
     .kind = METHOD_CHANGE,
     .summary = "Return to the grammar before the last `substitute`, `learn` or `teach`",
     .returns = "`undone`: true"},
    {.name = "pair",
     .kind = METHOD_QUERY,
     .fields = pair_fields,
     .summary = "Show an ordered pair's count and mutual information",
     .returns = "`left`, `right`, `count`, `mi` (nil for a pair never seen), and the marginals "
                "`left_total`, `right_total` and `pair_total`"},
    {.name = "sections",
     .kind = METHOD_QUERY,
     .fields = sections_fields,
     .summary = "List a word's sections, commonest first",
     .returns =
         "`word`, `total`, `next`, `sections`: each has `section`, `connectors` (in sentence "
         "order) and `count`; with `classes` also `gloss`, in which each class's commonest word "
         "stands for it"},
    {.name = "parse",
     .kind = METHOD_QUERY,
     .fields = parse_fields,
     .takes_text = true,
     .summary = "Parse text, without adding it to the model",
     .returns = "`too_long`, `cut_sentences`, `sentences`: each has what `tag` gives, `links` "
                "(pairs of places "
                "from 1), `heads` (0 for the root; nil if too long) and `too_long`; after `teach` "
                "also `upos` and, from the `planar` parser, `relations`"},
    {0},
};
