/* A corpus file in any format, as the plain text that the daemon splits. */
#pragma once

#include "client/input/formats/shape.h"
#include "proto/wire/unpack.h"

typedef struct {
    TextFile *file;
    /* How the daemon must read the text. */
    bool tokenized;
    const char *document;
    bool has_links; /* each line is its words, a tab, and its links */

    GArray *places; /* RecordPlace of all that is read, for the reader to use up; NULL for text */

    /* Private. */
    const Value *options;
    Shape shape;
    Reading reading;
    void *reader;
    bool started, ended, watches_markup, has_odd_entities;
    uint64_t size; /* of the text that has been watched */
} CorpusText;

/* Takes the file over. `options` holds the command's flags, and must outlive the text. With
 * `prompt`, the format is told from what has come, where it might otherwise wait for more. Close it
 * after a failure too. */
bool corpus_text_open(CorpusText *text, TextFile *file, const Value *options, bool prompt,
                      Error *error);
void corpus_text_close(CorpusText *text);

/* Before any read: has the file read as plain text, whatever its format. */
void corpus_text_read_as_it_stands(CorpusText *text);

/* Appends some more of the text. False at the end, or on an error. */
bool corpus_text_read(CorpusText *text, GString *buffer, Error *error);
