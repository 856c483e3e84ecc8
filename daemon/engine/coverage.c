/* A merged model has the counts of all its text, but not all the text. An answer that rests on only
 * part of it says so. */
#include "daemon/engine/call.h"
#include "daemon/learn/shards/merged_sections.h"
#include "proto/wire/counted.h"

static char *note_for(const Model *model, unsigned reads)
{
    uint64_t all = model->counts->sentence_count, held = model->counts->corpus->sentence_count;
    if (reads & HANDLER_READS_DOCUMENTS)
        return g_strdup_printf("shards bring no documents, only sample sentences, and each counts "
                               "as a document: the model has the text of %lu of its %s",
                               held, counted(all, "sentence"));
    if (reads & HANDLER_READS_TEXT && held < all)
        return g_strdup_printf("shards bring only a sample of their text: these examples come from "
                               "%lu of the model's %s",
                               held, counted(all, "sentence"));
    uint64_t parsed = reads & HANDLER_READS_SECTIONS ? model_sentences_in_sections(model) : all;
    if (parsed < all)
        return g_strdup_printf("the sections come from %lu of the model's %s: merge every worker's "
                               "section shard to have them all",
                               parsed, counted(all, "sentence"));
    return NULL;
}

void call_note_coverage(Call *call, unsigned reads)
{
    if (!task_ok(call->task) || call->model->counts->merged_parts->len == 0)
        return;
    g_autofree char *note = note_for(call->model, reads);
    if (note)
        call_note(call, note);
}
