/* The formats, and which of them a file has. */
#pragma once

#include "client/input/formats/reading.h"
#include "proto/wire/unpack.h"

extern const InputFormat text_format, tags_format, tagged_format, wikitext_format, gutenberg_format,
    subtitles_format, json_format, csv_format, tsv_format, table_format, html_format, xml_format,
    vertical_format, conllu_format, ull_format, treebank_format;

typedef struct {
    const InputFormat *format;
    bool is_guess;     /* its content told, so the user should hear of it */
    bool is_literal;   /* the user wants its text as it stands, whatever that looks like */
    const char *doubt; /* a warning that it may have another format, or NULL */
} Shape;

/* `sample` is the start of the file's text. */
Shape shape_of(const char *name, const char *sample, const Value *options);

/* What the formats know of their own looks. `lines` are the sample's first whole ones. */
typedef enum { LOOKS_NOT, LOOKS_PERHAPS, LOOKS_SURELY } Looks;
Looks table_looks(char **lines, bool tokenized);
bool vertical_looks(char **lines);
bool tagged_looks(char **lines);

/* The first whole lines of a sample. Free them with g_strfreev. */
char **shape_first_lines(const char *sample);

/* As YouTube writes them: 0:00:01.000,0:00:03.000 */
#define SUBVIEWER_TIMES "\\d+:\\d\\d:\\d\\d\\.\\d+,\\d+:\\d\\d:"
/* The line after which a Project Gutenberg book begins. */
#define GUTENBERG_START "(?im)^ *(\\*{3} ?START OF .{0,20}PROJECT GUTENBERG|\\*END\\*.*SMALL PRINT)"
