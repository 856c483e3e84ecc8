#include "tests/support/random_corpus.h"

#include <math.h>

static uint32_t form_of(const char *spelling, GHashTable *known, GArray *forms, Batch *batch)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(known, spelling));
    if (number > 0)
        return number - 1;
    g_autofree char *folded = g_ascii_strdown(spelling, -1);
    BatchForm form = {.spelling = g_string_chunk_insert(batch->strings, spelling),
                      .folded = g_string_chunk_insert(batch->strings, folded)};
    g_array_append_val(forms, form);
    g_hash_table_insert(known, (char *)form.spelling, GUINT_TO_POINTER(forms->len));
    return forms->len - 1;
}

Batch *batch_of_lines(const char *text)
{
    Batch *batch = g_new0(Batch, 1);
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    GArray *forms = g_array_new(FALSE, FALSE, sizeof(BatchForm));
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    batch->strings = g_string_chunk_new(4096);
    batch->sentence_starts = g_new0(uint32_t, g_strv_length(lines) + 1);
    batch->documents = g_new0(uint32_t, g_strv_length(lines) + 1);

    for (char **line = lines; *line; line++) {
        if (!**line)
            continue;
        g_auto(GStrv) words = g_strsplit_set(*line, " ", -1);
        for (char **word = words; *word; word++) {
            uint32_t form = form_of(*word, known, forms, batch);
            g_array_index(forms, BatchForm, form).count++;
            g_array_index(forms, BatchForm, form).first_count += word == words;
            g_array_append_val(tokens, form);
        }
        batch->documents[batch->sentence_count] = batch->sentence_count;
        batch->sentence_starts[++batch->sentence_count] = tokens->len;
    }
    batch->form_count = forms->len;
    batch->token_count = tokens->len;
    batch->forms = (BatchForm *)g_array_free(forms, FALSE);
    batch->tokens = (uint32_t *)g_array_free(tokens, FALSE);
    return batch;
}

Batch *random_batch(uint32_t sentence_count, uint32_t shortest, uint32_t longest,
                    uint32_t vocabulary_size)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t sentence = 0; sentence < sentence_count; sentence++) {
        for (uint32_t left = shortest + random_below(longest - shortest + 1); left > 0; left--) {
            uint32_t word = (uint32_t)pow(vocabulary_size + 1, g_rand_double(test_random)) - 1;
            g_string_append_printf(text, "w%u%c", word, left > 1 ? ' ' : '\n');
        }
    }
    Batch *batch = batch_of_lines(text->str);
    for (uint32_t sentence = 0; sentence < sentence_count; sentence++)
        batch->documents[sentence] = sentence / 3;
    return batch;
}

Model *model_of_batch(const Batch *batch)
{
    Model *model = model_new(test_task, 6);
    assert_task_ok();
    model_reserve(test_task, model, batch);
    model_add(test_task, model, batch);
    assert_task_ok();
    return model;
}

uint32_t *batch_word_ids(const Batch *batch, const Counts *counts)
{
    uint32_t *words = g_new(uint32_t, batch->token_count + 1);
    for (uint32_t token = 0; token < batch->token_count; token++)
        words[token] =
            vocabulary_find(counts->vocabulary, batch->forms[batch->tokens[token]].folded);
    return words;
}
