#include "daemon/methods/learning.h"

#include <string.h>

#include "daemon/learn/substitution.h"
#include "daemon/methods/class_list.h"
#include "daemon/methods/common.h"

enum { PROPOSAL_WORDS = 10 };

/* A smaller fall in entropy, in bits a token, is not worth a round. */
static const double LEAST_GAIN = 0.001;

static bool read_settings(Call *call, LearnSettings *settings)
{
    const Value *params = call->params;
    uint32_t words = call->model->counts->vocabulary->word_count;
    uint32_t asked = (uint32_t)field_uint(params, "classes");
    *settings = (LearnSettings){
        .recipe =
            strcmp(field_string(params, "recipe"), "cosine") == 0 ? RECIPE_COSINE : RECIPE_EXCHANGE,
        .class_count = MIN(asked, words),
        .distance_weight = (float)field_double(params, "distance_weight"),
        .content_heads = !field_bool(params, "no_head_bias"),
        .keeps_classes = field_bool(params, "keep_classes"),
    };
    parser_named(field_string(params, "parser"), &settings->parser);
    if (call->model->counts->is_frozen)
        task_fail(call->task, ERROR_CONFLICT,
                  "this model is frozen, and only parses: learn on the model that it is a copy of");
    if (call_needs_text(call) && words < 2)
        task_fail(call->task, ERROR_NOT_READY,
                  "this model has only one distinct word, and classes need at least two");

    g_autofree char *note = g_strdup_printf(
        "%u classes were asked for, but the model has only %u words: there are at most %u classes",
        asked, words, words);
    call_note(call, asked > words && !settings->keeps_classes ? note : NULL);
    return task_ok(call->task);
}

bool commit_outcome(Call *call, Outcome *outcome, unsigned flags)
{
    if (!task_ok(call->task) ||
        !call_commit_grammar(call, g_steal_pointer(&outcome->grammar), flags))
        return false;
    outcome_keep_pools(outcome, call->model);
    return true;
}

static const Round *last_round(const Grammar *grammar)
{
    return &g_array_index(grammar->rounds, Round, grammar->rounds->len - 1);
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
    round_pack(last_round(grammar), grammar->rounds->len, packer);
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

/* Publishes each round that helps. Returns why it stopped, or NULL on failure. */
static const char *run_rounds(Call *call, const LearnSettings *settings)
{
    Model *model = call->model;
    counts_trim(call->task, model->counts);
    for (uint32_t done = 0; round_is_useful(settings, done); done++) {
        if (done == field_uint(call->params, "rounds"))
            return "the limit on rounds was reached";
        g_autoptr(Outcome) outcome = round_run(call->task, model, settings, done);
        if (!outcome)
            return NULL;
        if (done > 0 && last_round(outcome->grammar)->entropy >
                            last_round(model->grammar)->entropy - LEAST_GAIN)
            return "the entropy stopped falling";
        g_bytes_unref(outcome->grammar->settings);
        outcome->grammar->settings = encoded_params(call->params);
        if (!commit_outcome(call, outcome, done == 0 ? GRAMMAR_PUSH : 0))
            return NULL;
        report_round(call);
    }
    return "a further round would change nothing";
}

void handle_learn(Call *call)
{
    LearnSettings settings;
    const char *stopped = read_settings(call, &settings) ? run_rounds(call, &settings) : NULL;
    if (!stopped)
        return;
    const Grammar *grammar = call->model->grammar;
    handle_rounds(call);
    pack_uint(call->result, "classes", grammar->classes->class_count);
    pack_uint(call->result, "sections", grammar->section_count);
    pack_uint(call->result, "class_sections", last_round(grammar)->class_sections);
    pack_double(call->result, "entropy", last_round(grammar)->entropy);
    pack_uint(call->result, "long_sentences", call->model->counts->corpus->long_sentence_count);
    pack_string(call->result, "stopped", stopped);
    call_commit_grammar(call, grammar_copy(grammar), GRAMMAR_FINAL);
}

void handle_cluster(Call *call)
{
    LearnSettings settings;
    g_autoptr(Outcome) outcome =
        read_settings(call, &settings) ? round_propose(call->task, call->model, &settings) : NULL;
    if (!outcome)
        return;
    const Classes *proposal = outcome->grammar->proposal;
    pack_uint(call->result, "classes", proposal->class_count);
    pack_uint(call->result, "words_moved",
              classes_words_moved(outcome->grammar->classes, proposal));
    pack_class_list(call, "proposal", proposal, proposal->class_count,
                    (Page){0, proposal->class_count}, PROPOSAL_WORDS);
    commit_outcome(call, outcome, GRAMMAR_FINAL);
}
