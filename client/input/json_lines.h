/* JSON Lines: an object a line, with its text in one field. */
#pragma once

#include "client/input/text_file.h"

/* The next record's text, with \n for every line end; free it. `field` may be a path such as
 * "article.body". NULL at the end, or on an error. */
char *json_lines_next(TextFile *file, const char *field, Error *error);

/* Whether the text's first line is a JSON object. */
bool json_lines_opens(const char *text);
