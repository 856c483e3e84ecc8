/* Parses as CoNLL-U and ULL, and classes as tagged text. */
#include <inttypes.h>

#include "client/output/parses/formats.h"
#include "client/output/terminal.h"

/* These formats have no escapes, so white space in a user's class name becomes _. */
static void append_token(GString *text, const char *token, TreebankStyle style)
{
    g_autofree char *safe = style.for_terminal ? terminal_safe(token) : NULL;
    size_t start = text->len;

    g_string_append(text, !token || !*token ? "_" : safe ? safe : token);
    g_strdelimit(text->str + start, " \t\r\n", '_');
}

static void append_words(GString *text, const Sentence *sentence, TreebankStyle style)
{
    for (uint32_t place = 0; place < sentence->length; place++) {
        g_string_append(text, place > 0 ? " " : "");
        append_token(text, sentence->words[place], style);
    }
    g_string_append_c(text, '\n');
}

/* Each link stands once: at the tree's dependent if it is in the tree, else at its right end. */
static void append_dependencies(GString *text, const Sentence *sentence, uint32_t place)
{
    size_t start = text->len;

    if (sentence->heads[place] == 0)
        g_string_append(text, "0:root");
    for (const Arc *arc = sentence->arcs; arc < sentence->arcs + sentence->arc_count; arc++) {
        bool left_depends = sentence->heads[arc->left] == arc->right + 1;
        if (place == (left_depends ? arc->left : arc->right))
            g_string_append_printf(text, "%s%u:dep", text->len > start ? "|" : "",
                                   (left_depends ? arc->right : arc->left) + 1);
    }
}

void conllu_append(GString *text, const Sentence *sentence, uint64_t number, TreebankStyle style)
{
    g_string_append_printf(text, "# sent_id = %" PRIu64 "\n# text = ", number);
    append_words(text, sentence, style);
    for (uint32_t place = 0; place < sentence->length; place++) {
        g_string_append_printf(text, "%u\t", place + 1);
        append_token(text, sentence->words[place], style);
        append_token(g_string_append(text, "\t_\t"), sentence_tag(sentence, place), style);
        append_token(g_string_append_c(text, '\t'), sentence->classes[place], style);
        if (!sentence->heads) {
            g_string_append(text, "\t_\t_\t_\t_\t_\n");
            continue;
        }
        g_string_append_printf(text, "\t_\t%u\t", sentence->heads[place]);
        append_token(text, sentence_relation(sentence, place), style);
        g_string_append_c(text, '\t');
        if (style.is_graph)
            append_dependencies(text, sentence, place);
        g_string_append(text, style.is_graph ? "\t_\n" : "_\t_\n");
    }
    g_string_append_c(text, '\n');
}

void ull_append(GString *text, const Sentence *sentence, TreebankStyle style)
{
    append_words(text, sentence, style);
    for (const Arc *arc = sentence->arcs; arc < sentence->arcs + sentence->arc_count; arc++) {
        g_string_append_printf(text, "%u ", arc->left + 1);
        append_token(text, sentence->words[arc->left], style);
        g_string_append_printf(text, " %u ", arc->right + 1);
        append_token(text, sentence->words[arc->right], style);
        g_string_append_c(text, '\n');
    }
    g_string_append_c(text, '\n');
}

void tagged_append(GString *text, const Sentence *sentence, TreebankStyle style)
{
    for (uint32_t place = 0; place < sentence->length; place++) {
        g_string_append(text, place > 0 ? " " : "");
        append_token(text, sentence->words[place], style);
        append_token(g_string_append_c(text, '/'), sentence_captions(sentence)[place], style);
    }
    g_string_append_c(text, '\n');
}

void surprises_append(GString *text, const Value *scored, TreebankStyle style)
{
    const Value *words = value_field(scored, "words"),
                *surprises = value_field(scored, "surprises");
    g_string_append_printf(text, "%.1f", field_double(scored, "bits"));
    for (size_t place = 0; place < value_length(words); place++) {
        g_string_append_c(text, place > 0 ? ' ' : '\t');
        append_token(text, value_string(value_item(words, place)), style);
        g_string_append_printf(text, "/%.1f", value_double(value_item(surprises, place)));
    }
    g_string_append_c(text, '\n');
}
