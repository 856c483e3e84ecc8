/* The context topic's handlers. */
#include <string.h>

#include "daemon/methods/common.h"
#include "daemon/methods/findings.h"
#include "proto/wire/counted.h"

static const ContextModel *context_of(Call *call)
{
    const Grammar *grammar = call->model->grammar;
    if (!grammar->context)
        task_fail(call->task, ERROR_NOT_READY, "%s",
                  grammar->classes ? "this grammar has no context model: run `learn` with the "
                                     "default recipe, `context`, for two rounds or more"
                                   : "this model has no context model yet: run `learn` first");
    return grammar->context;
}

static void handle_score(Call *call)
{
    const ContextModel *context = context_of(call);
    const Counts *counts = call->model->counts;
    const Batch *batch = call->batch;
    if (!context)
        return;
    Sides sides = strcmp(field_string(call->params, "sides"), "left") ? SIDES_BOTH : SIDES_LEFT;
    g_autoptr(Passage) passage =
        passage_from_batch(call->task, counts, batch, 0, batch->sentence_count);
    if (passage)
        call_start_findings(call)->surprises =
            context_surprises(call->task, context, counts, passage, sides);
}

static void pack_drawn(Packer *result, const GPtrArray *sentence)
{
    g_autoptr(GString) text = g_string_new(NULL);
    pack_map(result, NULL);
    pack_array(result, "words");
    for (guint i = 0; i < sentence->len; i++) {
        const char *spelling = sentence->pdata[i];
        pack_string(result, NULL, spelling);
        g_string_append(i > 0 ? g_string_append_c(text, ' ') : text, spelling);
    }
    pack_end(result);
    pack_string(result, "text", text->str);
    pack_end(result);
}

static void handle_generate(Call *call)
{
    const ContextModel *context = context_of(call);
    Drawing drawing = {.count = field_uint(call->params, "count"),
                       .most_words = field_uint(call->params, "max_words"),
                       .temperature = (float)field_double(call->params, "temperature"),
                       .seed = field_uint(call->params, "seed")};
    g_autoptr(GPtrArray) sentences =
        context ? context_generate(call->task, context, &drawing) : NULL;
    if (!sentences)
        return;
    pack_array(call->result, "sentences");
    for (guint i = 0; i < sentences->len; i++)
        pack_drawn(call->result, sentences->pdata[i]);
    pack_end(call->result);
    g_autofree char *note =
        g_strdup_printf("drew only %s, since nearly all ran past %s: raise --max-words or "
                        "--temperature",
                        counted(sentences->len, "sentence"), counted(drawing.most_words, "word"));
    call_note(call, sentences->len < drawing.count ? note : NULL);
}

const Handler context_handlers[] = {
    {"score", handle_score, LANE_QUERY,
     HANDLER_ON_SNAPSHOT | HANDLER_GRAMMAR_ALONE | HANDLER_GATHERS},
    {"generate", handle_generate, LANE_HEAVY, HANDLER_ON_SNAPSHOT | HANDLER_GRAMMAR_ALONE},
    {0},
};
