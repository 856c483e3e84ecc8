/* HTML tags and entities in text that is otherwise plain: reviews, subtitles, extracted articles.
 *
 * An HTML parser would swallow `a<b and c>d`, `<unk>` and `<ann@a.example>`. Here a tag is only
 * what is well formed, and has a name that HTML knows or an attribute with a value. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PARAGRAPH_SEPARATOR_UTF8 "\xe2\x80\xa9"

/* Whether an element of HTML or TEI is known to end a sentence, or known to stand inside one. */
bool tag_is_block(const char *name, size_t length);
bool tag_is_inline(const char *name, size_t length);

/* What &#number; means. As in browsers, 128 to 159 are the characters of windows-1252. */
gunichar tags_character(gunichar number);

/* Appends a line without its tags and with its entities decoded. A block ends a sentence. */
void tags_strip(const char *line, size_t size, bool tokenized, GString *out);
/* Appends it with its entities decoded. */
void tags_decode(const char *line, size_t size, GString *out);

/* Overwrites whole scripts and styles with spaces. Lines keep their places. */
void tags_blank_code(char *text);
/* Whether a script or a style ends here. */
bool tags_close_code(char *text);

/* The first tag and its length, or NULL. Here, above and below, a NUL or \n must follow. */
const char *tags_find(const char *text, size_t size, size_t *length);
/* Likewise for an entity. One that is not known, since HTML 4 lacks it, is never decoded. */
const char *tags_find_entity(const char *text, size_t size, size_t *length, bool *is_known);

/* Whether tags are at work all over the text, and not just spoken of. */
bool tags_abound(const char *text, size_t size);
