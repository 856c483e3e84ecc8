#include "daemon/methods/coverage.h"

#include <string.h>

#include "daemon/learn/shards/merged_sections.h"
#include "daemon/methods/common.h"

static bool is_among(const char *name, const char *const *names)
{
    return name && g_strv_contains(names, name);
}

static bool reads_sections(const char *method, const Value *params)
{
    const Value *tables = value_field(params, "tables");
    for (size_t i = 0; i < value_length(tables); i++)
        if (is_among(value_string(value_item(tables, i)),
                     (const char *[]){"sections", "vectors", NULL}))
            return true;
    if (strcmp(method, "graph") == 0)
        return strcmp(field_string(params, "weight"), "cosine") == 0;
    return is_among(method, (const char *[]){"sections", "similar", "neighbours", "why", NULL});
}

static char *note_for(const Model *model, const char *method, const Value *params)
{
    uint64_t all = model->counts->sentence_count, held = model->counts->corpus->sentence_count;
    if (g_str_has_prefix(method, "cooccur"))
        return g_strdup_printf("shards bring no documents, only sample sentences, and each counts "
                               "as a document: the model has the text of %lu of its %lu sentences",
                               held, all);
    if (strcmp(method, "examples") == 0 && held < all)
        return g_strdup_printf("shards bring only a sample of their text: these examples come from "
                               "%lu of the model's %lu sentences",
                               held, all);
    uint64_t parsed = reads_sections(method, params) ? model_sentences_in_sections(model) : all;
    if (parsed < all)
        return g_strdup_printf("the sections come from %lu of the model's %lu sentences: merge "
                               "every worker's section shard to have them all",
                               parsed, all);
    return NULL;
}

void note_partial_text(Call *call, const char *method)
{
    if (!task_ok(call->task) || call->model->counts->merged_parts->len == 0)
        return;
    g_autofree char *note = note_for(call->model, method, call->params);
    if (note)
        call_note(call, note);
}
