/* Encodings, line ends, and the places that cJSON does not keep. */
#include "daemon/settings/config_text.h"

#include <string.h>

enum { BYTE_ORDER_MARK = 0xfeff };

static bool has_utf16_mark(const char *data, size_t size)
{
    return size >= 2 && (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0);
}

static unsigned line_of(const char *text, const char *place)
{
    unsigned line = 1;
    for (const char *at = text; at < place; at++)
        line += *at == '\n';
    return line;
}

/* Just past the string that opens at `quote`. */
static const char *skip_string(const char *quote)
{
    const char *at = quote + 1;
    while (*at && *at != '"' && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == '"');
}

static char *tidy(const char *text)
{
    GString *tidied = g_string_new(NULL);
    for (const char *at = text, *next = NULL; *at; at = next) {
        gunichar character = g_utf8_get_char(at);
        next = character == '"' ? skip_string(at) : g_utf8_next_char(at);
        if (character == '\n' || (character == '\r' && *next != '\n'))
            g_string_append_c(tidied, '\n');
        else if (g_unichar_isspace(character))
            g_string_append_c(tidied, ' ');
        else if (character != BYTE_ORDER_MARK)
            g_string_append_len(tidied, at, next - at);
    }
    return g_string_free(tidied, FALSE);
}

char *config_text_decode(GBytes *contents, const char *file_name, Error *error)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(contents, &size);
    if (size == 0)
        return g_strdup("");
    bool is_utf16 = has_utf16_mark(data, size);
    g_autofree char *converted =
        is_utf16 ? g_convert(data, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL) : NULL;
    if (converted)
        data = converted;

    const char *end = data;
    if ((is_utf16 && !converted) || !g_utf8_validate_len(data, size, &end)) {
        error_set(error, ERROR_USAGE,
                  "%s:%u: this is neither UTF-8 nor UTF-16 with a byte-order mark", file_name,
                  line_of(data, end));
        return NULL;
    }
    g_autofree char *text = g_strndup(data, size);
    return tidy(text);
}

/* Editors' own settings files allow both of these. */
static const char *likely_cause(const char *text)
{
    if (g_regex_match_simple("(^|\\s)(//|/\\*|#)", text, 0, 0))
        return ", which has no comments";
    return g_regex_match_simple(",\\s*[]}]", text, 0, 0)
               ? ", which has no comma after the last item"
               : "";
}

cJSON *config_text_parse(const char *text, const char *file_name, Error *error)
{
    if (!text[strspn(text, " \n")])
        return cJSON_CreateObject();
    /* cJSON would cut a string short at an escaped NUL. */
    const char *end = strstr(text, "\\u0000");
    g_autoptr(cJSON) root = end ? NULL : cJSON_ParseWithOpts(text, &end, true);
    if (cJSON_IsObject(root))
        return g_steal_pointer(&root);
    if (root) {
        error_set(error, ERROR_USAGE, "%s:1: the configuration must be a JSON object", file_name);
        return NULL;
    }
    const char *line = end;
    while (line > text && line[-1] != '\n')
        line--;
    error_set(error, ERROR_USAGE, "%s:%u:%ld: this is not valid JSON%s", file_name,
              line_of(text, end), g_utf8_strlen(line, end - line) + 1, likely_cause(text));
    return NULL;
}

unsigned config_text_key_line(const char *text, unsigned index)
{
    const char *last_string = text;
    int depth = 0;
    for (const char *at = text; *at; at = *at == '"' ? skip_string(at) : at + 1) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (*at == '"')
            last_string = at;
        else if (*at == ':' && depth == 1 && index-- == 0)
            break;
    }
    return line_of(text, last_string);
}
