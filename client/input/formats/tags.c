/* Finds tags and entities. The entities' names come from libxml2. */
#include "client/input/formats/tags.h"

#include <libxml/HTMLparser.h>
#include <string.h>

#include "client/input/formats/reading.h"

/* The first keeps a line full of unclosed tags from taking quadratic time. */
enum { LONGEST_TAG = 4096, LONGEST_ENTITY = 32, BYTES_FOR_EACH_TAG = 2000 };
enum { SHORTEST_UNKNOWN_ENTITY = 3 }; /* so that `AT&T;` is none */

#define BLOCKS                                                                                  \
    "p br div li tr td th h1 h2 h3 h4 h5 h6 hr ul ol dl dt dd table tbody thead tfoot caption " \
    "pre "                                                                                      \
    "blockquote center address section article aside header footer nav main figure figcaption " \
    "details summary form fieldset legend option select textarea button html head body title doc"
/* `s` is missing, since language models' corpora have it for a sentence's start. */
#define INLINES                                                                                   \
    "a b i u em strong span font small big sub sup code tt kbd samp var cite q abbr acronym dfn " \
    "strike del ins mark time img wbr nobr bdi bdo ruby rb label ref nowiki"
#define EMBEDDED "script style noscript iframe svg colgroup o:p"
/* Alone, <video> or <object> may be a placeholder. */
#define ONLY_WHEN_CLOSING "video audio object picture canvas template map path g"
#define TEI_BLOCKS "s l lg ab sp speaker stage item list row cell note text sentence"
#define TEI_INLINES                                                                                \
    "w c pc mw m tok token word hi emph foreign name persName placeName orgName rs num term said " \
    "lb pb cb milestone choice sic corr orig reg expan supplied unclear add gap seg phr g"

bool tag_is_block(const char *name, size_t length)
{
    return word_list_find(BLOCKS " " TEI_BLOCKS, name, length) >= 0;
}

bool tag_is_inline(const char *name, size_t length)
{
    return word_list_find(INLINES " " TEI_INLINES, name, length) >= 0;
}

static const char *skip_name(const char *at, const char *end)
{
    if (!g_ascii_isalpha(*at))
        return at;
    while (at < end && (g_ascii_isalnum(*at) || *at == '-' || *at == ':' || *at == '_'))
        at++;
    return at;
}

/* What a tag has after its name. */
typedef struct {
    bool has_value, has_quoted_value, has_bare_name;
} Attributes;

/* Past ` name=value` or ` name`, or NULL. */
static const char *skip_attribute(const char *at, const char *end, Attributes *seen)
{
    const char *name = at + strspn(at, " \t"), *equals = skip_name(name, end);
    if (name == at || equals == name || equals >= end)
        return NULL;
    seen->has_bare_name |= *equals != '=';
    if (*equals != '=')
        return equals;
    const char *value = equals + 1;
    if (value >= end)
        return NULL;
    seen->has_value = true;
    if (*value != '"' && *value != '\'')
        return value + strcspn(value, " <>\n");
    seen->has_quoted_value = true;
    const char *closing = memchr(value + 1, *value, end - value - 1);
    return closing ? closing + 1 : NULL;
}

/* The length of the comment or declaration at this `<`, or 0. */
static size_t remark_length(const char *start, const char *end)
{
    const char *last = strncmp(start, "<!--", 4) == 0                      ? "-->"
                       : strncmp(start, "<?xml ", 6) == 0                  ? "?>"
                       : g_ascii_strncasecmp(start, "<!DOCTYPE ", 10) == 0 ? ">"
                                                                           : NULL;
    const char *closing = last ? memmem(start, end - start, last, strlen(last)) : NULL;
    return closing ? closing + strlen(last) - start : 0;
}

/* The length of the tag or comment at this `<`, or 0. */
static size_t tag_length(const char *start, const char *end, bool *is_block)
{
    end = start + MIN(end - start, LONGEST_TAG);
    *is_block = false;
    if (start[1] == '!' || start[1] == '?')
        return remark_length(start, end);
    const char *name = start + 1 + (start[1] == '/'), *name_end = skip_name(name, end);
    const char *at = name_end;
    Attributes seen = {0};
    for (const char *next = NULL; at < end && (next = skip_attribute(at, end, &seen));)
        at = next;
    at += strspn(at, " /");
    /* In `a<b and c>d` the words are no attributes. */
    if (name == name_end || at >= end || *at != '>' || strncmp(name, "unk>", 4) == 0 ||
        strncmp(name, "s>", 2) == 0 || (seen.has_bare_name && !seen.has_quoted_value))
        return 0;
    size_t length = name_end - name;
    *is_block = word_list_find(BLOCKS, name, length) >= 0;
    bool is_known = *is_block || word_list_find(INLINES " " EMBEDDED, name, length) >= 0 ||
                    (start[1] == '/' && word_list_find(ONLY_WHEN_CLOSING, name, length) >= 0);
    return is_known || seen.has_value ? at + 1 - start : 0;
}

gunichar tags_character(gunichar number)
{
    g_autofree char *meant =
        number >= 128 && number < 160
            ? g_convert(&(char){(char)number}, 1, "UTF-8", "windows-1252", NULL, NULL, NULL)
            : NULL;
    return meant ? g_utf8_get_char(meant) : number;
}

