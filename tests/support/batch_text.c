/* Writes batches out. */
#include "tests/support/batch_text.h"

void batch_append_text(const Batch *batch, GString *text)
{
    for (uint32_t sentence = 0; sentence < batch->sentence_count; sentence++) {
        uint32_t end = batch->sentence_starts[sentence + 1];
        for (uint32_t token = batch->sentence_starts[sentence]; token < end; token++) {
            g_string_append(text, batch->forms[batch->tokens[token]].spelling);
            g_string_append_c(text, token + 1 < end ? ' ' : '\n');
        }
    }
}

static void append_numbers(GString *text, const char *name, const uint32_t *numbers, size_t count)
{
    g_string_append(text, name);
    for (size_t index = 0; index < count; index++)
        g_string_append_printf(text, " %u", numbers[index]);
    g_string_append_c(text, '\n');
}

char *batch_describe(const Batch *batch)
{
    GString *text = g_string_new(NULL);
    batch_append_text(batch, text);
    for (const BatchForm *form = batch->forms; form && form < batch->forms + batch->form_count;
         form++)
        g_string_append_printf(text, "%s=%s %u %u\n", form->spelling, form->folded, form->count,
                               form->first_count);
    append_numbers(text, "documents", batch->documents, batch->sentence_count);
    if (batch->first_document_key)
        g_string_append_printf(text, "first key %s\n", batch->first_document_key);
    if (batch->last_document_key)
        g_string_append_printf(text, "last key %s\n", batch->last_document_key);
    if (batch->link_starts) {
        append_numbers(text, "link starts", batch->link_starts, batch->sentence_count + 1);
        append_numbers(text, "links", batch->links, batch->link_starts[batch->sentence_count]);
    }
    return g_string_free(text, FALSE);
}
