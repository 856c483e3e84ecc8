/* The method table. Each method's name, summary, fields, defaults and ranges stand here once, and
 * drive validation, dispatch, lgctl's flags and help, `describe` and the protocol reference. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { PROTOCOL_VERSION = 1 };

typedef enum {
    FIELD_BOOL, /* false unless given */
    FIELD_INTEGER,
    FIELD_NUMBER,
    FIELD_STRING,
    FIELD_STRINGS, /* an array of strings */
    FIELD_BYTES,   /* bin, or a string */
} FieldType;

typedef struct {
    const char *name; /* NULL ends a list. lgctl's flag is the name with - for _ */
    FieldType type;
    const char *summary;
    bool required;
    const char *fallback;    /* the default, as a user would type it; NULL for none */
    double minimum, maximum; /* of a number, or of a length; both 0 for no range */
    const char *choices;     /* "planar|mst|tmfg" */
} Field;

typedef enum {
    METHOD_INSTANT, /* answered by the loop, whatever the device is doing */
    METHOD_QUERY,   /* reads a model on the device, between a job's steps */
    METHOD_CHANGE,  /* changes a model in one step; counts once for one request id */
    METHOD_JOB,     /* a long change that can be listed, awaited and cancelled */
} MethodKind;

typedef struct {
    const char *name; /* NULL ends a list */
    MethodKind kind;
    const char *summary;
    const Field *fields; /* may be NULL */
    const char *returns; /* the result's keys, in Markdown, for the reference */
    bool takes_text;     /* has TEXT_FIELDS: the daemon splits the text before the handler runs */
} Method;

/* clang-format off */
#define TEXT_FIELDS \
    {.name = "text", .type = FIELD_BYTES, .required = true, .summary = "UTF-8 text"}, \
    {.name = "tokenized", .type = FIELD_BOOL, \
     .summary = "one sentence a line, words separated by white space"}, \
    {.name = "document", .type = FIELD_STRING, .choices = "line|paragraph|file", \
     .summary = "what one document is, which no sentence spans; by default a line of tokenized " \
                "text, a paragraph of prose"}

/* For the queries that answer for each word of a text. */
#define REPLY_FORM_FIELDS \
    {.name = "no_offsets", .type = FIELD_BOOL, .fallback = "false", \
     .summary = "leave the words' offsets out"}, \
    {.name = "packed", .type = FIELD_BOOL, \
     .summary = "give [packed arrays](#packed-results) in place of `sentences`"}

/* What a model splits its text by. */
#define TEXT_RULES_FIELDS \
    {.name = "language", .type = FIELD_STRING, .maximum = 64, \
     .summary = "the text's language, as in `tr`: for its case, abbreviations and elision"}, \
    {.name = "letters", .type = FIELD_STRING, .maximum = 256, \
     .summary = "marks that count as letters, as in `:'`"}, \
    {.name = "abbreviations", .type = FIELD_STRING, .maximum = 1 << 16, \
     .summary = "words whose full stop ends no sentence, as in `np.,tzw.`"}, \
    {.name = "elision", .type = FIELD_STRING, .maximum = 1 << 12, \
     .summary = "words that come off the next at an apostrophe, as in `l,d,qu`"}, \
    {.name = "rules_version", .type = FIELD_INTEGER, .minimum = 1, .maximum = 2, \
     .summary = "1 splits text as release 1.0.0 did, to merge with its models (default: 2)"}

/* A paged result holds `total`, and `next`: the next page's offset, or nil on the last. */
#define PAGE_FIELDS(default_limit) \
    {.name = "limit", .type = FIELD_INTEGER, .fallback = #default_limit, .minimum = 1, \
     .maximum = 100000, .summary = "rows on a page"}, \
    {.name = "offset", .type = FIELD_INTEGER, .fallback = "0", .minimum = 0, \
     .maximum = 4294967295.0, .summary = "rows to skip"}

/* A query with this field answers by one grammar, and its result holds that one's id as `grammar`. */
#define GRAMMAR_FIELD \
    {.name = "grammar", .type = FIELD_STRING, \
     .summary = "answer by this kept grammar, and not by the current one"}
#define NO_GRAMMAR "none" /* in place of an id: nothing learned */

#define TIMEOUT_FIELD \
    {.name = "timeout_ms", .type = FIELD_INTEGER, .fallback = "10000", .minimum = 0, \
     .maximum = 600000, .summary = "how long to wait at most"}

#define FIELDS(...) (const Field[]){__VA_ARGS__, {0}}
/* clang-format on */

/* One list a topic, each in proto/methods/TOPIC.c. */
extern const Method service_methods[], corpus_methods[], grammar_methods[], grammars_methods[],
    class_methods[], similarity_methods[], word_methods[], reading_methods[], graph_methods[],
    export_methods[], shard_methods[], sources_methods[], teach_methods[], context_methods[],
    edits_methods[];

/* Every method in turn, then NULL. */
const Method *method_at(size_t index);
const Method *method_named(const char *name);