/* The length of the entity at this `&`, or 0. */
static size_t entity_length(const char *start, gunichar *character)
{
    char name[LONGEST_ENTITY + 1] = {0};
    size_t length = 0;
    for (const char *at = start + 1;
         length < LONGEST_ENTITY && (g_ascii_isalnum(*at) || *at == '#');)
        name[length++] = *at++;
    if (start[1 + length] != ';')
        return 0;
    guint64 number = 0;
    bool is_hex = g_ascii_tolower(name[1]) == 'x';
    const htmlEntityDesc *entity = *name == '#' ? NULL : htmlEntityLookup((const xmlChar *)name);
    if (*name == '#')
        g_ascii_string_to_unsigned(name + 1 + is_hex, is_hex ? 16 : 10, 1, G_MAXINT32, &number,
                                   NULL);
    *character = entity ? entity->value : tags_character(number);
    if (*character == 0 || !g_unichar_validate(*character))
        return 0;
    *character = MAX(*character, ' ');
    return length + 2;
}

void tags_decode(const char *line, size_t size, GString *out)
{
    const char *end = line + size;
    for (const char *at = NULL; line < end && (at = memchr(line, '&', end - line));) {
        gunichar character = 0;
        size_t length = entity_length(at, &character);
        g_string_append_unichar(g_string_append_len(out, line, at - line),
                                length ? character : '&');
        line = at + MAX(length, 1);
    }
    g_string_append_len(out, line, MAX(end - line, 0));
}

static const char *next_tag(const char *at, const char *end, size_t *length, bool *is_block)
{
    for (; (at = memchr(at, '<', end - at)); at++)
        if ((*length = tag_length(at, end, is_block)) > 0)
            return at;
    return NULL;
}

void tags_strip(const char *line, size_t size, bool tokenized, GString *out)
{
    const char *end = line + size;
    bool has_words = false, owes_line_end = false;
    while (line < end) {
        size_t length = 0;
        bool is_block = false;
        const char *tag = next_tag(line, end, &length, &is_block), *stop = tag ? tag : end;
        if (!text_is_blank(line, stop)) {
            if (owes_line_end)
                g_string_append_c(out, '\n');
            has_words = true;
            owes_line_end = false;
        }
        tags_decode(line, stop - line, out);
        if (tag && is_block && !tokenized)
            g_string_append(out, PARAGRAPH_SEPARATOR_UTF8);
        owes_line_end |= tag && is_block && tokenized && has_words;
        line = stop + length;
    }
}

/* The next tag that starts so, and has no longer name; or NULL. */
static char *find_named(char *text, const char *start)
{
    for (char *at = text; (at = strcasestr(at, start)); at++) {
        char next = at[strlen(start)];
        if (next == '>' || g_ascii_isspace(next))
            return at;
    }
    return NULL;
}

/* Blanks what lies between each opening and its closing, but for the line ends. */
static void blank_between(char *text, const char *opening, const char *closing)
{
    for (char *at = text; (at = find_named(at, opening));) {
        char *last_tag = find_named(at, closing);
        const char *end = last_tag ? strchr(last_tag, '>') : NULL;
        if (!end)
            return;
        for (; at <= end; at++)
            *at = *at == '\n' ? '\n' : ' ';
    }
}

void tags_blank_code(char *text)
{
    if (!strchr(text, '<'))
        return;
    blank_between(text, "<script", "</script");
    blank_between(text, "<style", "</style");
}

bool tags_close_code(char *text)
{
    return find_named(text, "</script") || find_named(text, "</style");
}

const char *tags_find(const char *text, size_t size, size_t *length)
{
    return next_tag(text, text + size, length, &(bool){false});
}

const char *tags_find_entity(const char *text, size_t size, size_t *length, bool *is_known)
{
    const char *end = text + size;
    for (const char *at = text; (at = memchr(at, '&', end - at)); at++) {
        *length = entity_length(at, &(gunichar){0});
        *is_known = *length > 0;
        size_t letters = 0;
        while (letters < LONGEST_ENTITY && g_ascii_isalpha(at[1 + letters]))
            letters++;
        if (!*is_known && letters >= SHORTEST_UNKNOWN_ENTITY && at[1 + letters] == ';')
            *length = letters + 2;
        if (*length > 0)
            return at;
    }
    return NULL;
}

/* Only closing tags and breaks count, and not those that stand like a word or in quotes. */
bool tags_abound(const char *text, size_t size)
{
    const char *end = text + size;
    size_t count = 0, length = 0;
    for (const char *tag = text; (tag = next_tag(tag, end, &length, &(bool){false}));
         tag += length) {
        bool is_quoted = tag > text && strchr("`'\"(", tag[-1]) && strchr("`'\")", tag[length]);
        bool is_word = tag > text && tag[-1] == ' ' && strchr(" ,.", tag[length]);
        bool is_break = g_ascii_strncasecmp(tag, "<br", 3) == 0;
        count += (tag[1] == '/' || is_break) && !is_quoted && !is_word;
    }
    return count > 0 && count * BYTES_FOR_EACH_TAG >= size;
}
