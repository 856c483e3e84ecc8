#include "daemon/methods/learning.h"

#include "daemon/learn/rounds.h"
#include "daemon/learn/substitution.h"
#include "daemon/methods/class_list.h"
#include "daemon/methods/common.h"
#include "daemon/methods/edits.h"
#include "daemon/methods/teach.h"
#include "proto/wire/counted.h"

enum { PROPOSAL_WORDS = 10 };

static bool read_settings(Call *call, LearnSettings *settings)
{
    const Value *params = call->params;
    uint32_t words = call->model->counts->vocabulary->word_count;
    uint32_t asked = (uint32_t)field_uint(params, "classes");
    *settings = (LearnSettings){
        .recipe = recipe_named(field_string(params, "recipe")),
        .class_count = MIN(asked, words),
        .distance_weight = (float)field_double(params, "distance_weight"),
        .content_heads = !field_bool(params, "no_head_bias"),
        .keeps_classes = field_bool(params, "keep_classes"),
        .most_rounds = (uint32_t)field_uint(params, "rounds"),
        .seed = (uint32_t)field_uint(params, "seed"),
        .is_fresh = field_bool(params, "fresh"),
        .is_full_effort = g_strcmp0(field_string(params, "effort"), "full") == 0 ||
                          device_info(call->task->device)->is_gpu,
    };
    parser_named(field_string(params, "parser"), &settings->parser);
    if (call->model->counts->is_frozen)
        task_fail(call->task, ERROR_CONFLICT,
                  "this model is frozen, and only parses: learn on the model that it is a copy of");
    if (call_needs_text(call) && words < 2)
        task_fail(call->task, ERROR_NOT_READY,
                  "this model has only one distinct word, and classes need at least two");

    g_autofree char *note = g_strdup_printf(
        "%u classes were asked for, but the model has only %s: that allows at most %s", asked,
        counted(words, "word"), counted(words, "class"));
    call_note(call, asked > words && !settings->keeps_classes ? note : NULL);
    return task_ok(call->task);
}

/* A class or two may be missing by chance, which is not worth a note. */
static void note_few_classes(Call *call, const LearnSettings *settings, const Classes *classes)
{
    if (settings->keeps_classes || 10 * classes->class_count >= 9 * settings->class_count)
        return;
    g_autofree char *note = g_strdup_printf("the text supports only %s: for more, submit more text",
                                            counted(classes->class_count, "class"));
    call_note(call, note);
}

void handle_rounds(Call *call)
{
    const GArray *rounds = call->model->grammar->rounds;
    pack_array(call->result, "rounds");
    for (guint i = 0; i < rounds->len; i++) {
        pack_map(call->result, NULL);
        round_pack(&g_array_index(rounds, Round, i), i + 1, call->result);
        pack_end(call->result);
    }
    pack_end(call->result);
}

static void report_round(Call *call)
{
    const Grammar *grammar = call->model->grammar;
    g_autoptr(Packer) packer = packer_new();
    round_pack(grammar_last_round(grammar), grammar->rounds->len, packer);
    g_autoptr(GBytes) event = packer_finish(packer);
    call_report(call, event);
}

static GBytes *encoded_params(const Value *params)
{
    g_autoptr(Packer) packer = packer_new();
    for (uint32_t i = 0; i < params->via.map.size; i++) {
        const msgpack_object_kv *field = &params->via.map.ptr[i];
        pack_object(packer, value_string(&field->key), &field->val);
    }
    return packer_finish(packer);
}

static void publish_round(const Grammar *grammar, void *context)
{
    Call *call = context;
    Grammar *draft = grammar_copy(grammar);
    g_bytes_unref(draft->settings);
    draft->settings = encoded_params(call->params);
    draft->has_given_classes = false;
    call_teach_again(call, draft);
    if (call_commit_grammar(call, draft, grammar->rounds->len == 1 ? GRAMMAR_PUSH : 0))
        report_round(call);
}

void handle_learn(Call *call)
{
    LearnSettings settings;
    if (!read_settings(call, &settings))
        return;
    g_autoptr(Model) snapshot = model_snapshot(call->model, NULL, settings.recipe->reads_pairs);
    if (settings.recipe->note)
        call_note(call, settings.recipe->note(&settings, snapshot->counts));
    const char *stopped = rounds_run(call->task, snapshot, &settings, publish_round, call);
    if (!stopped)
        return;
    const Grammar *grammar = call->model->grammar;
    note_few_classes(call, &settings, grammar->classes);
    call_note_lost_edits(call, snapshot->grammar, grammar);
    if (!settings.keeps_classes)
        call_note_kept_classes(call, grammar, settings.class_count);
    classes_prepare_guessing(call->task, snapshot->counts, grammar->classes);
    handle_rounds(call);
    pack_uint(call->result, "classes", grammar->classes->class_count);
    pack_uint(call->result, "sections", grammar->section_count);
    pack_uint(call->result, "class_sections", grammar_last_round(grammar)->class_sections);
    pack_double(call->result, "entropy", grammar_last_round(grammar)->entropy);
    pack_uint(call->result, "long_sentences", snapshot->counts->corpus->long_sentence_count);
    pack_string(call->result, "stopped", stopped);
    Grammar *last = grammar_copy(grammar);
    last->token_count = snapshot->counts->token_count;
    call_commit_grammar(call, last, GRAMMAR_FINAL);
}

void handle_cluster(Call *call)
{
    LearnSettings settings;
    if (!read_settings(call, &settings))
        return;
    g_autoptr(Model) snapshot = model_snapshot(call->model, NULL, settings.recipe->reads_pairs);
    Grammar *draft = round_propose(call->task, snapshot, &settings);
    if (!draft)
        return;
    const Classes *proposal = draft->proposal;
    note_few_classes(call, &settings, proposal);
    pack_uint(call->result, "classes", proposal->class_count);
    pack_uint(call->result, "words_moved", classes_words_moved(draft->classes, proposal));
    pack_class_list(call, snapshot->counts, "proposal", proposal, proposal->class_count,
                    (Page){0, proposal->class_count}, PROPOSAL_WORDS);
    call_commit_grammar(call, draft, GRAMMAR_FINAL);
}
