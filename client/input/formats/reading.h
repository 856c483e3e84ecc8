/* What a format's reader is given, and how it hands over the text that it finds. */
#pragma once

#include "client/input/text_file.h"

/* How much of a file's start is looked at to tell its format and layout. */
enum { SAMPLE_BYTES = 1 << 16 };
/* A record, a row or a tag is held in memory whole. */
enum { LARGEST_RECORD_MIB = 256 };

/* Where in the file a line of the text, or a part of a line, stood. */
typedef struct {
    uint64_t end; /* in the text */
    uint64_t first_line, last_line;
} RecordPlace;

typedef struct {
    TextFile *file;
    const char *field; /* --text-field, or NULL */
    bool tokenized, lines_are_sentences, record_is_document, wants_links;
    bool strips_tags, skips_bad_records, replaces_nuls;

    GString *text;
    GArray *places;
    RecordPlace last_place;
    uint64_t skipped_records, first_skipped_line, half_characters, replaced_nuls;
    uint64_t empty_records, first_empty_line;
    bool has_counted_code;
} Reading;

typedef struct {
    const char *names;      /* for --input-format, between spaces */
    const char *title;      /* for messages */
    const char *extensions; /* between spaces */
    bool is_tokenized;      /* it gives a sentence a line, in words */
    bool has_records;       /* each of which is a document */
    bool has_links;
    /* `open` and `close` may be NULL. `read` takes one step, which need not add text; it returns
     * false at the end, or on an error. */
    void *(*open)(Reading *reading, Error *error);
    bool (*read)(Reading *reading, void *reader, Error *error);
    void (*close)(void *reader);
} InputFormat;

/* Adds text as it is. */
void reading_add(Reading *reading, const char *text, size_t size, uint64_t first_line,
                 uint64_t last_line);
/* Adds a line and its end, less any tags that are to be stripped. */
void reading_add_line(Reading *reading, const char *text, uint64_t line);
/* Adds a record's text. With `spans_lines`, its lines are the file's from `line` on. */
void reading_add_record(Reading *reading, const char *text, uint64_t line, bool spans_lines);

/* Counts the record at this line as skipped and returns true, if the user has asked for that. Else
 * it sets the error. */
bool reading_refuse_record(Reading *reading, uint64_t line, Error *error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* A warning about the file. Among many files, only the first few get each kind. */
void reading_notice(const Reading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The place of a word in a list of words between spaces, from 0, or -1. ASCII case is ignored. */
int word_list_find(const char *list, const char *word, size_t length);
bool word_list_has(const char *list, const char *word);

/* Whether a regular expression matches the first `size` bytes. `pattern` must be a constant. */
bool pattern_matches(const char *pattern, const char *text, size_t size);
