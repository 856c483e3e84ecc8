/* Parses as CoNLL-U and ULL, and classes and surprises as tagged text.
 *
 * Bulk output spends its time here, where printf and GString's own functions would take several
 * times as long as the daemon. So the `put` functions write straight into the string, and only
 * end_line terminates it. */
#include <string.h>

#include "client/output/parses/formats.h"
#include "client/output/terminal.h"

/* Adds `size` bytes, and returns them to be filled. */
static inline char *extend(GString *text, size_t size)
{
    size_t start = text->len;
    if (start + size < text->allocated_len)
        text->len += size;
    else
        g_string_set_size(text, start + size);
    return text->str + start;
}

static inline void put(GString *text, const char *piece)
{
    size_t size = strlen(piece);
    memcpy(extend(text, size), piece, size); // NOLINT(bugprone-not-null-terminated-result)
}

static void put_number(GString *text, uint64_t number)
{
    size_t digits = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        digits++;
    for (char *start = extend(text, digits); digits-- > 0; number /= 10)
        start[digits] = (char)('0' + number % 10);
}

static void end_line(GString *text)
{
    g_string_append_c(text, '\n');
}

/* These formats have no escapes, so white space in a user's class name becomes _. */
static void put_token(GString *text, const char *token, TreebankStyle style)
{
    char *safe = style.for_terminal ? terminal_safe(token) : NULL;
    const char *shown = !token || !*token ? "_" : safe ? safe : token;
    size_t size = strlen(shown);
    char *target = extend(text, size);
    for (size_t i = 0; i < size; i++) {
        char byte = shown[i];
        target[i] = (char)((unsigned char)byte <= ' ' && strchr(" \t\r\n", byte) ? '_' : byte);
    }
    if (safe)
        g_free(safe);
}

static void put_words(GString *text, const Sentence *sentence, TreebankStyle style)
{
    for (uint32_t place = 0; place < sentence->length; place++) {
        if (place > 0)
            put(text, " ");
        put_token(text, sentence->words[place], style);
    }
    end_line(text);
}

/* Each link stands once: at the tree's dependent if it is in the tree, else at its right end. */
static void put_dependencies(GString *text, const Sentence *sentence, uint32_t place)
{
    size_t start = text->len;

    if (sentence->heads[place] == 0)
        put(text, "0:root");
    for (const Arc *arc = sentence->arcs; arc < sentence->arcs + sentence->arc_count; arc++) {
        bool left_depends = sentence->heads[arc->left] == arc->right + 1;
        if (place != (left_depends ? arc->left : arc->right))
            continue;
        put(text, text->len > start ? "|" : "");
        put_number(text, (left_depends ? arc->right : arc->left) + 1);
        put(text, ":dep");
    }
}

static void put_row(GString *text, const Sentence *sentence, uint32_t place, TreebankStyle style)
{
    put_number(text, place + 1);
    put(text, "\t");
    put_token(text, sentence->words[place], style);
    put(text, "\t_\t");
    put_token(text, sentence_tag(sentence, place), style);
    put(text, "\t");
    put_token(text, sentence->classes[place], style);
    put(text, "\t_\t");
    if (!sentence->heads) {
        put(text, "_\t_\t_\t_\n");
        return;
    }
    put_number(text, sentence->heads[place]);
    put(text, "\t");
    put_token(text, sentence_relation(sentence, place), style);
    put(text, "\t");
    if (style.is_graph)
        put_dependencies(text, sentence, place);
    else
        put(text, "_");
    put(text, "\t_\n");
}

void conllu_append(GString *text, const Sentence *sentence, uint64_t number, TreebankStyle style)
{
    put(text, "# sent_id = ");
    put_number(text, number);
    put(text, "\n# text = ");
    put_words(text, sentence, style);
    for (uint32_t place = 0; place < sentence->length; place++)
        put_row(text, sentence, place, style);
    end_line(text);
}

void ull_append(GString *text, const Sentence *sentence, TreebankStyle style)
{
    put_words(text, sentence, style);
    for (const Arc *arc = sentence->arcs; arc < sentence->arcs + sentence->arc_count; arc++) {
        put_number(text, arc->left + 1);
        put(text, " ");
        put_token(text, sentence->words[arc->left], style);
        put(text, " ");
        put_number(text, arc->right + 1);
        put(text, " ");
        put_token(text, sentence->words[arc->right], style);
        end_line(text);
    }
    end_line(text);
}

void tagged_append(GString *text, const Sentence *sentence, TreebankStyle style)
{
    const char **captions = sentence_captions(sentence);
    for (uint32_t place = 0; place < sentence->length; place++) {
        if (place > 0)
            put(text, " ");
        put_token(text, sentence->words[place], style);
        put(text, "/");
        put_token(text, captions[place], style);
    }
    end_line(text);
}

/* As "%.1f" prints the bits. A half goes whichever way its nearest double lies, so printf gets it.
 */
static void put_tenths(GString *text, uint64_t units)
{
    enum { TENTH = SURPRISE_UNITS_A_BIT / 10 };
    if (units % TENTH == TENTH / 2) {
        g_string_append_printf(text, "%.1f", (double)units / SURPRISE_UNITS_A_BIT);
        return;
    }
    uint64_t tenths = (units + TENTH / 2) / TENTH;
    put_number(text, tenths / 10);
    put(text, ".");
    put_number(text, tenths % 10);
}

void surprises_append(GString *text, const Sentence *sentence, TreebankStyle style)
{
    put_tenths(text, sentence_surprise(sentence));
    for (uint32_t place = 0; sentence->surprises && place < sentence->length; place++) {
        *extend(text, 1) = place > 0 ? ' ' : '\t';
        put_token(text, sentence->words[place], style);
        put(text, "/");
        put_tenths(text, sentence->surprises[place]);
    }
    end_line(text);
}

void bits_append(GString *text, const Sentence *sentence)
{
    g_string_append_printf(text, "%.3f\n",
                           (double)sentence_surprise(sentence) / SURPRISE_UNITS_A_BIT);
}
