/* Packed arrays are checked and widened all at once, and each sentence then points into them. */
#include "client/output/parses/sentence_reader.h"

#include <string.h>

#include "proto/wire/numbers.h"

struct SentenceReader {
    size_t count, done;
    const Value *maps; /* one for each sentence, unless they are packed */
    Sentence *from_map;

    bool with_arcs, is_sound;
    size_t tokens_done, links_done;
    uint32_t *lengths, *lines, *too_long, *link_counts; /* for each sentence */
    const char **words, **classes, **tags, **relations; /* for each token */
    uint32_t *heads, *surprises, *link_ends;
    Sentence view;
};

/* NULL if the result has no such array. */
static uint32_t *read_numbers(SentenceReader *reader, const Value *map, const char *key,
                              size_t count)
{
    uint32_t *numbers = field_numbers(map, key, count);
    reader->is_sound &= numbers || !value_field(map, key);
    return numbers;
}

static size_t sum_of(const uint32_t *numbers, size_t count)
{
    size_t sum = 0;
    for (size_t i = 0; numbers && i < count; i++)
        sum += numbers[i];
    return sum;
}

/* The names at the places that the field gives; NULL unless they are all there. */
static const char **look_up(const GPtrArray *names, const Value *map, const char *key, size_t count)
{
    g_autofree uint32_t *numbers = field_numbers(map, key, count);
    g_autofree const char **found = numbers ? g_new(const char *, count + 1) : NULL;
    for (size_t i = 0; found && i < count; i++) {
        if (numbers[i] >= names->len)
            return NULL;
        found[i] = names->pdata[numbers[i]];
    }
    return g_steal_pointer(&found);
}

static const char **read_words(const Value *packed, size_t count)
{
    size_t size = 0;
    const char *spellings = field_bytes(packed, "spellings", &size);
    if (size > 0 && spellings[size - 1] != '\0')
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t at = 0; at < size; at += strlen(spellings + at) + 1)
        g_ptr_array_add(names, (char *)spellings + at);
    return look_up(names, packed, "words", count);
}

static const char **read_labels(SentenceReader *reader, const Value *labels, size_t count)
{
    if (!labels)
        return NULL;
    const Value *listed = value_field(labels, "names");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < value_length(listed); i++)
        g_ptr_array_add(names, (char *)value_string(value_item(listed, i)));
    const char **found = look_up(names, labels, "numbers", count);
    reader->is_sound &= found != NULL;
    return found;
}

static bool read_arrays(SentenceReader *reader, const Value *packed)
{
    size_t count = reader->count = field_uint(packed, "sentence_count");
    reader->is_sound = true;
    reader->lengths = read_numbers(reader, packed, "lengths", count);
    reader->lines = read_numbers(reader, packed, "lines", count);
    reader->too_long = read_numbers(reader, packed, "too_long", count);
    reader->link_counts = read_numbers(reader, packed, "link_counts", count);
    reader->link_ends =
        read_numbers(reader, packed, "links", 2 * sum_of(reader->link_counts, count));

    size_t tokens = sum_of(reader->lengths, count);
    reader->words = read_words(packed, tokens);
    reader->classes = read_labels(reader, value_field(packed, "classes"), tokens);
    reader->tags = read_labels(reader, value_field(packed, "upos"), tokens);
    reader->relations = read_labels(reader, value_field(packed, "relations"), tokens);
    reader->heads = read_numbers(reader, packed, "heads", tokens);
    reader->surprises = read_numbers(reader, packed, "surprises", tokens);
    if (reader->words && !reader->classes)
        reader->classes = g_new0(const char *, tokens + 1);
    return reader->is_sound && reader->lengths && reader->lines && reader->words &&
           !reader->link_counts == !reader->link_ends;
}

SentenceReader *sentence_reader_new(const Value *result, bool with_arcs, Error *error)
{
    g_autoptr(SentenceReader) reader = g_new0(SentenceReader, 1);
    const Value *packed = value_field(result, "packed");
    reader->with_arcs = with_arcs;
    if (!packed) {
        reader->maps = value_field(result, "sentences");
        reader->count = value_length(reader->maps);
    } else if (!read_arrays(reader, packed)) {
        error_set(error, ERROR_INTERNAL, "the daemon's reply: its arrays do not fit each other");
        return NULL;
    }
    return g_steal_pointer(&reader);
}

void sentence_reader_free(SentenceReader *reader)
{
    void *arrays[] = {reader->lengths, reader->lines,     reader->too_long,  reader->link_counts,
                      reader->words,   reader->classes,   reader->tags,      reader->relations,
                      reader->heads,   reader->surprises, reader->link_ends, reader->view.arcs};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    g_clear_pointer(&reader->from_map, sentence_free);
    g_free(reader);
}

/* A tree's links are not sent, since its heads tell them. */
static void add_arcs(SentenceReader *reader, Sentence *sentence, size_t index)
{
    uint32_t count = reader->link_counts ? reader->link_counts[index]
                     : sentence->heads   ? sentence->length
                                         : 0;
    sentence->arcs = g_new(Arc, count + (size_t)1);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *ends =
            reader->link_ends ? reader->link_ends + 2 * reader->links_done++ : NULL;
        if (ends)
            sentence_add_arc(sentence, ends[0], ends[1]);
        else if (sentence->heads)
            sentence_add_arc(sentence, i + 1, sentence->heads[i]);
    }
    sentence_stack_arcs(sentence);
}

const Sentence *sentence_reader_next(SentenceReader *reader)
{
    if (reader->done == reader->count)
        return NULL;
    size_t index = reader->done++, first = reader->tokens_done;
    if (reader->maps) {
        g_clear_pointer(&reader->from_map, sentence_free);
        return reader->from_map = sentence_new(value_item(reader->maps, index));
    }
    bool is_too_long = reader->too_long && reader->too_long[index];
    g_free(reader->view.arcs);
    reader->view = (Sentence){
        .length = reader->lengths[index],
        .line = reader->lines[index],
        .is_too_long = is_too_long,
        .words = reader->words + first,
        .classes = reader->classes + first,
        .heads = reader->heads && !is_too_long ? reader->heads + first : NULL,
        .tags = reader->tags ? reader->tags + first : NULL,
        .relations = reader->relations && !is_too_long ? reader->relations + first : NULL,
        .surprises = reader->surprises ? reader->surprises + first : NULL,
    };
    reader->tokens_done += reader->view.length;
    if (reader->with_arcs)
        add_arcs(reader, &reader->view, index);
    return &reader->view;
}
