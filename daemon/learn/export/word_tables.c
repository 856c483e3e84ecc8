/* The tables of words, spellings and classes, which come from host memory. */
#include <stdlib.h>
#include <string.h>

#include "daemon/learn/export/source.h"
#include "proto/methods/export_tables.h"

_Static_assert(NO_CLASS == NO_ID, "classes are copied as they are");

static void add_string(GString *table, const char *text)
{
    g_string_append_len(table, text, (gssize)strlen(text) + 1);
}

/* Puts each string at its place, or nowhere for NO_ID. Going by id reads memory in order, which
 * going by place would not. */
static GBytes *placed_strings(const char *const *strings, const uint32_t *places, uint32_t count)
{
    g_autofree size_t *starts = g_new0(size_t, (size_t)count + 1);
    for (uint32_t id = 0; id < count; id++)
        if (places[id] != NO_ID)
            starts[places[id] + 1] = strlen(strings[id]) + 1;
    for (uint32_t place = 0; place < count; place++)
        starts[place + 1] += starts[place];
    char *table = g_malloc(starts[count] + 1);
    for (uint32_t id = 0; id < count; id++)
        if (places[id] != NO_ID)
            memcpy(table + starts[places[id]], strings[id], strlen(strings[id]) + 1);
    return g_bytes_new_take(table, starts[count]);
}

GBytes *table_word_names(const Source *source)
{
    uint32_t word_count = source->vocabulary->word_count;
    g_autofree const char **names = g_new(const char *, word_count);
    for (uint32_t word = 0; word < word_count; word++)
        names[word] = source->vocabulary->words[word].spelling;
    return placed_strings(names, source->ranking->ranks, word_count);
}

GBytes *table_word_counts(const Source *source)
{
    uint32_t word_count = source->vocabulary->word_count;
    uint64_t *counts = g_new(uint64_t, word_count);
    for (uint32_t word = 0; word < word_count; word++)
        counts[source->ranking->ranks[word]] = source->vocabulary->words[word].count;
    return g_bytes_new_take(counts, word_count * sizeof *counts);
}

GBytes *table_word_classes(const Source *source)
{
    const Classes *classes = model_classes(source->task, source->model);
    if (!classes)
        return NULL;
    uint32_t word_count = source->vocabulary->word_count;
    uint32_t *ranked = g_new(uint32_t, word_count);
    for (uint32_t rank = 0; rank < word_count; rank++)
        ranked[rank] = commonest_class(classes, source->ranking->words[rank]);
    return g_bytes_new_take(ranked, word_count * sizeof *ranked);
}

GBytes *table_senses(const Source *source)
{
    const Senses *senses = grammar_senses(source->model->grammar);
    GByteArray *table = g_byte_array_new();
    for (uint32_t rank = 0; rank < source->vocabulary->word_count; rank++) {
        uint32_t id = source->ranking->words[rank];
        const WordSenses *word = senses_of(senses, source->vocabulary->words[id].hash);
        for (uint32_t i = 0; word && i < sense_count(word); i++) {
            SenseRow row = {rank, word->senses[i].class_id, word->senses[i].share};
            g_byte_array_append(table, (const guint8 *)&row, sizeof row);
        }
    }
    return g_byte_array_free_to_bytes(table);
}

static int compare_forms(const void *first, const void *second, void *all_forms)
{
    const Form *forms = all_forms;
    const Form *one = &forms[*(const uint32_t *)first], *other = &forms[*(const uint32_t *)second];
    if (one->count != other->count)
        return one->count > other->count ? -1 : 1;
    return strcmp(one->spelling, other->spelling);
}

/* The order by word is a counting sort. */
uint32_t *place_forms(const Source *source)
{
    const Vocabulary *vocabulary = source->vocabulary;
    const uint32_t *ranks = source->ranking->ranks;
    g_autofree uint32_t *starts = g_new0(uint32_t, (size_t)vocabulary->word_count + 1);
    for (uint32_t form = 0; form < vocabulary->form_count; form++)
        starts[ranks[vocabulary->forms[form].word]]++;
    for (uint32_t rank = 0; rank < vocabulary->word_count; rank++)
        starts[rank + 1] += starts[rank];

    g_autofree uint32_t *order = g_new0(uint32_t, vocabulary->form_count);
    for (uint32_t form = 0; form < vocabulary->form_count; form++)
        order[--starts[ranks[vocabulary->forms[form].word]]] = form;
    for (uint32_t rank = 0; rank < vocabulary->word_count; rank++)
        if (starts[rank + 1] - starts[rank] > 1)
            qsort_r(order + starts[rank], starts[rank + 1] - starts[rank], sizeof *order,
                    compare_forms, vocabulary->forms);
    uint32_t *places = g_new0(uint32_t, vocabulary->form_count);
    for (uint32_t place = 0; place < vocabulary->form_count; place++)
        places[order[place]] = place;
    return places;
}

GBytes *table_form_names(const Source *source)
{
    uint32_t form_count = source->vocabulary->form_count;
    g_autofree const char **names = g_new(const char *, form_count);
    for (uint32_t form = 0; form < form_count; form++)
        names[form] = source->vocabulary->forms[form].spelling;
    return placed_strings(names, source->form_places, form_count);
}

GBytes *table_forms(const Source *source)
{
    uint32_t form_count = source->vocabulary->form_count;
    FormRow *rows = g_new(FormRow, form_count);
    for (uint32_t id = 0; id < form_count; id++) {
        const Form *form = &source->vocabulary->forms[id];
        rows[source->form_places[id]] =
            (FormRow){form->count, form->first_count, source->ranking->ranks[form->word]};
    }
    return g_bytes_new_take(rows, form_count * sizeof *rows);
}

GBytes *table_class_names(const Source *source)
{
    const Classes *classes = model_classes(source->task, source->model);
    if (!classes)
        return NULL;
    GString *table = g_string_new(NULL);
    for (uint32_t id = 0; id < classes->class_count; id++)
        add_string(table, classes->names[id]);
    return g_string_free_to_bytes(table);
}

GBytes *table_class_paths(const Source *source)
{
    const Classes *classes = model_classes(source->task, source->model);
    if (!classes)
        return NULL;
    GString *table = g_string_new(NULL);
    for (uint32_t id = 0; id < classes->class_count; id++) {
        g_autofree char *path = classes_path(classes, id);
        add_string(table, path);
    }
    return g_string_free_to_bytes(table);
}

GBytes *table_symbol_names(const Source *source)
{
    uint32_t count = source->vocabulary->word_count;
    if (source->options.of_classes)
        count += source->model->grammar->classes->class_count;
    g_autofree const char **names = g_new(const char *, count);
    for (uint32_t symbol = 0; symbol < count; symbol++)
        names[symbol] = model_symbol_name(source->model, symbol);
    return placed_strings(names, source->places, count);
}

GBytes *table_symbol_counts(const Source *source)
{
    return g_bytes_new(source->symbol_counts, source->place_count * sizeof(uint64_t));
}
