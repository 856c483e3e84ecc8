/* The class topic's handlers. */
#include "daemon/methods/class_list.h"
#include "daemon/methods/sentences.h"
#include "daemon/text/text.h"

static void handle_classes(Call *call)
{
    const Classes *classes = model_classes(call->task, call->model);
    if (!classes)
        return;
    uint32_t groups = field_uint(call->params, "groups");
    if (groups == 0 || groups > classes->class_count)
        groups = classes->class_count;
    pack_class_list(call, call->model->counts, "classes", classes, groups, call_page(call, groups),
                    field_uint(call->params, "words"));
}

/* The class that the word gets as a sentence by itself. */
static uint32_t guess_class(Call *call, const char *spelling, const char *folded)
{
    const Counts *counts = call->model->counts;
    Batch alone = {.form_count = 1,
                   .token_count = 1,
                   .sentence_count = 1,
                   .forms = &(BatchForm){spelling, folded, 1, 1},
                   .tokens = (uint32_t[]){0},
                   .sentence_starts = (uint32_t[]){0, 1}};
    g_autoptr(Passage) passage = passage_from_batch(call->task, counts, &alone, 0, 1);
    g_autoptr(Buffer) tags = passage ? model_tag(call->task, call->model, passage) : NULL;
    return buffer_uint(call->task, tags, 0);
}

static void handle_class(Call *call)
{
    const char *spelling = field_string(call->params, "word");
    const Classes *classes = model_classes(call->task, call->model);
    if (!classes)
        return;
    g_autofree char *folded = text_fold(call->model->rules, spelling);
    uint32_t word = vocabulary_find(call->model->counts->vocabulary, folded);
    if (word == NO_ID && (!field_bool(call->params, "guess") || !*folded)) {
        task_fail(
            call->task, ERROR_UNKNOWN_NAME,
            "unknown word \"%s\": it is not in this model; --guess classes it by its spelling",
            spelling);
        return;
    }
    uint32_t class_id =
        word == NO_ID ? guess_class(call, spelling, folded) : commonest_class(classes, word);
    g_autofree char *path = class_id == NO_ID ? NULL : classes_path(classes, class_id);
    pack_string(call->result, "word", spelling);
    pack_bool(call->result, "known", word != NO_ID);
    pack_string(call->result, "class", class_id == NO_ID ? NULL : classes->names[class_id]);
    pack_string(call->result, "path", path);
}

const Handler class_handlers[] = {
    {"classes", handle_classes, LANE_QUERY, HANDLER_GRAMMAR_ALONE},
    {"class", handle_class, LANE_QUERY, HANDLER_GRAMMAR_ALONE},
    {"tag", handle_tag, LANE_QUERY, HANDLER_GRAMMAR_ALONE},
    {0},
};
