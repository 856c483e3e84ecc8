/* Reads a parsed sentence, and stacks its arcs. */
#include "client/output/parses/sentence.h"

#include <math.h>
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

void sentence_stack_arcs(Sentence *sentence)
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

void sentence_add_arc(Sentence *sentence, uint64_t one, uint64_t other)
{
    uint64_t left = MIN(one, other), right = MAX(one, other);
    if (left >= 1 && left < right && right <= sentence->length)
        sentence->arcs[sentence->arc_count++] = (Arc){left - 1, right - 1, 0};
}

static void read_arcs(Sentence *sentence, const Value *links)
{
    sentence->arcs = g_new(Arc, value_length(links) + 1);
    for (size_t i = 0; i < value_length(links); i++) {
        const Value *link = value_item(links, i);
        sentence_add_arc(sentence, value_uint(value_item(link, 0)),
                         value_uint(value_item(link, 1)));
    }
    sentence_stack_arcs(sentence);
}

/* NULL for no array. */
static const char **read_labels(const Value *array, uint32_t length)
{
    const char **labels = array ? g_new(const char *, length) : NULL;
    for (uint32_t place = 0; labels && place < length; place++)
        labels[place] = value_string(value_item(array, place));
    return labels;
}

static uint32_t *read_surprises(const Value *array, uint32_t length)
{
    uint32_t *units = array ? g_new(uint32_t, length) : NULL;
    for (uint32_t place = 0; units && place < length; place++)
        units[place] =
            (uint32_t)lround(value_double(value_item(array, place)) * SURPRISE_UNITS_A_BIT);
    return units;
}

Sentence *sentence_new(const Value *parsed)
{
    const Value *words = value_field(parsed, "words"), *classes = value_field(parsed, "classes");
    Sentence *sentence = g_new0(Sentence, 1);
    sentence->is_too_long = field_bool(parsed, "too_long");
    const Value *heads = sentence->is_too_long ? NULL : value_field(parsed, "heads");

    sentence->line = (uint32_t)field_uint(parsed, "line");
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
    sentence->tags = read_labels(value_field(parsed, "upos"), sentence->length);
    sentence->relations = read_labels(value_field(parsed, "relations"), sentence->length);
    sentence->surprises = read_surprises(value_field(parsed, "surprises"), sentence->length);
    read_arcs(sentence, value_field(parsed, "links"));
    return sentence;
}

void sentence_free(Sentence *sentence)
{
    g_free(sentence->words);
    g_free(sentence->classes);
    g_free(sentence->heads);
    g_free(sentence->tags);
    g_free(sentence->relations);
    g_free(sentence->arcs);
    g_free(sentence->surprises);
    g_free(sentence);
}

const char *sentence_tag(const Sentence *sentence, uint32_t place)
{
    return sentence->tags ? sentence->tags[place] : "X";
}

const char *sentence_relation(const Sentence *sentence, uint32_t place)
{
    if (!sentence->heads)
        return NULL;
    if (sentence->relations)
        return sentence->relations[place];
    return sentence->heads[place] ? "dep" : "root";
}

uint64_t sentence_surprise(const Sentence *sentence)
{
    uint64_t units = 0;
    for (uint32_t place = 0; sentence->surprises && place < sentence->length; place++)
        units += sentence->surprises[place];
    return units;
}

size_t sentence_word_width(const Sentence *sentence, uint32_t place)
{
    size_t word = terminal_width(sentence->words[place]);
    size_t caption = terminal_width(sentence_captions(sentence)[place]);
    size_t relation = sentence->relations ? terminal_width(sentence->relations[place]) : 0;
    return MAX(MAX(word, caption), MAX(relation, 1));
}
