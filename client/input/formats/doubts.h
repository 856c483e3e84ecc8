/* Signs that text which is read as it stands will not be counted as the user hopes. Each function
 * looks at the text's start, and returns a constant warning or NULL. */
#pragma once

#define TAGGED_DOUBT "its words seem to carry tags (word/TAG); --input-format tagged takes them off"
#define TABLE_DOUBT                                                                               \
    "it looks like a table, but is counted whole; --text-field reads one column, by its name or " \
    "number"

const char *doubt_about_markup(const char *text);

/* For raw prose, in which a single line end does not end a sentence. */
const char *doubt_about_lines(const char *text);
