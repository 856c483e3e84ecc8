/* Sends the user's corpus files to the daemon, in batches. */
#pragma once

#include "client/cli/command.h"

/* clang-format off */
/* The flag of every command that reads a user's text. */
#define ENCODING_FLAG \
    {.name = "encoding", .type = FIELD_STRING, \
     .summary = "the files' encoding, if it is not UTF-8 (as `iconv -l` names it)"}

/* The flags of every command that reads a corpus, beside --tokenized. */
#define INPUT_FLAGS \
    ENCODING_FLAG, \
    {.name = "input_format", .type = FIELD_STRING, .fallback = "auto", \
     .choices = "auto|text|json|jsonl|csv|tsv|html|xml|subtitles|vertical|conllu|ull|tagged|" \
                "wikitext|gutenberg", \
     .summary = "auto goes by a file's extension, then by its first lines"}, \
    {.name = "text_field", .type = FIELD_STRING, .minimum = 1, .maximum = 1024, \
     .summary = "the JSON field, the column (a name or a number) or the XML element with the text"}, \
    {.name = "strip_tags", .type = FIELD_BOOL, \
     .summary = "take HTML tags out of the text, and decode entities such as &amp;"}, \
    {.name = "skip_bad_records", .type = FIELD_BOOL, \
     .summary = "leave out, and count, the records and rows that are broken or lack the text"}, \
    {.name = "replace_bad_bytes", .type = FIELD_BOOL, \
     .summary = "read a byte that is no text as U+FFFD, and NUL as a space, and count them"}, \
    {.name = "batch_size", .type = FIELD_INTEGER, .minimum = 1, .maximum = 32 << 20, \
     .summary = "bytes of text in a request; the result does not depend on it"}

/* The further flags of the commands that add a corpus to a model. */
#define CORPUS_FLAGS \
    {.name = "tokenized", .type = FIELD_BOOL, \
     .summary = "one sentence a line, words separated by white space"}, \
    {.name = "document", .type = FIELD_STRING, .choices = "line|paragraph|file", \
     .summary = "what `cooccur` counts as one document; by default a line of tokenized text, " \
                "a paragraph of prose, a JSON record. With `line`, no sentence spans lines"}, \
    {.name = "parses", .type = FIELD_BOOL, \
     .summary = "take the links of CoNLL-U or ULL files too, in place of parsing them; this " \
                "trains no parser, which `teach` does"}, \
    TEXT_RULES_FIELDS, \
    INPUT_FLAGS

/* Those, for files that the user names. */
#define SUBMIT_FLAGS \
    CORPUS_FLAGS, \
    {.name = "again", .type = FIELD_BOOL, \
     .summary = "count files even if the model holds them already"}, \
    {.name = "replace", .type = FIELD_BOOL, \
     .summary = "forget what the model holds of these files, and count them as they are now"}, \
    {.name = "source", .type = FIELD_STRING, .minimum = 1, .maximum = 8192, \
     .summary = "a name for the one file or stream, by which it is listed, resumed and forgotten"}
/* clang-format on */

/* Submits files and directories as the invocation's SUBMIT_FLAGS say. Returns the totals that
 * `submit` prints, or NULL after saying what was taken. */
Message *corpus_submit(Invocation *invocation, char **paths);
/* The same, but it is an error if none of them holds a word. */
Message *corpus_submit_words(Invocation *invocation, char **paths);
