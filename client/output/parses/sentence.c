/* Reads a parsed sentence, and stacks its arcs. */
#include "client/output/parses/sentence.h"

#include <stdlib.h>

#include "client/output/terminal.h"

static int compare_places(const void *first, const void *second)
{
    const Arc *a = first, *b = second;
    return a->left != b->left ? (int)a->left - (int)b->left : (int)a->right - (int)b->right;
}

static int compare_spans(const void *first, const void *second)
{
    const Arc *a = first, *b = second;
    int difference = (int)(a->right - a->left) - (int)(b->right - b->left);
    return difference ? difference : compare_places(a, b);
}

static void stack_arcs(Sentence *sentence)
{
    g_autofree uint32_t *gap_heights = g_new0(uint32_t, sentence->length + 1);

    qsort(sentence->arcs, sentence->arc_count, sizeof(Arc), compare_spans);
    for (Arc *arc = sentence->arcs; arc < sentence->arcs + sentence->arc_count; arc++) {
        for (uint32_t gap = arc->left; gap < arc->right; gap++)
            arc->level = MAX(arc->level, gap_heights[gap] + 1);
        for (uint32_t gap = arc->left; gap < arc->right; gap++)
            gap_heights[gap] = arc->level;
        sentence->levels = MAX(sentence->levels, arc->level);
    }
    qsort(sentence->arcs, sentence->arc_count, sizeof(Arc), compare_places);
}

static void read_arcs(Sentence *sentence, const Value *links)
{
    sentence->arcs = g_new(Arc, value_length(links) + 1);
    for (size_t i = 0; i < value_length(links); i++) {
        uint64_t a = value_uint(value_item(value_item(links, i), 0));
        uint64_t b = value_uint(value_item(value_item(links, i), 1));
        if (a != b && MIN(a, b) >= 1 && MAX(a, b) <= sentence->length)
            sentence->arcs[sentence->arc_count++] = (Arc){MIN(a, b) - 1, MAX(a, b) - 1, 0};
    }
    stack_arcs(sentence);
}

Sentence *sentence_new(const Value *parsed)
{
    const Value *words = value_field(parsed, "words"), *classes = value_field(parsed, "classes");
    const Value *heads = field_bool(parsed, "too_long") ? NULL : value_field(parsed, "heads");
    Sentence *sentence = g_new0(Sentence, 1);

    sentence->length = (uint32_t)value_length(words);
    sentence->words = g_new(const char *, sentence->length);
    sentence->classes = g_new(const char *, sentence->length);
    sentence->heads = heads ? g_new(uint32_t, sentence->length) : NULL;
    for (uint32_t place = 0; place < sentence->length; place++) {
        const char *word = value_string(value_item(words, place));
        sentence->words[place] = word ? word : "_";
        sentence->classes[place] = value_string(value_item(classes, place));
        if (heads)
            sentence->heads[place] = (uint32_t)value_uint(value_item(heads, place));
    }
    read_arcs(sentence, value_field(parsed, "links"));
    return sentence;
}

void sentence_free(Sentence *sentence)
{
    g_free(sentence->words);
    g_free(sentence->classes);
    g_free(sentence->heads);
    g_free(sentence->arcs);
    g_free(sentence);
}

size_t sentence_word_width(const Sentence *sentence, uint32_t place)
{
    size_t word = terminal_width(sentence->words[place]);
    size_t class = terminal_width(sentence->classes[place]);
    return MAX(MAX(word, class), 1);
}
