/* Turns the elements and characters that a parser of HTML or XML reports into lines of text.
 *
 * A block ends a sentence. An element that is known neither as a block nor as inline is inline if
 * its parent has had text of its own, or goes on with some on the same line: <p><x>a</x> b</p>.
 * What is never read as prose is left out: scripts, styles, a TEI header. With --text-field, only
 * the elements of that name are read. */
#pragma once

#include "client/input/formats/reading.h"

enum { DEEPEST_ELEMENT = 1000 };

typedef struct {
    Reading *reading;
    const char *field;
    bool is_html, has_field;

    /* Private. */
    GArray *open; /* the elements around this place */
    GString *line;
    uint64_t line_number;
    enum { GAP_NONE, GAP_SPACE, GAP_LINE, GAP_BLOCK } gap; /* owed before the next character */
    bool ends_if_alone; /* an element has just closed that is a block unless text follows it */
    bool has_text;
} Elements;

void elements_init(Elements *elements, Reading *reading, bool is_html);
void elements_clear(Elements *elements);

/* False if it is nested too deep. */
bool elements_open(Elements *elements, const char *name);
void elements_close(Elements *elements);
/* `last_line` is the line of the file on which the characters end. */
void elements_add_text(Elements *elements, const char *text, size_t size, uint64_t last_line);
void elements_finish(Elements *elements);
