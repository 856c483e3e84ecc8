#include "daemon/methods/common.h"

#include "daemon/learn/counts/origins.h"
#include "daemon/text/text.h"

/* Keyboards and typesetters disagree about the apostrophe. */
static GString *with_other_apostrophe(const char *folded)
{
    GString *other = g_string_new(folded);
    if (g_string_replace(other, "'", "’", 0) == 0)
        g_string_replace(other, "’", "'", 0);
    return other;
}

char *unknown_word_message(const Model *model, const char *spelling)
{
    g_autofree char *folded = text_fold(model->rules, spelling);
    g_autoptr(GString) other = with_other_apostrophe(folded);
    if (vocabulary_find(model->counts->vocabulary, other->str) == NO_ID)
        return g_strdup_printf("unknown word \"%s\": it is not in this model", spelling);
    return g_strdup_printf("unknown word \"%s\": the model has \"%s\", with the other apostrophe",
                           spelling, other->str);
}

uint32_t call_word(Call *call, const char *spelling)
{
    g_autofree char *folded = text_fold(call->model->rules, spelling);
    uint32_t word = vocabulary_find(call->model->counts->vocabulary, folded);
    if (word == NO_ID) {
        g_autofree char *message = unknown_word_message(call->model, spelling);
        task_fail(call->task, ERROR_UNKNOWN_NAME, "%s", message);
    }
    return word;
}

uint32_t call_class_symbol(Call *call, const char *name)
{
    const Classes *classes = model_classes(call->task, call->model);
    if (!classes)
        return NO_ID;
    uint32_t id = classes_find(classes, name);
    if (id != NO_ID)
        return classes->word_count + id;
    uint32_t word = call_word(call, name);
    if (word == NO_ID || commonest_class(classes, word) == NO_ID)
        return word;
    return classes->word_count + commonest_class(classes, word);
}

Page call_page(Call *call, uint64_t total)
{
    uint64_t first = MIN(field_uint(call->params, "offset"), total);
    uint64_t count = MIN(field_uint(call->params, "limit"), total - first);
    pack_uint(call->result, "total", total);
    if (first + count < total)
        pack_uint(call->result, "next", first + count);
    else
        pack_nil(call->result, "next");
    return (Page){(uint32_t)first, (uint32_t)count};
}

void call_pack_sentence(Call *call, uint32_t sentence)
{
    const Batch *batch = call->batch;
    size_t start = batch->sentence_starts[sentence], end = batch->sentence_starts[sentence + 1];
    pack_uint(call->result, "line", batch->lines[sentence]);
    pack_array(call->result, "words");
    for (size_t token = start; token < end; token++)
        pack_string(call->result, NULL, batch->forms[batch->tokens[token]].spelling);
    pack_end(call->result);
    if (!batch->offsets)
        return;
    pack_array(call->result, "offsets");
    for (size_t token = start; token < end; token++) {
        pack_array(call->result, NULL);
        pack_uint(call->result, NULL, batch->offsets[2 * token]);
        pack_uint(call->result, NULL, batch->offsets[2 * token + 1]);
        pack_end(call->result);
    }
    pack_end(call->result);
}

void call_pack_origin(Call *call, uint32_t sentence)
{
    Origin origin = corpus_origin(call->model->counts->corpus, sentence);
    pack_string(call->result, "source", origin.source);
    if (origin.line > 0)
        pack_uint(call->result, "line", origin.line);
    else
        pack_nil(call->result, "line");
}

bool call_needs_text(Call *call)
{
    if (call->model->counts->token_count == 0)
        task_fail(call->task, ERROR_NOT_READY, "this model has no text yet: submit some first");
    return task_ok(call->task);
}
