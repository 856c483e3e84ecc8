/* A model's grammars as published things: listing them, returning to one, hearing of the next, and
 * letting the daemon learn them by itself. */
#include "daemon/engine/grammars.h"

#include <string.h>

#include "daemon/engine/background.h"
#include "daemon/engine/call.h"

static GPtrArray *kept_grammars(Call *call)
{
    Store *store = call->named->store;
    return store ? store_list_grammars(store, &call->task->error) : g_ptr_array_new();
}

static void pack_kept(Call *call, const KeptGrammar *kept)
{
    static const char *const summary_keys[] = {
        "made_at", "made_by", "background", "settings",      "rounds",
        "tokens",  "classes", "new_words",  "words_changed", "tokens_changed"};
    /* A grammar from before format 2 has an empty summary. */
    g_autoptr(Message) summary = message_decode(kept->summary, SIZE_MAX, &(Error){0});
    pack_map(call->result, NULL);
    pack_string(call->result, "grammar", kept->id);
    pack_bool(call->result, "current", strcmp(kept->id, call->model->grammar->id) == 0);
    pack_grammar_id(call->result, "parent", kept->parent);
    pack_bool(call->result, "interim", kept->is_interim);
    for (size_t i = 0; i < G_N_ELEMENTS(summary_keys); i++) {
        const Value *value = summary ? value_field(message_root(summary), summary_keys[i]) : NULL;
        if (value)
            pack_object(call->result, summary_keys[i], value);
        else
            pack_nil(call->result, summary_keys[i]);
    }
    pack_end(call->result);
}

static void handle_grammars(Call *call)
{
    g_autoptr(GPtrArray) kept = kept_grammars(call);
    pack_grammar_id(call->result, "grammar", call->model->grammar->id);
    pack_array(call->result, "grammars");
    for (guint i = 0; kept && i < kept->len; i++)
        pack_kept(call, kept->pdata[i]);
    pack_end(call->result);
}

/* Commits the switch, with this grammar as the current one unless it is NULL. */
static bool commit_background(Call *call, Background background, const char *current)
{
    ModelSetting settings[] = {background_setting(background), {0}};
    g_autoptr(GBytes) value = settings[0].value;
    if (!call_commit(call, (Commit){.current = current, .settings = settings}))
        return false;
    call->named->background = background;
    return true;
}

static void return_to(Call *call, const char *id)
{
    g_autoptr(Grammar) grammar = named_model_kept(call->task, call->named, call->model, id);
    if (!grammar)
        return;
    Background background = call->named->background;
    background.rolled_back_at = call->model->counts->token_count;
    pack_grammar_id(call->result, "grammar", grammar->id);
    pack_grammar_id(call->result, "previous", call->model->grammar->id);
    if (commit_background(call, background, grammar->id))
        model_publish(call->model, g_steal_pointer(&grammar));
}

static void handle_rollback(Call *call)
{
    if (!call->named->store)
        task_fail(call->task, ERROR_NOT_READY, "this model has no grammar yet");
    else
        return_to(call, field_string(call->params, "grammar"));
}

static void handle_undo(Call *call)
{
    g_autoptr(GPtrArray) kept = kept_grammars(call);
    const KeptGrammar *current = kept_grammar_find(kept, call->model->grammar->id);
    const char *parent = current ? current->parent : NULL;
    pack_bool(call->result, "undone", true);
    if (!parent || (*parent && !kept_grammar_find(kept, parent)))
        task_fail(call->task, ERROR_NOT_READY, "there is nothing to undo");
    else
        return_to(call, *parent ? parent : NO_GRAMMAR);
}

static void handle_watch(Call *call)
{
    ModelStatus status = named_model_status(call->named);
    const char *seen = field_string(call->params, "after"), *id = status.grammar;
    bool is_new = seen && strcmp(seen, *id ? id : NO_GRAMMAR) != 0;
    call->task->error = status.error;
    if (!status.exists && !model_is_default(call->named->name))
        model_fail_unknown(call->named->name, &call->task->error);
    call->is_postponed = task_ok(call->task) && seen && !is_new && !call->is_overdue;
    if (call->is_postponed)
        return;
    pack_grammar_id(call->result, "grammar", id);
    pack_bool(call->result, "changed", is_new);
    pack_uint(call->result, "classes", status.summary.classes);
    pack_uint(call->result, "rounds", status.summary.rounds);
}

static void handle_background(Call *call)
{
    const char *mode = field_string(call->params, "mode");
    Background background = call->named->background;
    background.mode = strcmp(mode, "on") == 0    ? BACKGROUND_ON
                      : strcmp(mode, "off") == 0 ? BACKGROUND_OFF
                                                 : BACKGROUND_DEFAULT;
    background.may_replace_classes = field_bool(call->params, "replace_classes");
    ModelStatus status = named_model_status(call->named);
    status.background = background;
    BackgroundState state = background_state(&status, call->settings.background_learning);
    pack_string(call->result, "model", call->named->name);
    pack_string(call->result, "background", background_state_name(state));
    call_note(call, state == LEARNING_HELD
                        ? "it will not run while the model has classes that you put in: give "
                          "--replace-classes, or run `learn`"
                        : NULL);
    commit_background(call, background, NULL);
}

const Handler grammars_handlers[] = {
    {"grammars", handle_grammars, LANE_QUERY, HANDLER_GRAMMAR_ALONE},
    {"rollback", handle_rollback, LANE_CHANGE, HANDLER_GRAMMAR_ALONE},
    {"undo", handle_undo, LANE_CHANGE, HANDLER_GRAMMAR_ALONE},
    {"watch", handle_watch, LANE_LOOP, 0},
    {"background", handle_background, LANE_CHANGE, 0},
    {0},
};
