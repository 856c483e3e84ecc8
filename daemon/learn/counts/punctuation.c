/* Tells punctuation from words, by Unicode's categories alone. */
#include "daemon/learn/counts/punctuation.h"

#include <glib.h>
#include <stdbool.h>

#include "kernels/base/abi.h"

static bool is_quote(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return character == '"' || character == '\'' || character == '`' ||
           type == G_UNICODE_INITIAL_PUNCTUATION || type == G_UNICODE_FINAL_PUNCTUATION;
}

/* Unicode files some signs that are read out as words (percent, and, number, at, section) under
 * punctuation, and some of ASCII's brackets and rules under symbols. */
static bool is_punctuation(gunichar character)
{
    if (g_utf8_strchr("%％‰&＆#＃@＠§", -1, character))
        return false;
    switch (g_unichar_type(character)) {
    case G_UNICODE_CONNECT_PUNCTUATION:
    case G_UNICODE_DASH_PUNCTUATION:
    case G_UNICODE_OPEN_PUNCTUATION:
    case G_UNICODE_CLOSE_PUNCTUATION:
    case G_UNICODE_INITIAL_PUNCTUATION:
    case G_UNICODE_FINAL_PUNCTUATION:
    case G_UNICODE_OTHER_PUNCTUATION:
        return true;
    default:
        return g_utf8_strchr("`<>=|~^", -1, character) != NULL;
    }
}

uint8_t punctuation_marks(const char *spelling)
{
    bool is_all_quotes = true;
    for (const char *rest = spelling; *rest; rest = g_utf8_next_char(rest)) {
        gunichar character = g_utf8_get_char(rest);
        if (!is_punctuation(character))
            return 0;
        is_all_quotes &= is_quote(character);
    }
    gunichar first = g_utf8_get_char(spelling);
    GUnicodeType type = g_unichar_type(first);
    bool joins = g_str_equal(spelling, "-") || g_str_equal(spelling, "/");
    bool opens = type == G_UNICODE_OPEN_PUNCTUATION || type == G_UNICODE_INITIAL_PUNCTUATION ||
                 g_utf8_strchr("`¿¡", -1, first);
    return MARK_PUNCTUATION | (is_all_quotes || joins ? 0 : MARK_BREAK) |
           (opens ? MARK_OPENING : 0);
}
