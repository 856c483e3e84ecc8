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

static const Word *ranked_word(const Source *source, uint32_t rank)
{
    return &source->vocabulary->words[source->ranking->words[rank]];
}

GBytes *table_word_names(const Source *source)
{
    GString *table = g_string_new(NULL);
    for (uint32_t rank = 0; rank < source->vocabulary->word_count; rank++)
        add_string(table, ranked_word(source, rank)->spelling);
    return g_string_free_to_bytes(table);
}

GBytes *table_word_counts(const Source *source)
{
    uint32_t word_count = source->vocabulary->word_count;
    uint64_t *counts = g_new(uint64_t, word_count);
    for (uint32_t rank = 0; rank < word_count; rank++)
        counts[rank] = ranked_word(source, rank)->count;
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
        const WordSenses *word = senses_of(senses, ranked_word(source, rank)->hash);
        for (uint32_t i = 0; word && i < sense_count(word); i++) {
            SenseRow row = {rank, word->senses[i].class_id, word->senses[i].share};
            g_byte_array_append(table, (const guint8 *)&row, sizeof row);
        }
    }
    return g_byte_array_free_to_bytes(table);
}

static int compare_forms(const void *first, const void *second)
{
    const Form *one = *(Form *const *)first, *other = *(Form *const *)second;
    if (one->count != other->count)
        return one->count > other->count ? -1 : 1;
    return strcmp(one->spelling, other->spelling);
}

/* By word, which is a counting sort; then by falling count, then spelling. */
static GPtrArray *sorted_forms(const Source *source)
{
    const Vocabulary *vocabulary = source->vocabulary;
    const uint32_t *ranks = source->ranking->ranks;
    g_autofree uint32_t *starts = g_new0(uint32_t, (size_t)vocabulary->word_count + 1);
    for (uint32_t form = 0; form < vocabulary->form_count; form++)
        starts[ranks[vocabulary->forms[form].word]]++;
    for (uint32_t rank = 0; rank < vocabulary->word_count; rank++)
        starts[rank + 1] += starts[rank];

    GPtrArray *forms = g_ptr_array_new();
    g_ptr_array_set_size(forms, (gint)vocabulary->form_count);
    for (uint32_t form = 0; form < vocabulary->form_count; form++)
        forms->pdata[--starts[ranks[vocabulary->forms[form].word]]] = &vocabulary->forms[form];
    for (uint32_t rank = 0; rank < vocabulary->word_count; rank++)
        if (starts[rank + 1] - starts[rank] > 1)
            qsort(forms->pdata + starts[rank], starts[rank + 1] - starts[rank], sizeof(Form *),
                  compare_forms);
    return forms;
}

GBytes *table_form_names(const Source *source)
{
    g_autoptr(GPtrArray) forms = sorted_forms(source);
    GString *table = g_string_new(NULL);
    for (guint i = 0; i < forms->len; i++)
        add_string(table, ((const Form *)forms->pdata[i])->spelling);
    return g_string_free_to_bytes(table);
}

GBytes *table_forms(const Source *source)
{
    g_autoptr(GPtrArray) forms = sorted_forms(source);
    FormRow *rows = g_new(FormRow, forms->len);
    for (guint i = 0; i < forms->len; i++) {
        const Form *form = forms->pdata[i];
        rows[i] = (FormRow){form->count, form->first_count, source->ranking->ranks[form->word]};
    }
    return g_bytes_new_take(rows, forms->len * sizeof *rows);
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
    GString *table = g_string_new(NULL);
    for (uint32_t place = 0; place < source->place_count; place++)
        add_string(table, model_symbol_name(source->model, source->symbols[place]));
    return g_string_free_to_bytes(table);
}

GBytes *table_symbol_counts(const Source *source)
{
    return g_bytes_new(source->symbol_counts, source->place_count * sizeof(uint64_t));
}
