/* A corpus file in any format, as the plain text that the daemon splits. */
#pragma once

#include "client/input/text_file.h"
#include "proto/wire/unpack.h"

/* Where in the file a record of the text stood. */
typedef struct {
    uint64_t end; /* in the text */
    uint64_t first_line, last_line;
} RecordPlace;

typedef struct Treebank Treebank;

typedef struct {
    TextFile *file;
    /* How the daemon must read the text. */
    bool tokenized;
    const char *document;
    bool has_links; /* each line is its words, a tab, and its links */

    GArray *places; /* RecordPlace of each record read, for the reader to use up; NULL for text */

    /* Private. */
    Treebank *treebank;
    const char *text_field;
    bool record_is_document, warned;
    uint64_t size;
} CorpusText;

/* `options` holds the command's flags, and must outlive the text. With `prompt`, the format is told
 * from the first read, where it might otherwise wait for more. Close it after a failure too. */
bool corpus_text_open(CorpusText *text, const char *path, const Value *options, bool prompt,
                      Error *error);
void corpus_text_close(CorpusText *text);

/* Appends some more of the text. False at the end, or on an error. */
bool corpus_text_read(CorpusText *text, GString *buffer, Error *error);
