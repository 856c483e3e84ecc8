/* Keeps the stack of open elements, and folds white space as a browser does. */
#include "client/input/formats/elements.h"

#include <string.h>

#include "client/input/formats/tags.h"

#define UNREAD "script style teiHeader rt rp"
/* A page's title repeats its heading, beside the site's name. */
#define UNREAD_IN_HTML "title template svg math noscript"
#define UNREAD_IN_XML "fw header metadata"
#define WORDS "w pc tok token word"

/* A line is handed over in parts of about this size, so that it need not be held whole. */
enum { LONGEST_PART = 1 << 20 };

typedef struct {
    bool is_block, is_word, is_choice;
    bool may_be_inline; /* it was taken for a block only because no text stood before it */
    bool is_unread, is_wanted, keeps_lines; /* these hold for all inside it */
    bool has_text, has_child;
} Element;

void elements_init(Elements *elements, Reading *reading, bool is_html)
{
    *elements = (Elements){.reading = reading,
                           .field = reading->field,
                           .is_html = is_html,
                           .open = g_array_new(FALSE, FALSE, sizeof(Element)),
                           .line = g_string_new(NULL)};
    g_array_append_val(elements->open, (Element){0});
}

void elements_clear(Elements *elements)
{
    g_array_unref(elements->open);
    g_string_free(elements->line, TRUE);
}

static Element *innermost(const Elements *elements)
{
    return &g_array_index(elements->open, Element, elements->open->len - 1);
}

static void owe_gap(Elements *elements, unsigned gap)
{
    elements->gap = MAX(elements->gap, gap);
}

/* The three that are named mean one thing inside a sentence, and another around it. */
static bool may_be_either(const char *name)
{
    return word_list_has("s u title", name) ||
           !(tag_is_block(name, strlen(name)) || tag_is_inline(name, strlen(name)));
}

static bool is_block(const Elements *elements, const char *name)
{
    return may_be_either(name) ? !innermost(elements)->has_text : tag_is_block(name, strlen(name));
}

static void settle_end(Elements *elements, bool text_follows)
{
    if (elements->ends_if_alone && !text_follows)
        owe_gap(elements, GAP_BLOCK);
    elements->ends_if_alone = false;
}

bool elements_open(Elements *elements, const char *name)
{
    settle_end(elements, false);
    Element *parent = innermost(elements);
    bool is_field = elements->field && g_ascii_strcasecmp(name, elements->field) == 0;
    bool is_unread = word_list_has(UNREAD, name) ||
                     word_list_has(elements->is_html ? UNREAD_IN_HTML : UNREAD_IN_XML, name);
    /* TEI's <choice> holds several readings of the same words. */
    bool is_second_choice = parent->is_choice && parent->has_child;
    Element element = {
        .is_block = (is_field && !word_list_has(WORDS, name)) || is_block(elements, name),
        .may_be_inline = !is_field && may_be_either(name),
        .is_word = word_list_has(WORDS, name),
        .is_choice = strcmp(name, "choice") == 0,
        .is_unread = !is_field && (parent->is_unread || is_unread || is_second_choice),
        .is_wanted = parent->is_wanted || is_field,
        .keeps_lines = parent->keeps_lines || is_field || word_list_has("pre doc", name)};
    element.has_text = !element.is_block && parent->has_text;
    parent->has_child = true;
    elements->has_field |= is_field;
    if (element.is_block && !element.is_unread)
        owe_gap(elements, GAP_BLOCK);
    else if (element.is_word || word_list_has("lb cb pb", name))
        owe_gap(elements, GAP_SPACE);
    g_array_append_val(elements->open, element);
    return elements->open->len <= DEEPEST_ELEMENT + 1;
}

void elements_close(Elements *elements)
{
    if (elements->open->len == 1)
        return;
    Element element = *innermost(elements);
    g_array_set_size(elements->open, elements->open->len - 1);
    settle_end(elements, false);
    if (element.is_block && !element.is_unread && element.may_be_inline)
        elements->ends_if_alone = true;
    else if (element.is_block && !element.is_unread)
        owe_gap(elements, GAP_BLOCK);
    else
        innermost(elements)->has_text |= element.has_text;
}

static void pay_gap(Elements *elements, uint64_t line_number)
{
    Reading *reading = elements->reading;
    GString *line = elements->line;
    if (elements->has_text && elements->gap == GAP_SPACE)
        g_string_append_c(line, ' ');
    if (elements->has_text && elements->gap >= GAP_LINE)
        reading_add_line(reading, line->str, elements->line_number);
    else if (line->len > LONGEST_PART)
        reading_add(reading, line->str, line->len, elements->line_number, line_number);
    if (elements->has_text && elements->gap == GAP_BLOCK)
        reading_add(reading, "\n", 1, 0, 0);
    if (elements->gap >= GAP_LINE || line->len > LONGEST_PART || !elements->has_text) {
        g_string_truncate(line, 0);
        elements->line_number = line_number;
    }
    elements->gap = GAP_NONE;
}

/* Prose keeps the file's line ends, by which a sentence is traced to its line. Where they would end
 * sentences, they are spaces. */
static unsigned gap_for(const Elements *elements, char space)
{
    if (space != '\n')
        return GAP_SPACE;
    if (innermost(elements)->keeps_lines)
        return elements->gap >= GAP_LINE ? GAP_BLOCK : GAP_LINE;
    return elements->reading->lines_are_sentences ? GAP_SPACE : GAP_LINE;
}

void elements_add_text(Elements *elements, const char *text, size_t size, uint64_t last_line)
{
    Element *element = innermost(elements);
    if (element->is_unread || (elements->field && !element->is_wanted))
        return;
    uint64_t line_number = last_line - MIN(last_line, text_count_lines(text, size));
    for (const char *at = text, *end = text + size; at < end;) {
        const char *word = at;
        while (at < end && (guchar)*at > ' ')
            at++;
        if (at == word) {
            if (*at == '\n')
                settle_end(elements, false);
            line_number += *at == '\n';
            owe_gap(elements, gap_for(elements, *at++));
            continue;
        }
        settle_end(elements, true);
        pay_gap(elements, line_number);
        g_string_append_len(elements->line, word, at - word);
        elements->has_text = element->has_text = true;
    }
}

void elements_finish(Elements *elements)
{
    owe_gap(elements, GAP_LINE);
    pay_gap(elements, 0);
}
