/* NFC and case folding, a word at a time. */
#include "daemon/text/normalize.h"

#include <utf8proc.h>

#include "daemon/text/text.h"

static char *map_word(const char *word, utf8proc_option_t options)
{
    utf8proc_uint8_t *mapped = NULL;
    options |= UTF8PROC_NULLTERM | UTF8PROC_STABLE;
    if (utf8proc_map((const utf8proc_uint8_t *)word, 0, &mapped, options) < 0)
        return g_utf8_make_valid(word, -1);
    return (char *)mapped; /* GLib's allocator is malloc */
}

char *text_compose(const char *word)
{
    return g_str_is_ascii(word) ? g_strdup(word) : map_word(word, UTF8PROC_COMPOSE);
}

char *text_fold(const char *spelling)
{
    if (g_str_is_ascii(spelling))
        return g_ascii_strdown(spelling, -1);
    g_autofree char *composed = text_compose(spelling);
    return map_word(composed, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
}
